#include "exec/files/text_source.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include <duckdb.hpp>
#include <duckdb/execution/partition_info.hpp>
#include <duckdb/storage/statistics/node_statistics.hpp>

#include "common/error.h"
#include "exec/files/partition_filter.h"
#include "exec/row_counts.h"
#include "exec/source.h"
#include "exec/types.h"
#include "plan/file_naming.h"

namespace calve::exec {
namespace {

namespace text = formats::text;
using duckdb::idx_t;

constexpr std::string_view kFileNameColumn = "calve/input_file_name()";

struct ScanInfo : duckdb::TableFunctionInfo {
  ScanInfo(const TextScan& scan, const plan::Schema& schema) : scan(scan), schema(schema) {}

  const TextScan& scan;
  // With the partition columns.
  const plan::Schema& schema;
};

struct BindData : duckdb::TableFunctionData {
  explicit BindData(const ScanInfo& info) : info(info) {}

  duckdb::unique_ptr<duckdb::FunctionData> Copy() const override {
    return duckdb::make_uniq<BindData>(*this);
  }

  const ScanInfo& info;
  Conditions conditions;
};

// Where each of the columns that a query wants comes from. A place is one in DuckDB's chunk.
struct Projection {
  Projection(const ScanInfo& info, const duckdb::vector<duckdb::column_t>& wanted) {
    const std::optional<size_t> corrupt = info.scan.corrupt_column;
    for (size_t place = 0; place < wanted.size(); ++place) {
      const size_t column = wanted[place];
      if (column >= info.schema.size()) {
        placeholders.push_back(place);
      } else if (const auto key = info.scan.partitions.Find(info.schema[column].name)) {
        partition_keys.emplace_back(place, *key);
      } else if (column == corrupt) {
        corrupt_place = place;
      } else {
        record_places.push_back(place);
        record_columns.push_back(corrupt && column > *corrupt ? column - 1 : column);
      }
    }
    if (corrupt_place && record_columns.empty()) {
      throw Error(
          "UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN",
          "A query cannot read `{}` alone: a record is judged by the columns that are read.",
          info.schema[*corrupt].name)
          .WithHint("Call cache() on the DataFrame first, which reads them all.");
    }
  }

  // DuckDB asks for a column that does not exist when it only counts rows.
  std::vector<size_t> placeholders;
  std::vector<std::pair<size_t, size_t>> partition_keys;
  std::optional<size_t> corrupt_place;
  std::vector<size_t> record_places;
  std::vector<size_t> record_columns;
};

// What the threads of one scan share.
class Run {
 public:
  Run(duckdb::ClientContext& client, const BindData& data,
      const duckdb::vector<duckdb::column_t>& wanted)
      : scan_(data.info.scan),
        projection_(data.info, wanted),
        record_schema_(scan_.schema),
        input_(scan_.input),
        queue_(input_),
        flaws_(scan_.mode, projection_.corrupt_place.has_value()) {
    if (scan_.corrupt_column) {
      record_schema_.erase(record_schema_.begin() + static_cast<ptrdiff_t>(*scan_.corrupt_column));
    }
    input_.files.clear();
    for (size_t file = 0; file < scan_.input.files.size(); ++file) {
      if (MayMatch(client, data.conditions, data.info.schema, scan_.partitions, file)) {
        input_.files.push_back(scan_.input.files[file]);
        file_numbers_.push_back(file);
      }
    }
    bytes_ = input_.stored_bytes();
  }

  const TextScan& scan() const { return scan_; }
  const Projection& projection() const { return projection_; }
  const text::Input& input() const { return input_; }
  uint64_t bytes() const { return bytes_; }
  uint64_t bytes_read() const { return queue_.stored_bytes_read(); }

  std::unique_ptr<RecordReader> NewReader() {
    return scan_.new_reader(record_schema_, projection_.record_columns, flaws_);
  }

  duckdb::Value PartitionValue(const text::Chunk& chunk, size_t key) const {
    return ToDuckValue(scan_.partitions.values[file_numbers_[chunk.file]][key],
                       scan_.partitions.schema[key].type);
  }

  // Replaces a thread's chunk, all of whose rows have been read if `is_finished`, with the next.
  bool Advance(text::Chunk& chunk, bool is_finished) {
    const std::scoped_lock lock(mutex_);
    if (is_finished) {
      unfinished_.erase(chunk.index);
    }
    const bool has_next = queue_.Next(chunk);
    if (has_next) {
      unfinished_.insert(chunk.index);
    }
    return has_next;
  }

  std::set<uint64_t> UnfinishedBefore(uint64_t index) {
    const std::scoped_lock lock(mutex_);
    return {unfinished_.begin(), unfinished_.lower_bound(index)};
  }

 private:
  const TextScan& scan_;
  Projection projection_;
  plan::Schema record_schema_;
  // Without the files that a condition rules out.
  text::Input input_;
  std::vector<size_t> file_numbers_;
  uint64_t bytes_ = 0;
  text::ChunkQueue queue_;
  Flaws flaws_;

  std::mutex mutex_;
  std::set<uint64_t> unfinished_;
};

struct SharedState : duckdb::GlobalTableFunctionState {
  // A small input is read by one thread, which keeps its order in any sink.
  idx_t MaxThreads() const override { return 1 + run->bytes() / run->input().chunk_bytes; }

  std::shared_ptr<Run> run;
};

class ThreadState : public duckdb::LocalTableFunctionState {
 public:
  explicit ThreadState(std::shared_ptr<Run> run)
      : run_(std::move(run)), reader_(run_->NewReader()) {}

  void Read(duckdb::DataChunk& output) {
    try {
      while (output.size() == 0) {
        if (const size_t rows = has_chunk_ ? ReadRecords(output) : 0; rows > 0) {
          Complete(output, rows);
          continue;
        }
        has_chunk_ = run_->Advance(chunk_, has_chunk_);
        if (!has_chunk_) {
          return;
        }
        reader_->Start(chunk_);
      }
    } catch (const Error&) {
      ThrowIfEarlierChunkFails(output);
      throw;
    }
  }

  uint64_t chunk_index() const { return chunk_.index; }

 private:
  size_t ReadRecords(duckdb::DataChunk& output) {
    output.Reset();
    batch_.malformed.clear();
    batch_.columns.clear();
    for (const size_t place : run_->projection().record_places) {
      batch_.columns.push_back(&output.data[place]);
    }
    return reader_->Read(batch_);
  }

  void Complete(duckdb::DataChunk& output, size_t rows) const {
    const Projection& projection = run_->projection();
    for (const size_t place : projection.placeholders) {
      output.data[place].Reference(duckdb::Value(output.data[place].GetType()));
    }
    for (const auto& [place, key] : projection.partition_keys) {
      output.data[place].Reference(run_->PartitionValue(chunk_, key));
    }
    if (projection.corrupt_place) {
      duckdb::Vector& records = output.data[*projection.corrupt_place];
      duckdb::FlatVector::Validity(records).SetAllInvalid(rows);
      for (const RecordBatch::Malformed& malformed : batch_.malformed) {
        duckdb::FlatVector::Validity(records).SetValid(malformed.row);
        ReferToText(records, malformed.row, malformed.record);
      }
    }
    output.SetCardinality(rows);
    if (run_->scan().mode == ParseMode::kDropMalformed && !batch_.malformed.empty()) {
      DropMalformed(output);
    }
  }

  void DropMalformed(duckdb::DataChunk& output) const {
    duckdb::SelectionVector kept(output.size());
    size_t count = 0;
    auto malformed = batch_.malformed.begin();
    for (size_t row = 0; row < output.size(); ++row) {
      if (malformed != batch_.malformed.end() && malformed->row == row) {
        ++malformed;
      } else {
        kept.set_index(count++, row);
      }
    }
    output.Slice(kept, count);
  }

  // Other threads are still in those chunks. Reading them again is simpler than waiting for them.
  void ThrowIfEarlierChunkFails(duckdb::DataChunk& output) {
    std::set<uint64_t> earlier = run_->UnfinishedBefore(chunk_.index);
    text::ChunkQueue queue(run_->input());
    for (text::Chunk chunk; !earlier.empty() && queue.Next(chunk);) {
      if (earlier.erase(chunk.index) > 0) {
        reader_->Start(chunk);
        while (ReadRecords(output) > 0) {
        }
      }
    }
  }

  std::shared_ptr<Run> run_;
  std::unique_ptr<RecordReader> reader_;
  text::Chunk chunk_;
  bool has_chunk_ = false;
  RecordBatch batch_;
};

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& /*client*/,
                                              duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<duckdb::LogicalType>& types,
                                              duckdb::vector<std::string>& names) {
  const auto& info = input.info->Cast<ScanInfo>();
  for (const plan::Field& field : info.schema) {
    types.push_back(ToDuckType(field.type));
    names.push_back(StructFieldName(names.size()));
  }
  // DuckDB wants a column, even if no query can name it.
  if (types.empty()) {
    types.emplace_back(duckdb::LogicalTypeId::BOOLEAN);
    names.push_back(StructFieldName(0));
  }
  return duckdb::make_uniq<BindData>(info);
}

class TextSource final : public Source, public plan::FileNaming {
 public:
  explicit TextSource(TextScan scan)
      : scan_(std::move(scan)), schema_(scan_.partitions.AddColumnsTo(scan_.schema)) {}

  const TextScan& scan() const { return scan_; }
  const plan::Schema& schema() const override { return schema_; }

  std::string Describe() const override {
    const std::vector<text::File>& files = scan_.input.files;
    return files.size() == 1 ? Format("{} {}", scan_.format_name, files[0].name)
                             : Format("{}, {} files", scan_.format_name, files.size());
  }

  std::vector<std::string> InputFiles() const override {
    std::vector<std::string> files;
    std::ranges::transform(scan_.input.files, std::back_inserter(files), FileUri,
                           &text::File::location);
    return files;
  }

  // The name is one more partition column.
  plan::SourcePtr WithFileName(const plan::SourcePtr& self) const override {
    if (scan_.partitions.Find(kFileNameColumn)) {
      return self;
    }
    TextScan named = scan_;
    Partitions& partitions = named.partitions;
    partitions.schema.push_back({std::string(kFileNameColumn), plan::TypeKind::kString, false});
    partitions.values.resize(named.input.files.size());
    for (size_t file = 0; file < partitions.values.size(); ++file) {
      partitions.values[file].push_back({FileUri(named.input.files[file].location)});
    }
    return MakeTextSource(std::move(named));
  }

  duckdb::TableFunction MakeFunction(const Context& /*context*/) const override {
    duckdb::TableFunction function("text_scan", {}, Scan, Bind, StartScan, StartThread);
    function.function_info = duckdb::make_shared_ptr<ScanInfo>(scan_, schema_);
    function.projection_pushdown = true;
    function.pushdown_complex_filter = NoteConditions;
    function.get_partition_data = BatchOf;
    function.table_scan_progress = PercentRead;
    function.cardinality = EstimateRows;
    function.get_virtual_columns = VirtualColumns;
    return function;
  }

 private:
  using Client = duckdb::ClientContext;

  static void NoteConditions(Client& /*client*/, duckdb::LogicalGet& get,
                             duckdb::FunctionData* data,
                             duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& filters) {
    data->Cast<BindData>().conditions.append_range(CopyConditions(get, filters));
  }

  static duckdb::unique_ptr<duckdb::GlobalTableFunctionState> StartScan(
      Client& client, duckdb::TableFunctionInitInput& input) {
    auto state = duckdb::make_uniq<SharedState>();
    state->run = std::make_shared<Run>(client, input.bind_data->Cast<BindData>(), input.column_ids);
    return state;
  }

  static duckdb::unique_ptr<duckdb::LocalTableFunctionState> StartThread(
      duckdb::ExecutionContext& /*context*/, duckdb::TableFunctionInitInput& /*input*/,
      duckdb::GlobalTableFunctionState* shared) {
    return duckdb::make_uniq<ThreadState>(shared->Cast<SharedState>().run);
  }

  static void Scan(Client& client, duckdb::TableFunctionInput& input, duckdb::DataChunk& output) {
    input.local_state->Cast<ThreadState>().Read(output);
    CountRowsRead(client, output.size());
  }

  static duckdb::OperatorPartitionData BatchOf(Client& /*client*/,
                                               duckdb::TableFunctionGetPartitionInput& input) {
    return duckdb::OperatorPartitionData(input.local_state->Cast<ThreadState>().chunk_index());
  }

  static double PercentRead(Client& /*client*/, const duckdb::FunctionData* /*data*/,
                            const duckdb::GlobalTableFunctionState* shared) {
    const Run& run = *shared->Cast<SharedState>().run;
    return 100.0 * static_cast<double>(run.bytes_read()) / static_cast<double>(1 + run.bytes());
  }

  static duckdb::unique_ptr<duckdb::NodeStatistics> EstimateRows(Client& /*client*/,
                                                                 const duckdb::FunctionData* data) {
    constexpr size_t kUsualFieldBytes = 12;
    const TextScan& scan = data->Cast<BindData>().info.scan;
    return duckdb::make_uniq<duckdb::NodeStatistics>(
        1 + scan.input.stored_bytes() / (1 + kUsualFieldBytes * scan.schema.size()));
  }

  TextScan scan_;
  plan::Schema schema_;
};

}  // namespace

plan::SourcePtr MakeTextSource(TextScan scan) {
  return std::make_shared<TextSource>(std::move(scan));
}

const TextScan* FindTextScan(const plan::Source& source) {
  const auto* text = dynamic_cast<const TextSource*>(&source);
  return text != nullptr ? &text->scan() : nullptr;
}

void ReferToText(duckdb::Vector& vector, size_t row, std::string_view text) {
  duckdb::FlatVector::GetData<duckdb::string_t>(vector)[row] = {text.empty() ? "" : text.data(),
                                                                static_cast<uint32_t>(text.size())};
}

}  // namespace calve::exec
