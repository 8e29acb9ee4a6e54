#include "exec/sink_operator.h"

#include <duckdb/execution/operator/helper/physical_result_collector.hpp>
#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/main/prepared_statement_data.hpp>

#include "exec/replaced_operators.h"
#include "exec/row_counts.h"

namespace calve::exec {
namespace {

struct WriterState : duckdb::LocalSinkState {
  std::unique_ptr<SinkWriter> writer;
  std::optional<uint64_t> batch;
};

class SinkOperator : public duckdb::PhysicalResultCollector {
 public:
  SinkOperator(duckdb::PhysicalPlan& physical_plan, duckdb::PreparedStatementData& statement,
               duckdb::ClientContext& client, exec::Sink& sink, SinkOrder order,
               RunningPlan& running)
      : PhysicalResultCollector(physical_plan, statement),
        client_(client),
        sink_(sink),
        order_(order),
        running_(running) {}

  void BuildPipelines(duckdb::Pipeline& current, duckdb::MetaPipeline& root) override {
    PhysicalResultCollector::BuildPipelines(current, root);
    running_.Keep(root);
  }

  bool ParallelSink() const override { return order_ != SinkOrder::kSequential; }
  bool SinkOrderDependent() const override { return order_ != SinkOrder::kAny; }

  duckdb::OperatorPartitionInfo RequiredPartitionInfo() const override {
    return duckdb::OperatorPartitionInfo(order_ == SinkOrder::kBatches);
  }

  duckdb::unique_ptr<duckdb::LocalSinkState> GetLocalSinkState(
      duckdb::ExecutionContext& /*context*/) const override {
    return duckdb::make_uniq<WriterState>();
  }

  duckdb::SinkResultType Sink(duckdb::ExecutionContext& context, duckdb::DataChunk& chunk,
                              duckdb::OperatorSinkInput& input) const override {
    auto& state = input.local_state.Cast<WriterState>();
    SinkWriter& writer = WriterOf(state);
    if (order_ == SinkOrder::kBatches) {
      const uint64_t batch = state.partition_info.batch_index.GetIndex();
      if (std::exchange(state.batch, batch) != batch) {
        writer.StartBatch(batch, state.partition_info.min_batch_index.GetIndex());
      }
    }
    CountRowsDelivered(context.client, chunk.size());
    writer.Write(chunk);
    return duckdb::SinkResultType::NEED_MORE_INPUT;
  }

  duckdb::SinkCombineResultType Combine(duckdb::ExecutionContext& /*context*/,
                                        duckdb::OperatorSinkCombineInput& input) const override {
    if (const auto writer = std::move(input.local_state.Cast<WriterState>().writer)) {
      writer->Close();
    }
    return duckdb::SinkCombineResultType::FINISHED;
  }

  duckdb::SinkFinalizeType Finalize(duckdb::Pipeline& /*pipeline*/, duckdb::Event& /*event*/,
                                    duckdb::ClientContext& /*client*/,
                                    duckdb::OperatorSinkFinalizeInput& /*input*/) const override {
    if (only_writer_) {
      std::exchange(only_writer_, nullptr)->Close();
    }
    return duckdb::SinkFinalizeType::READY;
  }

  duckdb::unique_ptr<duckdb::QueryResult> GetResult(
      duckdb::GlobalSinkState& /*state*/) const override {
    return duckdb::make_uniq<duckdb::MaterializedQueryResult>(statement_type, properties, names,
                                                              CreateCollection(client_),
                                                              client_.GetClientProperties());
  }

 private:
  // The branches of a union run one after another, and share the one writer of a sequential sink.
  SinkWriter& WriterOf(WriterState& state) const {
    std::unique_ptr<SinkWriter>& writer = ParallelSink() ? state.writer : only_writer_;
    if (!writer) {
      writer = sink_.NewWriter();
    }
    return *writer;
  }

  duckdb::ClientContext& client_;
  exec::Sink& sink_;
  SinkOrder order_;
  RunningPlan& running_;
  mutable std::unique_ptr<SinkWriter> only_writer_;
};

}  // namespace

duckdb::PhysicalOperator& MakeSinkOperator(duckdb::ClientContext& client,
                                           duckdb::PreparedStatementData& statement, Sink& sink,
                                           bool ordered, RunningPlan& running) {
  ClearRowCounts(client);
  duckdb::PhysicalPlan& physical_plan = *statement.physical_plan;
  ReplaceOperators(physical_plan);
  SinkOrder order = sink.order();
  const bool has_batches =
      duckdb::PhysicalPlanGenerator::UseBatchIndex(client, physical_plan.Root());
  if ((order == SinkOrder::kAny && ordered) || (order == SinkOrder::kBatches && !has_batches)) {
    order = SinkOrder::kSequential;
  }
  auto& root = physical_plan.Make<SinkOperator>(statement, client, sink, order, running);
  running.Keep(std::move(statement.physical_plan));
  return root;
}

}  // namespace calve::exec
