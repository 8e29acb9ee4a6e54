#include "exec/sort_layout.h"

#include <numeric>
#include <utility>

#include <duckdb/common/sorting/sorted_run_merger.hpp>
#include <duckdb/common/types/row/tuple_data_collection.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/parallel/interrupt.hpp>
#include <duckdb/parallel/thread_context.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>

#include "common/error.h"

namespace calve::exec {
namespace {

// Keys that are none of a row's `width` columns. So DuckDB expects every column in the payload.
SortOrders KeysBeside(const SortOrders& orders, size_t width) {
  SortOrders keys;
  for (const duckdb::BoundOrderByNode& order : orders) {
    keys.push_back(order.Copy());
    keys.back().expression =
        duckdb::make_uniq<duckdb::BoundReferenceExpression>(order.expression->return_type, width++);
  }
  return keys;
}

// Passes each chunk of the merge to `take`, on this thread.
template <typename Take>
void ReadMerged(const duckdb::SortedRunMerger& merger,
                const duckdb::vector<duckdb::LogicalType>& types, const Take& take) {
  duckdb::ClientContext& client = merger.sort.context;
  duckdb::ThreadContext thread(client);
  duckdb::ExecutionContext context(client, thread, nullptr);
  const auto shared = merger.GetGlobalSourceState(client);
  const auto local = merger.GetLocalSourceState(context, *shared);
  duckdb::InterruptState never_blocks;
  duckdb::OperatorSourceInput input{*shared, *local, never_blocks};
  duckdb::DataChunk chunk;
  chunk.Initialize(client, types);
  while (merger.GetData(context, chunk, input) != duckdb::SourceResultType::FINISHED) {
    if (client.interrupted) {
      throw duckdb::InterruptException();
    }
    take(chunk);
    chunk.Reset();
  }
}

}  // namespace

duckdb::unique_ptr<duckdb::Expression> BindSortKey(duckdb::ClientContext& client,
                                                   const SortOrders& orders) {
  duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> arguments;
  for (const duckdb::BoundOrderByNode& order : orders) {
    const duckdb::Value direction(order.GetOrderModifier());
    arguments.push_back(order.expression->Copy());
    arguments.push_back(duckdb::make_uniq<duckdb::BoundConstantExpression>(direction));
  }
  duckdb::ErrorData error;
  auto key = duckdb::FunctionBinder(client).BindScalarFunction(DEFAULT_SCHEMA, "create_sort_key",
                                                               std::move(arguments), error);
  Check(key != nullptr, "The keys of a sort can be encoded");
  return key;
}

SortLayout::SortLayout(duckdb::ClientContext& client, const SortOrders& orders,
                       const duckdb::vector<duckdb::LogicalType>& types)
    : types_(types), keys_(KeysBeside(orders, types.size())), rows_(client, keys_, types, {}) {}

// The merger's own MaterializeSortedRun gives a run in several segments, which a further merge that
// spills cannot take. So this reads each row with its keys, and encodes those again.
SortRun SortLayout::MergeSpilled(duckdb::vector<SortRun> runs, size_t rows_at_once) const {
  duckdb::ClientContext& client = rows_.context;
  duckdb::vector<duckdb::LogicalType> with_keys = types_;
  for (const duckdb::BoundOrderByNode& key : keys_) {
    with_keys.push_back(key.expression->return_type);
  }
  duckdb::vector<duckdb::column_t> row_columns(types_.size());
  std::ranges::iota(row_columns, 0);
  const auto key = BindSortKey(client, keys_);
  duckdb::ExpressionExecutor encoder(client, *key);
  duckdb::DataChunk encoded;
  encoded.Initialize(client, {key->return_type});
  duckdb::DataChunk rows;
  rows.InitializeEmpty(types_);

  SortRun merged = runs.front()->CreateRunForMaterialization();
  const duckdb::Sort reading(client, keys_, with_keys, {});
  duckdb::SortedRunMerger merger(reading, std::move(runs), rows_at_once, /*external=*/true,
                                 /*is_index_sort=*/false);
  ReadMerged(merger, with_keys, [&](duckdb::DataChunk& chunk) {
    encoded.Reset();
    encoder.Execute(chunk, encoded);
    rows.ReferenceColumns(chunk, row_columns);
    merged->Sink(encoded, rows);
  });
  merged->key_data->FinalizePinState(merged->key_append_state.pin_state);
  merged->payload_data->FinalizePinState(merged->payload_append_state.pin_state);
  Check(merged->Count() == merger.total_count, "A merge keeps every row");
  // The merger would leave them to a later task.
  merger.sorted_runs.clear();
  return merged;
}

}  // namespace calve::exec
