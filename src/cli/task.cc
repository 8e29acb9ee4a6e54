#include "cli/task.h"

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <future>
#include <string>
#include <thread>

#include <pthread.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/errors.h"
#include "cli/signals.h"
#include "session/tasks/shipping.h"
#include "session/tasks/task_run.h"

namespace calve::cli {
namespace {

// A DataFrame's plan can be as deep as the server's threads allow.
constexpr size_t kTaskStackBytes = size_t{512} << 20;

bool ReadFromInput(void* bytes, size_t size) { return std::fread(bytes, 1, size, stdin) == size; }

session::Task ReadTask() {
  constexpr uint64_t kMostTaskBytes = uint64_t{1} << 32;
  uint64_t size = 0;
  std::string bytes;
  if (ReadFromInput(&size, sizeof(size)) && size < kMostTaskBytes) {
    bytes.resize(size);
    bytes.resize(ReadFromInput(bytes.data(), size) ? size : 0);
  }
  return session::DecodeTask(bytes);
}

// Tells whether the result was received. The end of the input stops the task as a signal does.
std::future<bool> WatchInput() {
  std::packaged_task<bool()> watch([] {
    char byte = 0;
    ssize_t count = 0;
    while ((count = read(STDIN_FILENO, &byte, 1)) < 0 && errno == EINTR) {
    }
    if (count <= 0) {
      kill(getpid(), SIGTERM);
    }
    return count > 0;
  });
  std::future<bool> received = watch.get_future();
  std::thread(std::move(watch)).detach();
  return received;
}

int Attempt() {
  std::setvbuf(stdin, nullptr, _IONBF, 0);
  session::Task task = ReadTask();
  session::AdoptProcess(task.process);
  session::TaskRun run(std::move(task));
  std::signal(SIGTERM, SIG_DFL);
  const SignalGuard signals(run.engine());
  std::future<bool> received = WatchInput();
  const std::string result = session::EncodeResult(run.Run());
  const bool is_sent = std::fwrite(result.data(), 1, result.size(), stdout) == result.size() &&
                       std::fflush(stdout) == 0;
  close(STDOUT_FILENO);
  if (is_sent && received.get()) {
    return kDone;
  }
  run.Discard();
  return kFailed;
}

}  // namespace

int RunTaskCommand() {
  const auto attempt = [](void* status) -> void* {
    try {
      *static_cast<int*>(status) = Attempt();
    } catch (const std::exception& exception) {
      ReportFailure(exception);
    }
    return nullptr;
  };
  int status = kFailed;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kTaskStackBytes);
  pthread_t thread{};
  Check(pthread_create(&thread, &attributes, attempt, &status) == 0, "A task's thread starts");
  pthread_attr_destroy(&attributes);
  pthread_join(thread, nullptr);
  return status;
}

}  // namespace calve::cli
