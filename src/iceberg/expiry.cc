#include "iceberg/expiry.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <vector>

#include "common/error.h"
#include "iceberg/deletion.h"
#include "iceberg/manifest.h"
#include "iceberg/needed_files.h"
#include "iceberg/other_tables.h"
#include "iceberg/retry.h"
#include "iceberg/statistics_files.h"
#include "iceberg/transaction.h"

namespace calve::iceberg {
namespace {

void RemoveExpiredRefs(TableMetadata& table, int64_t now_ms) {
  const int64_t default_age = IntProperty(table.properties, "history.expire.max-ref-age-ms",
                                          std::numeric_limits<int64_t>::max());
  std::erase_if(table.refs, [&](const auto& named) {
    const auto& [name, ref] = named;
    return name != kMainBranch && now_ms - table.SnapshotById(ref.snapshot_id)->timestamp_ms >
                                      ref.max_ref_age_ms.value_or(default_age);
  });
}

std::set<SnapshotId> SnapshotsToRetain(const TableMetadata& table, const Expiry& expiry,
                                       int64_t now_ms) {
  const Properties& properties = table.properties;
  const int64_t default_cutoff =
      expiry.older_than_ms.value_or(now_ms - MaxSnapshotAgeMs(properties));
  const int64_t default_count = expiry.retain_last.value_or(
      IntProperty(properties, "history.expire.min-snapshots-to-keep", 1));
  std::set<SnapshotId> retained;
  std::set<SnapshotId> in_branches;
  for (const auto& [name, ref] : table.refs) {
    retained.insert(ref.snapshot_id);
    if (ref.is_tag) {
      continue;
    }
    const int64_t cutoff =
        ref.max_snapshot_age_ms ? now_ms - *ref.max_snapshot_age_ms : default_cutoff;
    int64_t wanted = ref.min_snapshots_to_keep ? *ref.min_snapshots_to_keep : default_count;
    bool keeps = true;
    for (const Snapshot* ancestor : table.Ancestors(table.SnapshotById(ref.snapshot_id))) {
      in_branches.insert(ancestor->snapshot_id);
      keeps = keeps && (wanted-- > 0 || ancestor->timestamp_ms >= cutoff);
      if (keeps) {
        retained.insert(ancestor->snapshot_id);
      }
    }
  }
  // Such as those that are staged, or were rolled back.
  for (const Snapshot& snapshot : table.snapshots) {
    if (!in_branches.contains(snapshot.snapshot_id) && snapshot.timestamp_ms >= default_cutoff) {
      retained.insert(snapshot.snapshot_id);
    }
  }
  return retained;
}

// A gap in the log would make time travel find a snapshot that was not the current one then.
void TrimSnapshotLog(TableMetadata& table, const std::set<SnapshotId>& retained) {
  auto& log = table.snapshot_log;
  const auto last_gone = std::ranges::find_if(
      log | std::views::reverse,
      [&](const SnapshotLogEntry& entry) { return !retained.contains(entry.snapshot_id); });
  log.erase(log.begin(), last_gone.base());
}

void RemoveUnusedDefinitions(storage::Storage& storage, TableMetadata& table) {
  std::set<int32_t> specs = {table.default_spec_id};
  std::set<int32_t> schemas = {table.current_schema_id};
  for (const Snapshot& snapshot : table.snapshots) {
    schemas.insert(snapshot.schema_id.value_or(table.current_schema_id));
    if (specs.size() < table.specs.size()) {
      for (const ManifestFile& manifest : ReadManifestList(storage, table, &snapshot)) {
        specs.insert(manifest.spec_id);
      }
    }
  }
  std::erase_if(table.specs,
                [&](const PartitionSpec& spec) { return !specs.contains(spec.spec_id); });
  // A dropped column still gives its type to old partition values and to equality deletes.
  std::set<FieldId> columns;
  for (const PartitionSpec& spec : table.specs) {
    columns.insert_range(spec.fields | std::views::transform(&PartitionField::source_id));
  }
  if (std::ranges::any_of(table.snapshots, [](const Snapshot& snapshot) {
        return snapshot.SummaryCount("total-equality-deletes") != 0;
      })) {
    columns.insert_range(std::views::iota(1, table.last_column_id + 1));
  }
  for (const FieldId column : columns) {
    const auto has_column = [&](const Schema& schema) {
      return schema.FindField(column) != nullptr;
    };
    const auto newest = std::ranges::find_last_if(table.schemas, has_column);
    if (!newest.empty()) {
      schemas.insert(newest.front().schema_id);
    }
  }
  std::erase_if(table.schemas,
                [&](const Schema& schema) { return !schemas.contains(schema.schema_id); });
}

TableFiles DeleteExpiredFiles(const TableMetadata& before, const Table& committed) {
  storage::Storage& storage = *committed.storage();
  TableFiles files;
  std::set<SnapshotId> retained;
  retained.insert_range(committed.metadata().snapshots |
                        std::views::transform(&Snapshot::snapshot_id));
  std::vector<Snapshot> expired = before.snapshots;
  std::erase_if(expired,
                [&](const Snapshot& snapshot) { return retained.contains(snapshot.snapshot_id); });
  if (expired.empty()) {
    return files;
  }
  AddSnapshotFiles(storage, before, expired, IfMissing::kSkip, files);
  const Table newest = Reload(committed);
  const NeededFiles needed = FindNeededFiles(newest);
  std::erase_if(files, [&](const auto& file) {
    return needed.Contains(file.first) || needed.FindPrefixOfSamePath(file.first);
  });
  SpareOtherTables(newest, files);
  DeleteTableFiles(storage, files);
  return files;
}

}  // namespace

int64_t MaxSnapshotAgeMs(const Properties& table_properties) {
  constexpr int64_t kFiveDaysMs = int64_t{5} * 24 * 60 * 60 * 1000;
  return std::max<int64_t>(
      0, IntProperty(table_properties, "history.expire.max-snapshot-age-ms", kFiveDaysMs));
}

void RemoveExpiredSnapshots(TableMetadata& table, const Expiry& expiry, int64_t now_ms) {
  RemoveExpiredRefs(table, now_ms);
  for (const auto& [name, ref] : table.refs) {
    if (expiry.snapshot_ids.contains(ref.snapshot_id)) {
      throw Error("INVALID_REFERENCE", "Cannot expire snapshot {}: the {} {} refers to it.",
                  ref.snapshot_id, ref.is_tag ? "tag" : "branch", name);
    }
  }
  std::set<SnapshotId> retained = SnapshotsToRetain(table, expiry, now_ms);
  std::erase_if(retained, [&](SnapshotId id) { return expiry.snapshot_ids.contains(id); });
  const size_t removed = std::erase_if(table.snapshots, [&](const Snapshot& snapshot) {
    return !retained.contains(snapshot.snapshot_id);
  });
  if (removed > 0) {
    TrimSnapshotLog(table, retained);
    RemoveStaleStatistics(table);
  }
}

TableFiles ExpireSnapshots(const Table& table, const Expiry& expiry) {
  storage::Storage& storage = *table.storage();
  const int64_t now_ms = NowMillis();
  Transaction transaction(table);
  // Of the version that the commit replaces, which is the last that this sees.
  TableMetadata before;
  transaction.Update([&](TableMetadata& metadata) {
    CheckMayDeleteFiles(table.name(), metadata, "expire the snapshots of");
    before = metadata;
    RemoveExpiredSnapshots(metadata, expiry, now_ms);
    if (expiry.cleans_metadata) {
      RemoveUnusedDefinitions(storage, metadata);
    }
  });
  const Table committed = transaction.Commit();
  try {
    return DeleteExpiredFiles(before, committed);
  } catch (const Error& error) {
    // A class of its own, since any other says that nothing was committed.
    throw Error("EXPIRED_FILES_REMAIN", "The snapshots were expired, but their files stay. {}",
                error.message())
        .WithHint(error.hint().empty() ? "remove_orphan_files deletes them." : error.hint());
  }
}

}  // namespace calve::iceberg
