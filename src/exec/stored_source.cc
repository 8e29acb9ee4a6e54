#include "exec/stored_source.h"

#include <atomic>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "exec/row_counts.h"
#include "exec/source.h"
#include "exec/stored_rows.h"
#include "exec/types.h"

namespace calve::exec {
namespace {

// The wanted columns in [begin, end), counted from `begin`. With no other, it takes the first.
std::set<duckdb::column_t> ColumnsWithin(std::span<const duckdb::column_t> wanted, size_t begin,
                                         size_t end, bool needs_first) {
  std::set<duckdb::column_t> columns;
  for (const duckdb::column_t column : wanted) {
    if (begin <= column && column < end) {
      columns.insert(column - begin);
    }
  }
  if (needs_first || columns.empty()) {
    columns.insert(0);
  }
  return columns;
}

// After the stored columns it may have their rows' numbers, or else the columns of other rows.
class StoredSource : public Source {
 public:
  explicit StoredSource(StoredRows rows) : rows_(std::move(rows)), schema_(rows_.schema) {}

  plan::SourcePtr Numbered(iceberg::PositionSet left_out) const {
    auto numbered = std::make_shared<StoredSource>(rows_);
    numbered->schema_.push_back({"number", plan::TypeKind::kLong, false});
    numbered->left_out_ = std::move(left_out);
    return numbered;
  }

  plan::SourcePtr LookingUp(const StoredSource& other) const {
    auto both = std::make_shared<StoredSource>(rows_);
    both->schema_.append_range(other.rows_.schema);
    both->other_rows_ = other.rows_;
    return both;
  }

  const plan::Schema& schema() const override { return schema_; }
  std::string Describe() const override { return "Cached rows"; }

  duckdb::TableFunction MakeFunction(const Context& /*context*/) const override {
    duckdb::TableFunction function({}, Scan, Bind, Start, StartThread);
    function.function_info = duckdb::make_shared_ptr<Info>(*this);
    function.get_partition_data = Batch;
    function.cardinality = Cardinality;
    function.projection_pushdown = true;
    return function;
  }

 private:
  struct Info : duckdb::TableFunctionInfo {
    explicit Info(const StoredSource& source) : source(source) {}
    const StoredSource& source;
  };

  struct Bound : duckdb::TableFunctionData {
    explicit Bound(const StoredSource& source) : source(source) {}
    const StoredSource& source;
  };

  struct Queue : duckdb::GlobalTableFunctionState {
    explicit Queue(size_t parts) : parts(parts) {}
    idx_t MaxThreads() const override { return std::max<size_t>(parts, 1); }

    size_t parts;
    std::atomic<size_t> next = 0;
  };

  struct Cursor : duckdb::LocalTableFunctionState {
    // Positions in the schema.
    duckdb::vector<duckdb::column_t> wanted;
    std::unique_ptr<StoredReader> rows;
    std::unique_ptr<StoredReader> other_rows;
    size_t part = 0;
    // The numbers that are left of that part.
    int64_t next = 0;
    int64_t end = 0;
  };

  static duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& /*client*/,
                                                       duckdb::TableFunctionBindInput& input,
                                                       duckdb::vector<duckdb::LogicalType>& types,
                                                       duckdb::vector<std::string>& names) {
    const StoredSource& source = input.info->Cast<Info>().source;
    for (const plan::Field& field : source.schema_) {
      types.push_back(ToDuckType(field.type));
      names.push_back(StructFieldName(names.size()));
    }
    return duckdb::make_uniq<Bound>(source);
  }

  static duckdb::unique_ptr<duckdb::NodeStatistics> Cardinality(duckdb::ClientContext& /*client*/,
                                                                const duckdb::FunctionData* data) {
    const StoredSource& source = data->Cast<Bound>().source;
    const int64_t rows = source.rows_.count() - source.left_out_.size();
    return duckdb::make_uniq<duckdb::NodeStatistics>(rows, rows);
  }

  static duckdb::unique_ptr<duckdb::GlobalTableFunctionState> Start(
      duckdb::ClientContext& /*client*/, duckdb::TableFunctionInitInput& input) {
    return duckdb::make_uniq<Queue>(input.bind_data->Cast<Bound>().source.rows_.parts.size());
  }

  static duckdb::unique_ptr<duckdb::LocalTableFunctionState> StartThread(
      duckdb::ExecutionContext& context, duckdb::TableFunctionInitInput& input,
      duckdb::GlobalTableFunctionState* /*queue*/) {
    const StoredSource& source = input.bind_data->Cast<Bound>().source;
    auto cursor = duckdb::make_uniq<Cursor>();
    cursor->wanted = input.column_ids;
    const size_t width = source.rows_.schema.size();
    const StoredRows* other = source.other_rows_ ? &*source.other_rows_ : nullptr;
    cursor->rows = std::make_unique<StoredReader>(
        context.client, source.rows_, ColumnsWithin(input.column_ids, 0, width, other != nullptr));
    if (other != nullptr) {
      cursor->other_rows = std::make_unique<StoredReader>(
          context.client, *other,
          ColumnsWithin(input.column_ids, width, source.schema_.size(), false));
    }
    return cursor;
  }

  static duckdb::OperatorPartitionData Batch(duckdb::ClientContext& /*client*/,
                                             duckdb::TableFunctionGetPartitionInput& input) {
    return duckdb::OperatorPartitionData(input.local_state->Cast<Cursor>().part);
  }

  static void Scan(duckdb::ClientContext& client, duckdb::TableFunctionInput& input,
                   duckdb::DataChunk& output) {
    const StoredSource& source = input.bind_data->Cast<Bound>().source;
    auto& cursor = input.local_state->Cast<Cursor>();
    while (output.size() == 0 && source.Advance(cursor, input.global_state->Cast<Queue>())) {
      cursor.rows->Seek(cursor.next);
      cursor.next +=
          cursor.other_rows ? source.EmitWithOthers(cursor, output) : source.Emit(cursor, output);
    }
    CountRowsReread(client, output.size());
  }

  // Whether there is another row for this thread.
  bool Advance(Cursor& cursor, Queue& queue) const {
    while (cursor.next == cursor.end) {
      const size_t part = queue.next++;
      if (part >= rows_.parts.size()) {
        return false;
      }
      cursor.part = part;
      cursor.next = rows_.parts[part].first_number;
      cursor.end = cursor.next + rows_.parts[part].row_count();
    }
    return true;
  }

  // Takes a whole chunk, and returns its size. Leaves the output empty if every row is left out.
  int64_t Emit(Cursor& cursor, duckdb::DataChunk& output) const {
    const int64_t first = cursor.next;
    const int64_t count = cursor.rows->end() - first;
    const int64_t left_out = left_out_.CountIn(first, first + count);
    if (left_out == count) {
      return count;
    }
    for (auto [column, values] : std::views::zip(cursor.wanted, output.data)) {
      if (column < rows_.schema.size()) {
        values.Reference(cursor.rows->Column(column));
      } else {
        std::ranges::iota(std::span(duckdb::FlatVector::GetData<int64_t>(values), count), first);
      }
    }
    output.SetCardinality(count);
    if (left_out > 0) {
      duckdb::SelectionVector kept(count);
      for (int64_t row = 0, place = 0; row < count; ++row) {
        if (!left_out_.Contains(first + row)) {
          kept.set_index(place++, row);
        }
      }
      output.Slice(kept, count - left_out);
    }
    return count;
  }

  // Takes the next rows, as far as one chunk has all their others, and returns how many they are.
  int64_t EmitWithOthers(Cursor& cursor, duckdb::DataChunk& output) const {
    StoredReader& rows = *cursor.rows;
    StoredReader& others = *cursor.other_rows;
    const int64_t offset = cursor.next - rows.first();
    const std::span numbers(duckdb::FlatVector::GetData<int64_t>(rows.Column(0)) + offset,
                            rows.end() - cursor.next);
    others.Seek(numbers.front());
    duckdb::SelectionVector places(numbers.size());
    int64_t count = 0;
    for (; count < std::ssize(numbers) && others.Has(numbers[count]); ++count) {
      places.set_index(count, numbers[count] - others.first());
    }
    const size_t width = rows_.schema.size();
    for (auto [column, values] : std::views::zip(cursor.wanted, output.data)) {
      if (column < width) {
        values.Slice(rows.Column(column), offset, offset + count);
      } else if (column < schema_.size()) {
        values.Slice(others.Column(column - width), places, count);
      }
    }
    output.SetCardinality(count);
    return count;
  }

  StoredRows rows_;
  plan::Schema schema_;
  iceberg::PositionSet left_out_;
  std::optional<StoredRows> other_rows_;
};

const StoredSource& AsStored(const plan::SourcePtr& source) {
  return dynamic_cast<const StoredSource&>(*source);
}

}  // namespace

plan::SourcePtr MakeStoredSource(StoredRows rows) {
  return std::make_shared<StoredSource>(std::move(rows));
}

bool IsStored(const plan::Source& source) {
  return dynamic_cast<const StoredSource*>(&source) != nullptr;
}

plan::SourcePtr WithRowNumbers(const plan::SourcePtr& stored, iceberg::PositionSet left_out) {
  return AsStored(stored).Numbered(std::move(left_out));
}

plan::SourcePtr WithRowsLookedUp(const plan::SourcePtr& list, const plan::SourcePtr& stored) {
  return AsStored(list).LookingUp(AsStored(stored));
}

}  // namespace calve::exec
