#include "exec/spilling_sort.h"

#include <algorithm>
#include <memory>
#include <utility>

#include <duckdb.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/execution/operator/order/physical_order.hpp>
#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/parallel/base_pipeline_event.hpp>
#include <duckdb/parallel/executor_task.hpp>
#include <duckdb/parallel/pipeline.hpp>
#include <duckdb/parallel/thread_context.hpp>

#include "exec/sort_layout.h"
#include "exec/sort_runs.h"

namespace calve::exec {
namespace {

struct SortState : duckdb::GlobalSinkState {
  SortState(duckdb::ClientContext& client, const duckdb::PhysicalOrder& order)
      : key(BindSortKey(client, order.orders)),
        layout(client, order.orders, order.types),
        runs(client) {}

  duckdb::unique_ptr<duckdb::Expression> key;
  SortLayout layout;
  SortRuns runs;
};

struct RunState : duckdb::LocalSinkState {
  RunState(duckdb::ClientContext& client, const SortState& sort,
           const duckdb::vector<duckdb::LogicalType>& types)
      : executor(client, *sort.key) {
    keys.Initialize(client, {sort.key->return_type});
    payload.InitializeEmpty(types);
  }

  duckdb::ExpressionExecutor executor;
  duckdb::DataChunk keys;
  duckdb::DataChunk payload;
  SortRun run;
};

struct MergeState : duckdb::GlobalSourceState {
  MergeState(duckdb::ClientContext& client, SortState& sort)
      : most_threads(sort.runs.MergingThreads()),
        merger(sort.runs.Merge(sort.layout.rows())),
        shared(merger ? merger->GetGlobalSourceState(client) : nullptr) {}

  duckdb::idx_t MaxThreads() override {
    return shared ? std::min(shared->MaxThreads(), most_threads) : 1;
  }

  duckdb::idx_t most_threads;
  // Both are null if there is no row.
  std::unique_ptr<duckdb::SortedRunMerger> merger;
  duckdb::unique_ptr<duckdb::GlobalSourceState> shared;
};

class SortWaitingTask : public duckdb::ExecutorTask {
 public:
  SortWaitingTask(duckdb::Executor& owner, duckdb::shared_ptr<duckdb::Event> parent, SortRuns& runs)
      : ExecutorTask(owner, std::move(parent)), runs_(runs) {}

  duckdb::TaskExecutionResult ExecuteTask(duckdb::TaskExecutionMode /*mode*/) override {
    runs_.SortWaiting();
    event->FinishTask();
    return duckdb::TaskExecutionResult::TASK_FINISHED;
  }

 private:
  SortRuns& runs_;
};

class SortWaitingEvent : public duckdb::BasePipelineEvent {
 public:
  SortWaitingEvent(duckdb::Pipeline& owner, SortState& sort)
      : BasePipelineEvent(owner), sort_(sort) {}

  void Schedule() override {
    duckdb::vector<duckdb::shared_ptr<duckdb::Task>> tasks;
    while (tasks.size() < sort_.runs.waiting()) {
      tasks.push_back(
          duckdb::make_shared_ptr<SortWaitingTask>(executor, shared_from_this(), sort_.runs));
    }
    SetTasks(std::move(tasks));
  }

  void FinishEvent() override { sort_.runs.MergeUntilFew(sort_.layout); }

 private:
  SortState& sort_;
};

class SpillingSort : public duckdb::PhysicalOrder {
 public:
  SpillingSort(duckdb::PhysicalPlan& plan, duckdb::PhysicalOrder& original)
      : PhysicalOrder(plan, original.types, std::move(original.orders), original.projections,
                      original.estimated_cardinality) {
    children.push_back(original.children[0]);
  }

  duckdb::unique_ptr<duckdb::GlobalSinkState> GetGlobalSinkState(
      duckdb::ClientContext& client) const override {
    return duckdb::make_uniq<SortState>(client, *this);
  }

  duckdb::unique_ptr<duckdb::LocalSinkState> GetLocalSinkState(
      duckdb::ExecutionContext& context) const override {
    return duckdb::make_uniq<RunState>(context.client, sort(), types);
  }

  duckdb::SinkResultType Sink(duckdb::ExecutionContext& /*context*/, duckdb::DataChunk& chunk,
                              duckdb::OperatorSinkInput& input) const override {
    auto& state = input.local_state.Cast<RunState>();
    if (!state.run) {
      state.run = sort().runs.Start(sort().layout.rows());
    }
    state.keys.Reset();
    state.executor.Execute(chunk, state.keys);
    state.payload.ReferenceColumns(chunk, projections);
    const size_t before = state.run->SizeInBytes();
    state.run->Sink(state.keys, state.payload);
    sort().runs.Grow(state.run, state.run->SizeInBytes() - before);
    return duckdb::SinkResultType::NEED_MORE_INPUT;
  }

  duckdb::SinkCombineResultType Combine(duckdb::ExecutionContext& /*context*/,
                                        duckdb::OperatorSinkCombineInput& input) const override {
    if (SortRun& run = input.local_state.Cast<RunState>().run) {
      sort().runs.Add(std::move(run));
    }
    return duckdb::SinkCombineResultType::FINISHED;
  }

  duckdb::SinkFinalizeType Finalize(duckdb::Pipeline& pipeline, duckdb::Event& event,
                                    duckdb::ClientContext& /*client*/,
                                    duckdb::OperatorSinkFinalizeInput& /*input*/) const override {
    if (sort().runs.waiting() > 1) {
      event.InsertEvent(duckdb::make_shared_ptr<SortWaitingEvent>(pipeline, sort()));
    } else {
      sort().runs.SortWaiting();
      sort().runs.MergeUntilFew(sort().layout);
    }
    return duckdb::SinkFinalizeType::READY;
  }

  duckdb::ProgressData GetSinkProgress(duckdb::ClientContext& /*client*/,
                                       duckdb::GlobalSinkState& /*state*/,
                                       const duckdb::ProgressData of_source) const override {
    return of_source;
  }

  duckdb::unique_ptr<duckdb::GlobalSourceState> GetGlobalSourceState(
      duckdb::ClientContext& client) const override {
    return duckdb::make_uniq<MergeState>(client, sort());
  }

  duckdb::unique_ptr<duckdb::LocalSourceState> GetLocalSourceState(
      duckdb::ExecutionContext& context, duckdb::GlobalSourceState& state) const override {
    const auto& merge = state.Cast<MergeState>();
    if (!merge.merger) {
      return duckdb::make_uniq<duckdb::LocalSourceState>();
    }
    return merge.merger->GetLocalSourceState(context, *merge.shared);
  }

  duckdb::SourceResultType GetDataInternal(duckdb::ExecutionContext& context,
                                           duckdb::DataChunk& chunk,
                                           duckdb::OperatorSourceInput& input) const override {
    const auto& merge = input.global_state.Cast<MergeState>();
    if (!merge.merger) {
      return duckdb::SourceResultType::FINISHED;
    }
    duckdb::OperatorSourceInput inner{*merge.shared, input.local_state, input.interrupt_state};
    return merge.merger->GetData(context, chunk, inner);
  }

  duckdb::OperatorPartitionData GetPartitionData(
      duckdb::ExecutionContext& context, duckdb::DataChunk& chunk, duckdb::GlobalSourceState& state,
      duckdb::LocalSourceState& local, const duckdb::OperatorPartitionInfo& info) const override {
    const auto& merge = state.Cast<MergeState>();
    if (!merge.merger) {
      return duckdb::OperatorPartitionData(0);
    }
    return merge.merger->GetPartitionData(context, chunk, *merge.shared, local, info);
  }

  duckdb::ProgressData GetProgress(duckdb::ClientContext& client,
                                   duckdb::GlobalSourceState& state) const override {
    const auto& merge = state.Cast<MergeState>();
    return merge.merger ? merge.merger->GetProgress(client, *merge.shared) : duckdb::ProgressData();
  }

 private:
  SortState& sort() const { return sink_state->Cast<SortState>(); }
};

}  // namespace

duckdb::PhysicalOperator& MakeSpillingSort(duckdb::PhysicalPlan& plan,
                                           duckdb::PhysicalOrder& original) {
  return plan.Make<SpillingSort>(original);
}

}  // namespace calve::exec
