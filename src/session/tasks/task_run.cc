#include "session/tasks/task_run.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "common/log.h"
#include "common/uuid.h"
#include "common/variant.h"
#include "exec/csv/csv_source.h"
#include "exec/database/database_source.h"
#include "exec/sink/iceberg_sink.h"
#include "exec/sink/parquet_sink.h"
#include "exec/sink/row_marks.h"
#include "iceberg/cleanup.h"
#include "plan/file_naming.h"
#include "session/sorting.h"
#include "session/tasks/shipping.h"

namespace calve::session {
namespace {

namespace bound = plan::bound;

constexpr auto kPassingErrors =
    std::to_array<std::string_view>({"IO_ERROR", "FAILED_JDBC.CONNECTION", "OPERATION_CANCELED"});

std::shared_ptr<SliceStorage> StorageOfTask(const Task& task) {
  storage::BucketSettings buckets = task.share.buckets;
  if (const auto* pieces = std::get_if<PiecesOutput>(&task.output)) {
    buckets.insert_range(pieces->buckets);
  }
  return std::make_shared<SliceStorage>(storage::StorageOfBuckets(buckets), task.share.slice);
}

plan::SourcePtr OpenTableShare(const TableShare& share) {
  auto left_out = std::make_shared<std::vector<iceberg::PositionSet>>();
  for (const std::string& bytes : share.left_out) {
    left_out->push_back(iceberg::PositionSet::Deserialize(bytes).value());
  }
  return exec::MakeIcebergTaskSource(
      OpenShippedTable(share.table), std::make_shared<std::vector<iceberg::ScanTask>>(share.files),
      share.schema, share.metadata, left_out->empty() ? nullptr : left_out);
}

std::string OnlyFileOf(const exec::FolderLayout& layout) {
  return storage::JoinLocation(layout.folder, layout.FileName(0));
}

std::unique_ptr<exec::Sink> MakeParquetPieces(const exec::FolderLayout& layout,
                                              const FileEncoding& encoding) {
  if (const auto* options = std::get_if<Properties>(&encoding)) {
    return exec::MakeParquetSink(OnlyFileOf(layout), *options);
  }
  const auto codec = std::get<formats::parquet::Codec>(encoding);
  return layout.partition_names.empty() ? exec::MakeParquetSink(OnlyFileOf(layout), codec)
                                        : exec::MakeParquetFolderSink(layout, codec);
}

}  // namespace

TaskRun::TaskRun(Task task)
    : task_(std::move(task)),
      storage_(StorageOfTask(task_)),
      engine_({task_.process.threads, task_.process.memory_limit, storage_}) {}

const TaskResult& TaskRun::Run() {
  try {
    CheckInput();
    const ResultSet rows = BuildQuery();
    std::visit([&](const auto& output) { Write(rows, output); }, task_.output);
    storage_->CheckUnchanged();
    NoteCounts();
  } catch (const Error& error) {
    Discard();
    if (std::ranges::contains(kPassingErrors, error.error_class())) {
      throw;
    }
    result_ = {.failure = error};
  }
  return result_;
}

void TaskRun::Discard() {
  if (const auto* output = std::get_if<TableOutput>(&task_.output)) {
    const std::vector<std::string> paths(
        std::from_range, std::views::transform(result_.data_files, &iceberg::DataFile::path));
    iceberg::DeleteQuietly(*OpenShippedTable(output->table).storage(), paths);
  }
  try {
    if (!result_.pieces_folder.empty()) {
      storage_->DeleteFolder(result_.pieces_folder);
    }
  } catch (const Error& error) {
    Warn(error.message());
  }
}

void TaskRun::CheckInput() {
  storage_->CheckUnchanged();
  for (const storage::FileInfo& listed : task_.share.local_files) {
    const std::optional<storage::FileInfo> found = storage_->Stat(listed.location);
    if (!found || found->size != listed.size) {
      throw FileDiffers(listed.location);
    }
  }
}

bound::RelationPtr TaskRun::OpenShare() {
  if (const auto* range = std::get_if<bound::Range>(&task_.share.rows)) {
    return bound::Make({*range});
  }
  source_ = Match(
      task_.share.rows, [](bound::Range&) { return plan::SourcePtr(); },
      [](TableShare& share) { return OpenTableShare(share); },
      [](sources::database::Table& table) -> plan::SourcePtr {
        return std::make_shared<exec::DatabaseSource>(table);
      },
      [&](auto& files) { return Open(files); });
  if (task_.share.names_files) {
    source_ = dynamic_cast<const plan::FileNaming&>(*source_).WithFileName(source_);
  }
  return bound::Make({bound::Scan{source_, task_.pipeline.inputs}});
}

plan::SourcePtr TaskRun::Open(CsvShare& share) {
  if (share.spec.on_rejected) {
    share.spec.on_rejected = KeepRejects();
  }
  return std::make_shared<exec::CsvSource>(share.spec, share.names);
}

plan::SourcePtr TaskRun::Open(TextShare& share) {
  if (auto* json = std::get_if<exec::ExactJsonText>(&share.recipe.format);
      json != nullptr && json->on_rejected) {
    json->on_rejected = KeepRejects();
  }
  exec::TextScan scan{
      .input = {.storage = storage_, .files = share.files, .encoding = share.encoding},
      .partitions = share.partitions,
      .schema = share.schema,
      .mode = share.mode,
      .corrupt_column = share.corrupt_column};
  exec::SetRecipe(scan, share.recipe);
  return exec::MakeTextSource(std::move(scan));
}

plan::SourcePtr TaskRun::Open(ParquetShare& share) {
  return exec::MakeListedParquetSource(share.schema,
                                       {storage_, share.files, share.partitions, share.time_rules});
}

formats::RejectHandler TaskRun::KeepRejects() {
  return [this](const formats::RejectedRows& rows) {
    const std::scoped_lock lock(rejects_mutex_);
    result_.rejected.push_back(rows);
  };
}

ResultSet TaskRun::BuildQuery() {
  bound::RelationPtr rows = OpenShare();
  for (const auto& step : task_.pipeline.steps) {
    rows = Match(
        step,
        [&](const ComputeStep& it) { return bound::Make({bound::Compute{rows, it.columns}}); },
        [&](const FilterStep& it) { return bound::Make({bound::Filter{rows, it.condition}}); },
        [&](const UnnestStep& it) {
          return bound::Make({bound::Unnest{rows, it.array, it.outer, it.element}});
        });
  }
  return {{{rows, task_.pipeline.outputs}, task_.pipeline.schema}, task_.settings};
}

void TaskRun::Write(const ResultSet& rows, const MarksOutput& /*output*/) {
  exec::RowMarks marks(std::get<TableShare>(task_.share.rows).files.size());
  engine_.Run(rows.query, rows.settings, *exec::MakeMarkingSink(marks, {}));
  for (const iceberg::PositionSet& changed : marks.changed) {
    result_.marks.push_back(changed.Serialize());
  }
  result_.rows_deleted = marks.deleted;
  result_.rows_updated = marks.updated;
}

void TaskRun::Write(const ResultSet& rows, const TableOutput& output) {
  const iceberg::Table table = OpenShippedTable(output.table);
  const std::unique_ptr<exec::IcebergSink> sink = exec::MakeIcebergSink(table);
  engine_.Run(SortRows(rows, table.metadata(), output.order).query, rows.settings, *sink);
  result_.data_files = sink->TakeFiles();
}

void TaskRun::Write(const ResultSet& rows, const PiecesOutput& output) {
  exec::FolderLayout layout = output.layout;
  layout.folder = storage::JoinLocation(layout.folder, FormatUuid(RandomUuid()));
  result_.pieces_folder = layout.folder;
  if (const auto* format = std::get_if<exec::TextFormat>(&output.encoding)) {
    WriteText(rows, layout, *format);
  } else {
    engine_.Run(rows.query, rows.settings, *MakeParquetPieces(layout, output.encoding));
  }
  result_.pieces = storage_->ListFiles(layout.folder);
}

void TaskRun::WriteText(const ResultSet& rows, const exec::FolderLayout& layout,
                        const exec::TextFormat& format) {
  const auto file = layout.partition_names.empty() ? storage_->Create(OnlyFileOf(layout)) : nullptr;
  const std::unique_ptr<exec::TextSink> sink =
      file ? exec::MakeTextSink(format, [&](std::string_view bytes) { file->Write(bytes); })
           : exec::MakeTextFolderSink(layout, format);
  engine_.Run(rows.query, rows.settings, *sink);
  if (file) {
    file->Close();
  }
  result_.empty_rows_written = sink->empty_row_count();
}

void TaskRun::NoteCounts() {
  result_.rows = exec::LastRowCounts(engine_.MakeContext(task_.settings));
  result_.lines = storage_->lines();
  if (const auto* csv = dynamic_cast<const exec::CsvSource*>(source_.get())) {
    result_.empty_rows_read = csv->empty_rows();
  }
  if (const auto* database = dynamic_cast<const exec::DatabaseSource*>(source_.get())) {
    result_.database_bytes = database->bytes_read();
  }
}

}  // namespace calve::session
