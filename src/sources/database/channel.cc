#include "sources/database/channel.h"

#include <chrono>
#include <utility>

#include <poll.h>

#include "common/strings.h"

namespace calve::sources::database {

Channel::Channel(const Settings& settings, const Endpoint& endpoint, CancelCheck is_canceled)
    : settings_(settings),
      server_(ServerName(settings.vendor, endpoint)),
      is_canceled_(std::move(is_canceled)) {}

int64_t Channel::timeout_millis() const {
  return is_open_ ? settings_.read_timeout_millis : settings_.connect_timeout_millis;
}

bool Channel::Wait(int socket, bool to_read) noexcept {
  constexpr int kMillisBetweenChecks = 50;
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(timeout_millis());
  pollfd wanted{.fd = socket, .events = static_cast<int16_t>(to_read ? POLLIN : POLLOUT)};
  while (poll(&wanted, 1, kMillisBetweenChecks) <= 0) {
    was_canceled_ = is_canceled_();
    timed_out_ = timeout_millis() > 0 && std::chrono::steady_clock::now() >= deadline;
    if (was_canceled_ || timed_out_) {
      return false;
    }
  }
  return true;
}

Error Channel::Failure(std::string_view cause) const {
  if (was_canceled_) {
    return {"OPERATION_CANCELED", "The statement was canceled."};
  }
  const std::string text =
      timed_out_ ? Format("no answer came in {} ms", timeout_millis()) : std::string(Trim(cause));
  if (!is_open_) {
    return {kConnectionFailed, "Cannot connect to {}: {}", server_, text};
  }
  const char* transfer = settings_.is_for_writing ? "Writing to" : "Reading from";
  return {"FAILED_JDBC.UNCLASSIFIED", "{} {} failed: {}",
          settings_.is_for_catalog ? "A request to the catalog in" : transfer, server_, text};
}

PipeSignalBlock::PipeSignalBlock() {
  sigemptyset(&pipe_);
  sigaddset(&pipe_, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe_, &previous_);
}

PipeSignalBlock::~PipeSignalBlock() {
  const timespec no_wait{};
  sigtimedwait(&pipe_, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
}

}  // namespace calve::sources::database
