#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "common/error.h"

namespace calve::session {

// The Python process that speaks to Ray, and the socket that is its standard input. It ends when
// that closes. python/calve/on_ray/bridge.py lists the messages.
class Bridge {
 public:
  using Message = std::vector<std::string>;

  static constexpr std::chrono::milliseconds kMoment{50};

  explicit Bridge(std::vector<std::string> command);
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;
  ~Bridge();

  // If `patience` throws, the next call sends the rest. That the process has ended shows only in
  // Receive, after its last message.
  void Send(const Message& message, const std::function<void()>& patience);
  // Waits a moment at most.
  std::optional<Message> Receive();

 private:
  std::optional<Message> TakeMessage();

  pid_t process_ = 0;
  int socket_ = -1;
  std::string unsent_;
  std::string received_;
};

}  // namespace calve::session
