#include "session/tasks/bridge.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <system_error>
#include <thread>

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace calve::session {
namespace {

// To cancel its tasks and to stop a local cluster.
constexpr std::chrono::seconds kTimeToEnd(8);

// In a session of its own, so that Ctrl-C reaches only the driver, which knows what to clean up.
int SpawnBridge(std::vector<std::string>& command, int socket, pid_t& process) {
  std::vector<char*> words(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) {
    words[i] = command[i].data();
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, socket, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, STDERR_FILENO, STDOUT_FILENO);
  const int code = posix_spawnp(&process, words[0], &streams, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  posix_spawnattr_destroy(&attributes);
  return code;
}

bool IsReady(int socket, int16_t event) {
  pollfd watched{socket, event};
  return poll(&watched, 1, Bridge::kMoment.count()) > 0;
}

void AppendSize(uint64_t size, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&size), sizeof(size));
}

std::optional<uint64_t> TakeSize(std::string_view& bytes) {
  uint64_t size = 0;
  if (bytes.size() < sizeof(size)) {
    return std::nullopt;
  }
  std::memcpy(&size, bytes.data(), sizeof(size));
  bytes.remove_prefix(sizeof(size));
  return size;
}

}  // namespace

Bridge::Bridge(std::vector<std::string> command) {
  std::array ends{-1, -1};
  const int code = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0
                       ? SpawnBridge(command, ends[1], process_)
                       : errno;
  close(ends[1]);
  socket_ = ends[0];
  if (code != 0) {
    close(socket_);
    throw Error("CANNOT_START_PROGRAM", "Cannot start {}, to speak to Ray: {}.", command.front(),
                std::generic_category().message(code))
        .WithHint("Check PYSPARK_PYTHON.");
  }
}

Bridge::~Bridge() {
  close(socket_);
  const auto deadline = std::chrono::steady_clock::now() + kTimeToEnd;
  while (waitpid(process_, nullptr, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(-process_, SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void Bridge::Send(const Message& message, const std::function<void()>& patience) {
  AppendSize(message.size(), unsent_);
  for (const std::string& field : message) {
    AppendSize(field.size(), unsent_);
    unsent_ += field;
  }
  while (!unsent_.empty()) {
    const ssize_t count =
        send(socket_, unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
      unsent_.erase(0, count);
    } else if (errno != EAGAIN && errno != EINTR) {
      unsent_.clear();
    } else if (!IsReady(socket_, POLLOUT)) {
      patience();
    }
  }
}

std::optional<Bridge::Message> Bridge::Receive() {
  std::array<char, 1 << 16> buffer;
  std::optional<Message> message;
  while (!(message = TakeMessage()) && IsReady(socket_, POLLIN)) {
    const ssize_t count = recv(socket_, buffer.data(), buffer.size(), 0);
    if (count > 0) {
      received_.append(buffer.data(), count);
    } else if (count == 0 || errno != EINTR) {
      throw Error("RAY_UNAVAILABLE", "The process that speaks to Ray has ended.")
          .WithHint("The cluster's head may be down. Anything that Ray said is on standard error.");
    }
  }
  return message;
}

// The number of fields, and then each after its size.
std::optional<Bridge::Message> Bridge::TakeMessage() {
  std::string_view rest = received_;
  const std::optional<uint64_t> count = TakeSize(rest);
  std::vector<std::string_view> fields;
  while (!count || fields.size() < *count) {
    const std::optional<uint64_t> size = TakeSize(rest);
    if (!size || *size > rest.size()) {
      return std::nullopt;
    }
    fields.push_back(rest.substr(0, *size));
    rest.remove_prefix(*size);
  }
  Message message(fields.begin(), fields.end());
  received_.erase(0, received_.size() - rest.size());
  return message;
}

}  // namespace calve::session
