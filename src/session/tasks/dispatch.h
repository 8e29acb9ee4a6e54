#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "session/tasks/cluster.h"
#include "session/tasks/fragments.h"

namespace calve::session {

// What one task is made from, when its turn comes. Credentials are then as fresh as they can be.
struct TaskPlan {
  Fragment fragment;
  Part part;
  std::function<TaskOutput()> output;
};

struct ResultHandlers {
  // Called once for each part, in their order.
  std::function<void(const Part&, TaskResult&)> accept;
  // For a result that is not wanted after all. It must not throw.
  std::function<void(const TaskResult&)> discard = [](const TaskResult& /*result*/) {};
};

// One statement's use of the session's cluster.
class Dispatch {
 public:
  Dispatch(Session& session, const plan::Settings& settings);

  const Sizing& sizing() const { return sizing_; }

  std::vector<TaskPlan> Divide(const std::vector<Fragment>& fragments,
                               const std::function<TaskOutput()>& output) const;

  // Of several errors, it throws that of the first part, as one process would. It cancels the other
  // tasks before it does.
  void Run(std::vector<TaskPlan> plans, const ResultHandlers& handlers);

  // Counts the rows of the tasks so far as those of one query of the session's.
  void TrackRows();

 private:
  class Round;

  void CheckInterrupt() const { session_.engine().CheckInterrupt(); }
  uint64_t Submit(const TaskPlan& plan);

  Session& session_;
  RayCluster& cluster_;
  plan::Settings settings_;
  int64_t cpus_;
  int64_t most_attempts_;
  Sizing sizing_;
  TaskProcess process_;
  std::unique_lock<std::timed_mutex> turn_;
  exec::RowCounts rows_;
};

// How many threads a load can keep busy: the cluster's if there is one, and else the engine's.
int CountReaders(Session& session, const plan::Settings& settings);

// Throws unless the driver sees a file that a task has written.
void CheckShared(storage::Storage& storage, const std::string& location);

}  // namespace calve::session
