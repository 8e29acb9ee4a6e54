#include "iceberg/scan.h"

#include <utility>

#include "common/error.h"
#include "common/parallel.h"
#include "iceberg/file_evaluator.h"
#include "iceberg/manifest.h"
#include "iceberg/manifest_read_ahead.h"
#include "iceberg/manifest_search.h"
#include "iceberg/parallel_scan.h"

namespace calve::iceberg {
namespace {

void FindDeletes(const Table& table, std::vector<ManifestFile> manifests,
                 const FileEvaluator& evaluator, std::vector<ScanTask>& tasks) {
  // The filter rules out only whole partitions here, and so all the files that these apply to.
  std::erase_if(manifests, [&](const ManifestFile& manifest) {
    return tasks.empty() || !manifest.holds_deletes || !evaluator.MightMatch(manifest);
  });
  storage::ReadAhead storage = ReadingAhead(*table.storage(), manifests);
  const DeleteIndex index = DeleteIndex::Read(storage, table.metadata(), manifests);
  for (ScanTask& task : tasks) {
    task.deletes = index.FindFor(task.file);
  }
}

}  // namespace

ScanPlan PlanScan(const Table& table, const Snapshot* snapshot, const Schema& schema,
                  const Filter& filter) {
  return PlanScanOnThreads(table, snapshot, schema, filter, 1);
}

ScanPlan PlanScanOnThreads(const Table& table, const Snapshot* snapshot, const Schema& schema,
                           const Filter& filter, size_t threads) {
  const TableMetadata& metadata = table.metadata();
  CheckNotEncrypted(table);
  const FileEvaluator evaluator(metadata, schema, filter);
  const auto manifests = ReadManifestList(*table.storage(), metadata, snapshot);

  ScanPlan plan;
  std::vector<ManifestFile> wanted;
  for (const ManifestFile& manifest : manifests) {
    if (manifest.holds_deletes) {
      continue;
    }
    ++plan.counts.manifests;
    if (manifest.live_files() == 0 || !evaluator.MightMatch(manifest)) {
      ++plan.counts.manifests_pruned;
      plan.counts.files += manifest.live_files().value_or(0);
    } else {
      wanted.push_back(manifest);
    }
  }
  storage::ReadAhead storage = ReadingAhead(*table.storage(), wanted);
  const FileTest test{FieldsTestedBy(filter),
                      [&](const DataFile& file) { return evaluator.MightMatch(file); }};
  std::vector<FoundFiles> by_manifest(wanted.size());
  ParallelFor(wanted.size(), threads, [&](size_t index) {
    by_manifest[index] = SearchManifest(storage, metadata, wanted[index], test);
  });
  for (FoundFiles& found : by_manifest) {
    plan.counts.files += found.live_files;
    for (DataFile& file : std::exchange(found.passing, {})) {
      plan.record_count += file.record_count;
      plan.tasks.push_back({.file = std::move(file)});
    }
  }
  plan.counts.files_pruned = plan.counts.files - std::ssize(plan.tasks);
  FindDeletes(table, manifests, evaluator, plan.tasks);
  return plan;
}

void CheckReadable(const Table& table, const DataFile& file) {
  const std::string_view kind = file.content == FileContent::kData ? "data" : "delete";
  if (file.format != (file.is_deletion_vector() ? "PUFFIN" : "PARQUET")) {
    throw Unsupported(
        Format("{} {} files, such as {} in {}", file.format, kind, file.path, table.name()));
  }
  if (file.key_metadata) {
    throw Unsupported(
        Format("encrypted {} files, such as {} in {}", kind, file.path, table.name()));
  }
}

void CheckReadable(const Table& table, const ScanTask& task) {
  CheckReadable(table, task.file);
  for (const DeleteFilePtr& deletes : task.deletes) {
    CheckReadable(table, *deletes);
  }
}

}  // namespace calve::iceberg
