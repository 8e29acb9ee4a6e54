#include "exec/stored_source.h"

#include <atomic>
#include <numeric>
#include <span>
#include <utility>

#include "exec/row_counts.h"
#include "exec/source.h"
#include "exec/stored_rows.h"
#include "exec/types.h"

namespace calve::exec {
namespace {

class StoredSource : public Source {
 public:
  StoredSource(plan::Schema schema, std::vector<StoredPart> parts)
      : schema_(std::move(schema)), stored_columns_(schema_.size()), parts_(std::move(parts)) {}

  plan::SourcePtr Numbered(RowChoice choice) const {
    auto numbered = std::make_shared<StoredSource>(schema_, parts_);
    numbered->schema_.push_back({"number", plan::TypeKind::kLong, false});
    numbered->choice_ = std::move(choice);
    return numbered;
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
    std::optional<size_t> part;
    // The place in a part that is held, and in one that is spilled.
    duckdb::ColumnDataScanState state;
    size_t next_chunk = 0;
    // Positions in the schema: those that are wanted, and those that are read into the chunk.
    duckdb::vector<duckdb::column_t> wanted;
    duckdb::vector<duckdb::column_t> read;
    duckdb::DataChunk chunk;
    int64_t next_number = 0;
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
    int64_t stored = 0;
    for (const StoredPart& part : source.parts_) {
      stored += static_cast<int64_t>(part.row_count());
    }
    const int64_t rows = source.CountChosen(0, stored);
    return duckdb::make_uniq<duckdb::NodeStatistics>(rows, rows);
  }

  static duckdb::unique_ptr<duckdb::GlobalTableFunctionState> Start(
      duckdb::ClientContext& /*client*/, duckdb::TableFunctionInitInput& input) {
    return duckdb::make_uniq<Queue>(input.bind_data->Cast<Bound>().source.parts_.size());
  }

  static duckdb::unique_ptr<duckdb::LocalTableFunctionState> StartThread(
      duckdb::ExecutionContext& context, duckdb::TableFunctionInitInput& input,
      duckdb::GlobalTableFunctionState* /*queue*/) {
    const StoredSource& source = input.bind_data->Cast<Bound>().source;
    auto cursor = duckdb::make_uniq<Cursor>();
    cursor->wanted = cursor->read = input.column_ids;
    std::erase_if(cursor->read, [&](size_t column) { return column >= source.stored_columns_; });
    if (cursor->read.empty()) {
      cursor->read.push_back(0);
    }
    duckdb::vector<duckdb::LogicalType> types;
    for (const duckdb::column_t column : cursor->read) {
      types.push_back(ToDuckType(source.schema_[column].type));
    }
    cursor->chunk.Initialize(context.client, types);
    return cursor;
  }

  static duckdb::OperatorPartitionData Batch(duckdb::ClientContext& /*client*/,
                                             duckdb::TableFunctionGetPartitionInput& input) {
    return duckdb::OperatorPartitionData(input.local_state->Cast<Cursor>().part.value_or(0));
  }

  static void Scan(duckdb::ClientContext& client, duckdb::TableFunctionInput& input,
                   duckdb::DataChunk& output) {
    const StoredSource& source = input.bind_data->Cast<Bound>().source;
    auto& cursor = input.local_state->Cast<Cursor>();
    while (output.size() == 0 && source.Advance(cursor, input.global_state->Cast<Queue>())) {
      source.Emit(cursor, output);
    }
    CountRowsReread(client, output.size());
  }

  // Reads the cursor's next chunk, if there is one.
  bool Advance(Cursor& cursor, Queue& queue) const {
    while (!cursor.part || !ReadChunk(parts_[*cursor.part], cursor)) {
      const size_t next = queue.next++;
      if (next >= parts_.size()) {
        return false;
      }
      cursor.state = {};
      if (const auto& held = parts_[next].held) {
        // Later operators may hold a chunk after its block has been unpinned.
        held->InitializeScan(cursor.state, cursor.read,
                             duckdb::ColumnDataScanProperties::DISALLOW_ZERO_COPY);
      }
      cursor.part = next;
      cursor.next_chunk = 0;
      cursor.next_number = parts_[next].first_number;
    }
    return true;
  }

  static bool ReadChunk(const StoredPart& part, Cursor& cursor) {
    if (part.held) {
      return part.held->Scan(cursor.state, cursor.chunk);
    }
    if (cursor.next_chunk == part.spilled->chunk_count()) {
      return false;
    }
    part.spilled->Read(cursor.next_chunk++, cursor.read, cursor.chunk);
    return true;
  }

  int64_t CountChosen(int64_t begin, int64_t end) const {
    const int64_t named = choice_.numbers.CountIn(begin, end);
    return choice_.are_wanted ? named : end - begin - named;
  }

  // Leaves the output empty if every row of the chunk is left out.
  void Emit(Cursor& cursor, duckdb::DataChunk& output) const {
    const auto count = static_cast<int64_t>(cursor.chunk.size());
    const int64_t first = std::exchange(cursor.next_number, cursor.next_number + count);
    const int64_t chosen = CountChosen(first, first + count);
    if (chosen == 0) {
      return;
    }
    for (size_t i = 0, read = 0; i < cursor.wanted.size(); ++i) {
      if (cursor.wanted[i] < stored_columns_) {
        output.data[i].Reference(cursor.chunk.data[read++]);
      } else {
        std::ranges::iota(std::span(duckdb::FlatVector::GetData<int64_t>(output.data[i]), count),
                          first);
      }
    }
    output.SetCardinality(count);
    if (chosen < count) {
      duckdb::SelectionVector kept(count);
      for (int64_t row = 0, place = 0; row < count; ++row) {
        if (choice_.numbers.Contains(first + row) == choice_.are_wanted) {
          kept.set_index(place++, row);
        }
      }
      output.Slice(kept, chosen);
    }
  }

  plan::Schema schema_;
  size_t stored_columns_;
  std::vector<StoredPart> parts_;
  RowChoice choice_;
};

}  // namespace

plan::SourcePtr MakeStoredSource(plan::Schema schema, std::vector<StoredPart> parts) {
  return std::make_shared<StoredSource>(std::move(schema), std::move(parts));
}

bool IsStored(const plan::Source& source) {
  return dynamic_cast<const StoredSource*>(&source) != nullptr;
}

plan::SourcePtr WithRowNumbers(const plan::SourcePtr& stored, RowChoice choice) {
  return dynamic_cast<const StoredSource&>(*stored).Numbered(std::move(choice));
}

}  // namespace calve::exec
