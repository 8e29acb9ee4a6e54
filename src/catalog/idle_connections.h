#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace calve::catalog {

// The open connections to a server that nobody is using. Safe from any thread.
template <typename Connection>
class IdleConnections {
 public:
  // The one that was used last, or null.
  std::unique_ptr<Connection> Take() {
    const std::scoped_lock lock(mutex_);
    std::erase_if(idle_, [](const Idle& idle) { return Clock::now() - idle.since > kLongestRest; });
    if (idle_.empty()) {
      return nullptr;
    }
    std::unique_ptr<Connection> connection = std::move(idle_.back().connection);
    idle_.pop_back();
    return connection;
  }

  void Put(std::unique_ptr<Connection> connection) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back({std::move(connection), Clock::now()});
  }

  // When one has broken, the others probably have too.
  void Clear() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Idle {
    std::unique_ptr<Connection> connection;
    Clock::time_point since;
  };

  // A firewall forgets an idle connection without a word, and a request on it then hangs.
  static constexpr std::chrono::seconds kLongestRest{30};

  std::mutex mutex_;
  std::vector<Idle> idle_;
};

}  // namespace calve::catalog
