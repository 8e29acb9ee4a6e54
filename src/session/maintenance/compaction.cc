#include "session/maintenance/compaction.h"

#include <algorithm>
#include <set>
#include <utility>

#include "exec/scan/iceberg_tasks.h"
#include "exec/sink/iceberg_sink.h"
#include "exec/sink/row_lineage.h"
#include "iceberg/deletion.h"
#include "session/maintenance/live_files.h"
#include "session/procedures/procedure.h"
#include "session/sorting.h"
#include "session/tasks/table_tasks.h"

namespace calve::session {
namespace {

using iceberg::ScanTask;

// A query costs more than a small partition's rows do, so several such share one. The sink spills
// most of their rows before it encodes them, which a larger group is spared.
constexpr int64_t kSmallGroupBytes = 4 << 20;
constexpr int64_t kBatchBytes = 128 << 20;

class Compactor {
 public:
  Compactor(Session& session, const iceberg::Table& table, const Compaction& compaction,
            const iceberg::Snapshot& snapshot, std::vector<ScanTask> tasks)
      : session_(session),
        table_(table),
        order_(compaction.order),
        options_(compaction.options),
        snapshot_(snapshot),
        tasks_(std::move(tasks)) {}

  // Refuses what it could not read or write, before it writes anything.
  void CheckSupported(const std::vector<FileGroup>& groups) const {
    if (!groups.empty()) {
      exec::MakeIcebergSink(Target(options_.target_file_size));
    }
    for (const FileGroup& group : groups) {
      for (const size_t file : group.files) {
        CheckReadable(table_, tasks_[file]);
      }
    }
  }

  void Rewrite(std::span<const FileGroup> groups, iceberg::FileRewrite& rewrite) const {
    const std::vector<Batch> batches = BatchesOf(groups);
    if (session_.cluster() != nullptr) {
      NoteAdded(WriteOnCluster(batches), rewrite);
    }
    for (const Batch& batch : batches) {
      if (session_.cluster() == nullptr) {
        NoteAdded(Write(batch), rewrite);
      }
      NoteRemoved(*FilesOf(batch), rewrite);
    }
  }

 private:
  // Groups that one query rewrites.
  using Batch = std::vector<const FileGroup*>;

  std::vector<Batch> BatchesOf(std::span<const FileGroup> groups) const {
    std::vector<Batch> batches;
    Batch batch;
    std::set<PartitionKey> partitions;
    int64_t batch_size = 0;
    for (const FileGroup& group : groups) {
      if (!MayShareQuery(group)) {
        batches.push_back({&group});
        continue;
      }
      if (batch_size >= kBatchBytes || partitions.contains(group.partition)) {
        batches.push_back(std::exchange(batch, {}));
        partitions.clear();
        batch_size = 0;
      }
      batch.push_back(&group);
      partitions.insert(group.partition);
      batch_size += group.size;
    }
    if (!batch.empty()) {
      batches.push_back(std::move(batch));
    }
    return batches;
  }

  // Whether it gives one small file, in the partition that it is in.
  bool MayShareQuery(const FileGroup& group) const {
    return group.size < kSmallGroupBytes && ExpectedFileCount(group.size, options_) == 1 &&
           std::ranges::all_of(
               group.files,
               [&](size_t file) { return tasks_[file].file.spec_id == options_.output_spec_id; });
  }

  iceberg::Table Target(int64_t file_limit) const {
    auto metadata = std::make_shared<iceberg::TableMetadata>(table_.metadata());
    metadata->default_spec_id = options_.output_spec_id;
    metadata->properties["write.target-file-size-bytes"] = std::to_string(file_limit);
    return exec::WithLineageColumns(table_.WithMetadata(std::move(metadata)));
  }

  ResultSet Read(exec::ScanTasks tasks) const {
    std::vector<exec::MetadataColumn> lineage;
    if (exec::HasRowLineage(table_)) {
      lineage = {exec::MetadataColumn::kRowId, exec::MetadataColumn::kLastUpdated};
    }
    return session_.Analyze({plan::Scan{exec::MakeIcebergTaskSource(
        table_, std::move(tasks), table_.metadata().schema(), std::move(lineage))}});
  }

  exec::ScanTasks FilesOf(const Batch& batch) const {
    const auto tasks = std::make_shared<std::vector<ScanTask>>();
    for (const FileGroup* group : batch) {
      for (const size_t file : group->files) {
        tasks->push_back(tasks_[file]);
      }
    }
    return tasks;
  }

  std::vector<iceberg::DataFile> Write(const Batch& batch) const {
    const auto sink = exec::MakeIcebergSink(Target(NewFileLimit(batch.front()->size, options_)));
    session_.Run(SortRows(Read(FilesOf(batch)), table_.metadata(), order_), *sink);
    return sink->TakeFiles();
  }

  // A task for each new file, unless all of a group's rows must be sorted together.
  std::vector<iceberg::DataFile> WriteOnCluster(const std::vector<Batch>& batches) const {
    std::vector<RewriteTask> tasks;
    for (const Batch& batch : batches) {
      const int64_t size = batch.front()->size;
      const int64_t count = order_.fields.empty() ? ExpectedFileCount(size, options_) : 1;
      for (exec::ScanTasks& files : ShareOutFiles(*FilesOf(batch), count)) {
        tasks.push_back({Read(std::move(files)), NewFileLimit(size, options_)});
      }
    }
    return RewriteAsTasks(session_, tasks, Target(options_.target_file_size), order_);
  }

  void NoteAdded(std::vector<iceberg::DataFile> written, iceberg::FileRewrite& rewrite) const {
    NoteSortOrder(written, order_);
    for (iceberg::DataFile& file : written) {
      if (options_.use_starting_sequence_number) {
        file.data_sequence_number = snapshot_.sequence_number;
      }
      rewrite.added.push_back(std::move(file));
    }
  }

  static void NoteRemoved(const std::vector<ScanTask>& tasks, iceberg::FileRewrite& rewrite) {
    for (const ScanTask& task : tasks) {
      rewrite.removed.push_back(task.file);
      for (const iceberg::DeleteFilePtr& deletes : task.deletes) {
        if (deletes->is_deletion_vector()) {
          rewrite.removed.push_back(*deletes);
        }
      }
    }
  }

  Session& session_;
  const iceberg::Table& table_;
  const iceberg::SortOrder& order_;
  const RewriteOptions& options_;
  const iceberg::Snapshot& snapshot_;
  std::vector<ScanTask> tasks_;
};

// Returns how many there were.
int64_t RemoveDanglingDeletes(const iceberg::Table& table, const std::string& branch) {
  std::vector<iceberg::DataFile> dangling =
      LiveFiles::Read(table, table.metadata().SnapshotByRef(branch)).Dangling();
  const int64_t count = std::ssize(dangling);
  if (count > 0) {
    iceberg::Transaction transaction(table);
    transaction.RewriteFiles({.removed = std::move(dangling)}, {.branch = branch});
    transaction.Commit();
  }
  return count;
}

}  // namespace

RewriteTotals Compact(Session& session, const iceberg::Table& table, const Compaction& compaction) {
  const iceberg::TableMetadata& metadata = table.metadata();
  const std::string& branch = compaction.branch;
  const iceberg::Snapshot* snapshot = metadata.SnapshotByRef(branch);
  if (snapshot == nullptr && branch == iceberg::kMainBranch) {
    return {};
  }
  if (snapshot == nullptr || metadata.refs.at(branch).is_tag) {
    throw BadArgument("{} has no branch {}.", table.name(), branch);
  }
  const RewriteOptions& options = compaction.options;
  std::vector<ScanTask> tasks =
      PlanScan(table, snapshot, metadata.schema(), compaction.filter).tasks;
  const auto groups = PlanFileGroups(DataCandidates(metadata, tasks, options), options);
  const Compactor compactor(session, table, compaction, *snapshot, std::move(tasks));
  compactor.CheckSupported(groups);
  RewriteTotals totals = RewriteAndCommit(table, groups, options, {.branch = branch},
                                          std::bind_front(&Compactor::Rewrite, &compactor));
  if (options.remove_dangling_deletes) {
    totals.removed_deletes.files += RemoveDanglingDeletes(iceberg::Reload(table), branch);
  }
  return totals;
}

}  // namespace calve::session
