#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "connect/service/response_log.h"

namespace calve::connect {

using Clock = std::chrono::steady_clock;

// One ExecutePlan request, which can outlive the call that made it.
struct Operation {
  Operation(std::string id, std::vector<std::string> tags, bool reattachable)
      : id(std::move(id)),
        tags(std::move(tags)),
        reattachable(reattachable),
        responses(reattachable) {}

  const std::string id;
  const std::vector<std::string> tags;
  const bool reattachable;
  std::stop_source stop;
  ResponseLog responses;
};

// A session's operations, until each is released. Safe from any thread.
class Operations {
 public:
  // While a call holds one of these, its operation is not abandoned.
  using Attachment = std::shared_ptr<const std::shared_ptr<Operation>>;

  // Each throws a sub-class of INVALID_HANDLE.
  Attachment Add(std::shared_ptr<Operation> operation);
  Attachment Attach(const std::string& id);

  // Null if there is none.
  std::shared_ptr<Operation> Find(const std::string& id);
  // Stops it, if it still runs.
  void Release(const std::string& id);
  // Gives the ids of those that were running.
  std::vector<std::string> Interrupt(const std::function<bool(const Operation&)>& matches);
  // Tells those that wait for their clients that other work may wait for them.
  void Hurry();
  // Releases those that have had no call for some minutes. It sees only what holds when it runs.
  void ReleaseAbandoned();

 private:
  struct Entry {
    Attachment attachment;
    Clock::time_point last_attached;
  };

  void RefuseAbandoned(const std::string& id) const;

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  // A client that is told "not found" sends its plan again, which must not write twice.
  std::set<std::string> abandoned_;
};

}  // namespace calve::connect
