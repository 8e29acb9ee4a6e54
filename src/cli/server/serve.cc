#include "cli/server/serve.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/run.h"
#include "cli/run_summary.h"
#include "cli/server/endpoint.h"
#include "cli/settings.h"
#include "cli/streams.h"
#include "common/interruption.h"
#include "connect/service/grpc_server.h"
#include "session/runs/job_run.h"

namespace calve::cli {
namespace {

constexpr int kSweepMilliseconds = 1000;
constexpr unsigned kPatienceSeconds = 10;

// Gives a descriptor that is readable once a signal asks the server to stop.
int CatchStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // One that the parent process chose to ignore, as `nohup` does, stays ignored.
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) {
      sigaddset(&signals, number);
    }
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  const int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
  Check(descriptor >= 0, "signalfd failed");
  return descriptor;
}

// A private server's standard input is a pipe that its parent writes to only as it ends.
void WaitForStop(const ServeArguments& arguments, int signals, connect::Sessions& sessions) {
  std::array watched{pollfd{signals, POLLIN},
                     pollfd{arguments.private_socket ? STDIN_FILENO : -1, POLLIN}};
  const bool expires = !arguments.private_socket && arguments.session_timeout > 0;
  const std::chrono::seconds timeout(arguments.session_timeout);
  while (poll(watched.data(), watched.size(), kSweepMilliseconds) <= 0) {
    sessions.Sweep(expires ? std::optional(timeout) : std::nullopt);
  }
}

void RemoveSocket(const std::filesystem::path& socket) {
  std::error_code ignored;
  std::filesystem::remove(socket, ignored);
  std::filesystem::remove(socket.parent_path(), ignored);
}

// As it closes the pipe, a job writes its state, and then any error on the lines that follow.
std::string ReadJobReport() {
  constexpr size_t kMostBytes = 1 << 16;
  std::string words(kMostBytes, '\0');
  pollfd input{STDIN_FILENO, POLLIN};
  const ssize_t count = poll(&input, 1, 0) > 0 ? read(STDIN_FILENO, words.data(), kMostBytes) : 0;
  words.resize(std::max<ssize_t>(count, 0));
  return words;
}

void EndRun(session::JobRun& run, const std::string& words) {
  const size_t line_end = words.find('\n');
  const std::optional<session::RunRecord> record =
      line_end != std::string::npos
          ? run.End(words.substr(0, line_end), words.substr(line_end + 1))
          : run.End("FAILED", "The job's process or its engine was killed.");
  if (record) {
    PrintNote(Summarize(*record));
  }
}

// Returns what the job, if there is one, has reported so far.
std::string Run(const ServeArguments& arguments, int signals,
                std::shared_ptr<session::JobRun> run) {
  const connect::Endpoint endpoint = MakeEndpoint(arguments);
  session::SessionOptions options = MakeSessionOptions(arguments.common, arguments.python);
  if (arguments.python) {
    options.python_worker = PythonWorkerCommand(*arguments.python);
  }
  connect::Sessions sessions(std::move(options), std::move(run));
  connect::Threads threads;
  std::optional<connect::GrpcServer> server(std::in_place, endpoint, sessions, threads);
  PrintResult(arguments.private_socket ? "ready\n" : ClientUrl(arguments, server->port()) + "\n");
  sessions.WarmUp();
  WaitForStop(arguments, signals, sessions);
  std::string report = arguments.private_socket ? ReadJobReport() : "";
  // Unless somebody is waiting for the end, a job's record is worth a wait for a slow store.
  if (!arguments.private_socket || report.starts_with("STOPPED")) {
    ProcessInterruption().Request();
  }
  // Work that does not heed its interrupt must not keep the process alive.
  alarm(kPatienceSeconds);
  // Only once no call can start another operation.
  server.reset();
  sessions.ReleaseAll();
  return report;
}

}  // namespace

int Serve(const ServeArguments& arguments) {
  setenv("GRPC_VERBOSITY", "NONE", /*replace=*/0);
  const int signals = CatchStopSignals();
  int status = kDone;
  // Destroying a session recurses as deep as its plans are. This waits for the thread.
  connect::Threads().Start([&] {
    try {
      const auto run = arguments.private_socket ? std::make_shared<session::JobRun>() : nullptr;
      const std::string report = Run(arguments, signals, run);
      if (run != nullptr) {
        // The record may be on its way to S3.
        alarm(kPatienceSeconds * 2);
        EndRun(*run, report + ReadJobReport());
      }
    } catch (const std::exception& exception) {
      status = ReportFailure(exception);
    }
  });
  if (arguments.private_socket) {
    RemoveSocket(*arguments.private_socket);
  }
  return status;
}

}  // namespace calve::cli
