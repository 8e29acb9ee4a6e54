#include "session/tasks/dispatch.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "common/interruption.h"
#include "common/log.h"
#include "common/strings.h"
#include "exec/execution_error.h"
#include "session/runs/tracking.h"
#include "session/tasks/row_cuts.h"
#include "session/tasks/shipping.h"
#include "session/tasks/task_messages.h"

namespace calve::session {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kTaskBytesKey = "calve.ray.task-bytes";
constexpr uint64_t kLeastTaskMemory = uint64_t{256} << 20;

int64_t CountSetting(Session& session, std::string_view key, int64_t fallback) {
  const int64_t value = IntProperty(session.configuration(), key, fallback);
  if (value < 1 || value > INT64_MAX / 4) {
    throw Error("INVALID_CONF_VALUE", "{} must be a number above 0, and is {}.", key, value);
  }
  return value;
}

}  // namespace

// One call of Run. Tasks are submitted some way ahead of the one that is awaited.
class Dispatch::Round {
 public:
  Round(Dispatch& dispatch, std::vector<TaskPlan> plans, const ResultHandlers& handlers)
      : dispatch_(dispatch), plans_(std::move(plans)), handlers_(handlers), ids_(plans_.size()) {}
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;

  ~Round() {
    try {
      Abandon();
    } catch (const std::exception& /*exception*/) {
      Warn("Tasks that were running may leave files, to which nothing refers.");
    }
  }

  void Run() {
    const size_t most_ahead = std::max<size_t>(64, 8 * dispatch_.sizing_.slots);
    for (size_t index = 0; index < plans_.size(); ++index) {
      for (; submitted_ < std::min(plans_.size(), index + most_ahead); ++submitted_) {
        Submit(submitted_);
      }
      Settle(index);
      if (const exec::ProgressHandler& progress = dispatch_.session_.progress_handler()) {
        progress(static_cast<double>(index + 1) / static_cast<double>(plans_.size()));
      }
    }
    warnings_.Print();
  }

 private:
  void Submit(size_t index) {
    ids_[index] = dispatch_.Submit(plans_[index]);
    replies_[ids_[index]] = std::nullopt;
  }

  void Receive() {
    std::optional<RayCluster::Reply> reply = dispatch_.cluster_.Receive();
    if (const auto slot = reply ? replies_.find(reply->id) : replies_.end();
        slot != replies_.end()) {
      slot->second = std::move(reply);
    }
  }

  RayCluster::Reply Await(uint64_t id) {
    while (!replies_.at(id)) {
      dispatch_.CheckInterrupt();
      Receive();
    }
    return *std::move(replies_.extract(id).mapped());
  }

  // All earlier slices have ended at a row's end, so this one starts at a row.
  void Settle(size_t index) {
    const Part& part = plans_[index].part;
    lines_before_ = part.slice && part.slice->begin > 0 ? lines_before_ : 0;
    const RayCluster::Reply reply = Await(ids_[index]);
    const std::string printed = WithLinesOfFile(reply.messages, part, lines_before_);
    if (!reply.result) {
      throw Error("RAY_TASK_FAILED", "Ray has given up on a task. Its last attempt: {}",
                  Trim(printed));
    }
    TaskResult result = DecodeResult(*reply.result);
    if (!result.failure) {
      warnings_.Add(printed);
      Accept(plans_[index], result);
    } else if (part.slice && part.slice->end < part.slice->file.size &&
               IsUnclosedQuote(*result.failure, NameOfSlice(part))) {
      JoinToNext(index);
    } else {
      const Error& error = *result.failure;
      throw Error(error.error_class(), "{}", WithLinesOfFile(error.message(), part, lines_before_))
          .WithHint(error.hint());
    }
  }

  void Accept(const TaskPlan& plan, TaskResult& result) {
    lines_before_ += result.lines;
    dispatch_.rows_.read += result.rows.read;
    dispatch_.rows_.delivered += result.rows.delivered;
    handlers_.accept(plan.part, result);
    plan.fragment.source->Absorb(plan.part, result);
  }

  // The next slice's task started within a row, so whatever it gives is worthless.
  void JoinToNext(size_t index) {
    plans_[index + 1].part.slice->begin = plans_[index].part.slice->begin;
    dispatch_.cluster_.Cancel(ids_[index + 1]);
    Submit(index + 1);
  }

  // What is still in `replies_` is not wanted.
  void Abandon() {
    for (const auto& [id, reply] : replies_) {
      if (!reply) {
        dispatch_.cluster_.Cancel(id);
      }
    }
    const auto deadline = Clock::now() + std::chrono::seconds(IsInterrupted() ? 2 : 20);
    const auto is_running = [](const auto& entry) { return !entry.second; };
    while (std::ranges::any_of(replies_, is_running) && Clock::now() < deadline) {
      Receive();
    }
    for (const auto& [id, reply] : replies_) {
      if (reply && reply->result) {
        handlers_.discard(DecodeResult(*reply->result));
      }
    }
  }

  Dispatch& dispatch_;
  std::vector<TaskPlan> plans_;
  const ResultHandlers& handlers_;
  // Of each plan's newest task.
  std::vector<uint64_t> ids_;
  size_t submitted_ = 0;
  std::map<uint64_t, std::optional<RayCluster::Reply>> replies_;
  // In the file of the slice that is next.
  uint64_t lines_before_ = 0;
  TaskWarnings warnings_;
};

Dispatch::Dispatch(Session& session, const plan::Settings& settings)
    : session_(session),
      cluster_(*session.cluster()),
      settings_(settings),
      cpus_(CountSetting(session, "spark.task.cpus", 1)),
      most_attempts_(CountSetting(session, "spark.task.maxFailures", 4)),
      process_(DescribeThisProcess()),
      turn_(cluster_.TakeTurn([this] { CheckInterrupt(); })) {
  if (session.configuration().contains(kTaskBytesKey)) {
    sizing_.task_bytes = CountSetting(session, kTaskBytesKey, 0);
  }
  const RayCluster::Capacity capacity = cluster_.Measure([this] { CheckInterrupt(); });
  if (capacity.most_cpus_on_node < cpus_) {
    if (cluster_.options().address == "local") {
      throw Error("INVALID_CONF_VALUE", "spark.task.cpus is {}, and the local cluster has {}.",
                  cpus_, capacity.cpus);
    }
    Warn(Format("No node of Ray's has the {} CPU that a task needs. Waiting for one.", cpus_));
  }
  sizing_.slots = std::max<int64_t>(1, capacity.cpus / cpus_);
  process_.threads = static_cast<int>(cpus_);
  // The rest is for what the engine does not count.
  process_.memory_limit = cluster_.options().memory_limit.value_or(
      std::max(capacity.memory_for_each_cpu * cpus_ / 4 * 3, kLeastTaskMemory));
}

std::vector<TaskPlan> Dispatch::Divide(const std::vector<Fragment>& fragments,
                                       const std::function<TaskOutput()>& output) const {
  std::vector<TaskPlan> plans;
  for (const Fragment& fragment : fragments) {
    for (Part& part : fragment.source->Divide(sizing_)) {
      plans.push_back({fragment, std::move(part), output});
    }
  }
  return plans;
}

void Dispatch::Run(std::vector<TaskPlan> plans, const ResultHandlers& handlers) {
  try {
    Round(*this, std::move(plans), handlers).Run();
  } catch (const Error& error) {
    throw exec::ExecutionError(error);
  }
}

void Dispatch::TrackRows() {
  const exec::Context context = session_.engine().MakeContext(settings_);
  exec::ClearRowCounts(context.client);
  exec::CountRowsRead(context.client, rows_.read);
  exec::CountRowsDelivered(context.client, rows_.delivered);
  TrackQuery(session_, settings_);
}

uint64_t Dispatch::Submit(const TaskPlan& plan) {
  const Task task{process_, settings_, plan.fragment.source->ShareOf(plan.part),
                  *plan.fragment.pipeline, plan.output()};
  return cluster_.Submit(EncodeTask(task), cpus_, most_attempts_ - 1, [this] { CheckInterrupt(); });
}

int CountReaders(Session& session, const plan::Settings& settings) {
  RayCluster* cluster = session.cluster();
  if (cluster == nullptr) {
    return session.engine().MakeContext(settings).threads;
  }
  const auto patience = [&] { session.engine().CheckInterrupt(); };
  const auto turn = cluster->TakeTurn(patience);
  return static_cast<int>(cluster->Measure(patience).cpus);
}

void CheckShared(storage::Storage& storage, const std::string& location) {
  if (!storage.Stat(location)) {
    throw Error("STORAGE_NOT_SHARED", "A task wrote {}, and the driver does not see it.", location)
        .WithHint("Use S3, or a folder that every node mounts at the same path.");
  }
}

}  // namespace calve::session
