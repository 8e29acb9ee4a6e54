#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "session/tasks/bridge.h"

namespace calve::session {

struct RayOptions {
  // Starts python/calve/on_ray/bridge.py.
  std::vector<std::string> bridge_command;
  // As `ray.init` takes it.
  std::string address;
  // The processors of a local cluster. By default, all.
  std::optional<int> local_cpus;
  // For each task. By default, its share of a node's memory.
  std::optional<uint64_t> memory_limit;
  // Told at the end what has run, if anything has.
  std::function<void(int64_t tasks, int64_t nodes)> report;
};

// Ray, which schedules tasks and tries them again. One statement uses it at a time.
class RayCluster {
 public:
  // Called now and then during a wait, which it may end by throwing.
  using Patience = std::function<void()>;

  struct Capacity {
    int64_t cpus = 0;
    int64_t most_cpus_on_node = 0;
    uint64_t memory_for_each_cpu = 0;
  };

  // How a task ended: with a result, or with its last attempt's failure.
  struct Reply {
    uint64_t id = 0;
    std::optional<std::string> result;
    // What it printed, or else why it has no result.
    std::string messages;
  };

  // Throws if Ray is not installed. It connects on first use.
  explicit RayCluster(RayOptions options);
  RayCluster(const RayCluster&) = delete;
  RayCluster& operator=(const RayCluster&) = delete;
  ~RayCluster();

  const RayOptions& options() const { return options_; }

  // Hold it over the calls below.
  std::unique_lock<std::timed_mutex> TakeTurn(const Patience& patience);

  Capacity Measure(const Patience& patience);
  uint64_t Submit(std::string task, int64_t cpus, int64_t retries, const Patience& patience);
  // The task still gets a reply.
  void Cancel(uint64_t id);
  // Waits a moment. It may give the reply to a task of an earlier turn.
  std::optional<Reply> Receive();

 private:
  // Throws what the bridge gives as its last words.
  std::optional<Bridge::Message> Next();

  RayOptions options_;
  Bridge bridge_;
  std::timed_mutex turn_;
  std::optional<Error> failure_;
  uint64_t last_id_ = 0;
  int64_t tasks_done_ = 0;
  std::set<std::string> nodes_;
};

}  // namespace calve::session
