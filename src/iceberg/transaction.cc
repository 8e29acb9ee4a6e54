#include "iceberg/transaction.h"

#include <algorithm>
#include <utility>

#include "common/error.h"
#include "common/interruption.h"
#include "common/log.h"
#include "common/uuid.h"
#include "common/variant.h"
#include "iceberg/cleanup.h"
#include "iceberg/deletion.h"
#include "iceberg/metadata_file.h"
#include "iceberg/pending_snapshot.h"
#include "iceberg/retry.h"

namespace calve::iceberg {
namespace {

using MetadataUpdate = std::function<void(TableMetadata&)>;

bool SameDefinition(const TableMetadata& left, const TableMetadata& right) {
  return left.schema() == right.schema() && left.spec() == right.spec() &&
         left.sort_order() == right.sort_order();
}

// Whether files written for `old` can be read as rows of `current`. A replaced table reuses ids.
bool StillReadable(const std::vector<Field>& old, const std::vector<Field>& current) {
  return std::ranges::all_of(current, [&](const Field& field) {
    const auto written = std::ranges::find(old, field.id, &Field::id);
    if (written == old.end() || (field.required && !written->required)) {
      return !field.required;
    }
    return field.type.is_primitive() ? CanPromote(written->type, field.type)
                                     : field.type.kind == written->type.kind &&
                                           StillReadable(written->type.fields, field.type.fields);
  });
}

bool HasFilesOfOtherSpecs(const Table& table, int32_t spec_id) {
  const TableMetadata& metadata = table.metadata();
  return metadata.specs.size() > 1 &&
         std::ranges::any_of(
             ReadManifestList(*table.storage(), metadata, metadata.current_snapshot()),
             [&](const ManifestFile& manifest) {
               return manifest.spec_id != spec_id && !manifest.holds_deletes &&
                      manifest.live_files() != 0;
             });
}

SnapshotChange Replacement(std::string operation, Replaced replaced, std::vector<DataFile> files,
                           SnapshotOptions options) {
  ConflictRules rules = RulesForOverwrite(replaced, options.isolation);
  return {.operation = std::move(operation),
          .added = std::move(files),
          .replaced = std::move(replaced),
          .rules = std::move(rules),
          .options = std::move(options)};
}

// Java's names, on which readers of changes rely.
std::string OperationOf(const RowChange& change) {
  const auto data_files = std::ranges::count(change.added, FileContent::kData, &DataFile::content);
  if (change.kind == RowChange::Kind::kCopyOnWrite) {
    return data_files == 0 && !change.removed.empty() ? "delete" : "overwrite";
  }
  const bool deletes = data_files < std::ssize(change.added) || !change.removed.empty();
  if (deletes == (data_files > 0)) {
    return "overwrite";
  }
  return deletes ? "delete" : "append";
}

// Adds the base to the metadata log, and returns the files that are to be deleted after the commit.
std::vector<MetadataLogEntry> LogPreviousVersion(const TableMetadata& base, TableMetadata& next) {
  auto& log = next.metadata_log;
  log.push_back({base.last_updated_ms, base.metadata_file});
  const int64_t kept = std::max<int64_t>(
      1, IntProperty(next.properties, "write.metadata.previous-versions-max", 100));
  const auto first_kept = log.end() - std::min(kept, std::ssize(log));
  std::vector<MetadataLogEntry> dropped;
  if (BoolProperty(next.properties, "write.metadata.delete-after-commit.enabled", false)) {
    dropped.assign(log.begin(), first_kept);
  }
  log.erase(log.begin(), first_kept);
  return dropped;
}

}  // namespace

class Transaction::State {
 public:
  explicit State(Table table) : start(std::move(table)), staged(start) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (!may_have_committed_) {
      std::ranges::for_each(snapshots_, &PendingSnapshot::DeleteAll);
    }
  }

  void Update(MetadataUpdate update) {
    auto next = std::make_shared<TableMetadata>(staged.metadata());
    update(*next);
    staged = staged.WithMetadata(std::move(next));
    updates_.push_back(std::move(update));
  }

  void AddSnapshot(SnapshotChange change) { snapshots_.emplace_back(staged, std::move(change)); }

  bool has_updates() const { return !updates_.empty(); }
  const std::vector<PendingSnapshot>& snapshots() const { return snapshots_; }

  CommitOutcome Commit() {
    Check(!std::exchange(finished_, true), "a transaction commits once");
    Retry retry = Retry::ForCommit(staged.metadata().properties);
    TableMetadataPtr base = creates ? nullptr : LoadBase();
    while (true) {
      if (std::optional<CommitOutcome> outcome = AttemptUnlessOvertaken(base)) {
        return *std::move(outcome);
      }
      if (!retry.Wait()) {
        CheckInterruption();
        return Conflict{Format("{}, in each of {} attempts", overtaken_, retry.attempts())};
      }
      const TableMetadataPtr previous = std::exchange(base, LoadBase());
      if (base->metadata_file != previous->metadata_file) {
        retry.NoteOvertaken();
      }
    }
  }

  const Table start;
  Table staged;
  bool creates = false;

 private:
  TableMetadataPtr LoadBase() const {
    TableMetadataPtr base = start.operations().Load();
    if (base == nullptr) {
      throw Error("TABLE_OR_VIEW_NOT_FOUND", "The table {} was dropped or renamed meanwhile.",
                  start.name());
    }
    return base;
  }

  // Nothing if another attempt may succeed.
  std::optional<CommitOutcome> AttemptUnlessOvertaken(const TableMetadataPtr& base) {
    TableMetadata next;
    try {
      next = creates ? staged.metadata() : Updated(*base);
      if (auto conflict = FindConflict(next)) {
        return Conflict{*std::move(conflict)};
      }
      if (base != nullptr && snapshots_.empty() &&
          MetadataFileContents(*base) == MetadataFileContents(next)) {
        return Committed{base};
      }
      if (auto conflict = ApplySnapshots(next)) {
        return Conflict{*std::move(conflict)};
      }
    } catch (const Error& error) {
      if (creates || error.error_class() != "PATH_NOT_FOUND" ||
          !HasExpiredSince(*base, *LoadBase())) {
        throw;
      }
      overtaken_ = "another writer expired a snapshot while it was being read";
      return std::nullopt;
    }
    CommitOutcome outcome = Attempt(base.get(), std::move(next));
    if (auto* conflict = std::get_if<Conflict>(&outcome); conflict != nullptr && !creates) {
      overtaken_ = std::move(conflict->reason);
      return std::nullopt;
    }
    return outcome;
  }

  TableMetadata Updated(TableMetadata table) const {
    for (const MetadataUpdate& update : updates_) {
      update(table);
    }
    return table;
  }

  std::optional<std::string> FindConflict(const TableMetadata& next) const {
    const std::string& uuid = start.metadata().table_uuid;
    if (!uuid.empty() && uuid != next.table_uuid) {
      return "it was dropped, and another table created under its name";
    }
    // New files carry the field ids and the spec id of the staged version.
    const TableMetadata& written_for = staged.metadata();
    const bool redefines = !SameDefinition(start.metadata(), written_for);
    if (!snapshots_.empty() &&
        (redefines ? !SameDefinition(written_for, next)
                   : !StillReadable(written_for.schema().fields, next.schema().fields))) {
      return "another writer changed its definition after the new files were written";
    }
    for (const PendingSnapshot& snapshot : snapshots_) {
      if (auto conflict = snapshot.FindConflict(next)) {
        return conflict;
      }
    }
    return std::nullopt;
  }

  std::optional<std::string> ApplySnapshots(TableMetadata& next) {
    next.last_updated_ms = std::max(next.last_updated_ms, NowMillis());
    for (PendingSnapshot& snapshot : snapshots_) {
      if (auto conflict = snapshot.ApplyTo(next)) {
        return conflict;
      }
    }
    return std::nullopt;
  }

  CommitOutcome Attempt(const TableMetadata* base, TableMetadata next) {
    if (next.table_uuid.empty()) {
      next.table_uuid = FormatUuid(RandomUuid());
    }
    const auto dropped =
        base != nullptr ? LogPreviousVersion(*base, next) : std::vector<MetadataLogEntry>();

    // Only an Error promises that nothing was committed. Running out of memory, say, does not.
    may_have_committed_ = true;
    CommitOutcome outcome;
    try {
      outcome = start.operations().Commit(base, std::move(next));
    } catch (const Error&) {
      may_have_committed_ = false;
      throw;
    }
    may_have_committed_ = !std::holds_alternative<Conflict>(outcome);
    if (const auto* committed = std::get_if<Committed>(&outcome)) {
      std::ranges::for_each(snapshots_, &PendingSnapshot::DeleteUnused);
      for (const MetadataLogEntry& entry : dropped) {
        // A server that writes the metadata itself may keep a longer log.
        if (!std::ranges::contains(committed->metadata->metadata_log, entry.metadata_file,
                                   &MetadataLogEntry::metadata_file)) {
          DeleteQuietly(*start.storage(), entry.metadata_file);
        }
      }
    }
    return outcome;
  }

  std::vector<MetadataUpdate> updates_;
  std::vector<PendingSnapshot> snapshots_;
  // Why the last attempt failed.
  std::string overtaken_;
  bool finished_ = false;
  bool may_have_committed_ = false;
};

Transaction::Transaction(Table table) : state_(std::make_unique<State>(std::move(table))) {}

Transaction Transaction::Create(Table staged) {
  Transaction transaction(std::move(staged));
  transaction.state_->creates = true;
  return transaction;
}

Transaction Transaction::Replace(Table table, TableDefinition definition) {
  Transaction transaction(std::move(table));
  transaction.Update([definition = std::move(definition)](TableMetadata& metadata) {
    ReplaceDefinition(metadata, definition);
  });
  return transaction;
}

Transaction::Transaction(Transaction&&) noexcept = default;
Transaction& Transaction::operator=(Transaction&&) noexcept = default;
Transaction::~Transaction() = default;

const Table& Transaction::table() const { return state_->staged; }

bool Transaction::creates() const { return state_->creates; }

bool Transaction::changes_anything() const {
  return creates() || state_->has_updates() ||
         std::ranges::any_of(state_->snapshots(), &PendingSnapshot::changes_files);
}

std::vector<SnapshotId> Transaction::snapshot_ids() const {
  std::vector<SnapshotId> ids;
  std::ranges::transform(state_->snapshots(), std::back_inserter(ids), &PendingSnapshot::id);
  return ids;
}

int64_t Transaction::added_rows() const {
  int64_t rows = 0;
  for (const PendingSnapshot& snapshot : state_->snapshots()) {
    for (const DataFile& file : snapshot.added()) {
      rows += file.content == FileContent::kData ? file.record_count : 0;
    }
  }
  return rows;
}

void Transaction::Update(std::function<void(TableMetadata&)> update) {
  state_->Update(std::move(update));
}

void Transaction::Append(std::vector<DataFile> files, SnapshotOptions options) {
  state_->AddSnapshot(
      {.operation = "append", .added = std::move(files), .options = std::move(options)});
}

void Transaction::Overwrite(Filter filter, std::vector<DataFile> files, SnapshotOptions options) {
  const char* operation = filter.op == FilterOp::kFalse ? "append"
                          : files.empty()               ? "delete"
                                                        : "overwrite";
  state_->AddSnapshot(
      Replacement(operation, {std::move(filter)}, std::move(files), std::move(options)));
}

void Transaction::ReplacePartitions(std::vector<DataFile> files, SnapshotOptions options) {
  if (files.empty()) {
    return;
  }
  Replaced replaced;
  for (const DataFile& file : files) {
    replaced.partitions.emplace(file.spec_id, file.partition);
  }
  if (table().metadata().SpecById(files.front().spec_id).is_unpartitioned()) {
    replaced.filter = Filter::True();
  } else if (HasFilesOfOtherSpecs(table(), files.front().spec_id)) {
    Warn(
        Format("{} has files from an earlier partitioning. As in Spark, overwriting partitions "
               "leaves their rows in place.",
               table().name()));
  }
  options.summary["replace-partitions"] = "true";
  state_->AddSnapshot(
      Replacement("overwrite", std::move(replaced), std::move(files), std::move(options)));
}

void Transaction::ChangeRows(RowChange change, SnapshotOptions options) {
  SnapshotChange snapshot{.operation = OperationOf(change),
                          .rules = RulesFor(change, options.isolation)};
  snapshot.added = std::move(change.added);
  snapshot.removed = std::move(change.removed);
  // Two deletes may both absorb a position delete file: each new one then has all its rows.
  snapshot.removed_may_be_gone = change.kind == RowChange::Kind::kDeltaOfDelete;
  snapshot.options = std::move(options);
  state_->AddSnapshot(std::move(snapshot));
}

void Transaction::RewriteFiles(FileRewrite rewrite, SnapshotOptions options) {
  SnapshotChange snapshot{.operation = "replace", .rules = RulesFor(rewrite)};
  snapshot.added = std::move(rewrite.added);
  snapshot.removed = std::move(rewrite.removed);
  snapshot.options = std::move(options);
  state_->AddSnapshot(std::move(snapshot));
}

void Transaction::RewriteManifests(ManifestRewrite rewrite, SnapshotOptions options) {
  state_->AddSnapshot(
      {.operation = "replace", .manifests = std::move(rewrite), .options = std::move(options)});
}

CommitOutcome Transaction::TryCommit() { return state_->Commit(); }

Table Transaction::Commit() {
  const std::string name = table().name();
  return Match(
      TryCommit(), [&](const Committed& done) { return table().WithMetadata(done.metadata); },
      [&](const Conflict& conflict) -> Table {
        if (state_->creates) {
          throw Error("TABLE_OR_VIEW_ALREADY_EXISTS",
                      "Cannot create the table {}: another writer created it meanwhile.", name);
        }
        throw Error("COMMIT_CONFLICT", "Cannot commit to {}: {}.", name, conflict.reason)
            .WithHint("Nothing was committed, so the statement can be run again.");
      },
      [&](const Unknown& unknown) -> Table {
        throw Error("COMMIT_STATE_UNKNOWN", "The commit to {} may or may not have taken effect. {}",
                    name, unknown.reason)
            .WithHint(
                "Look at the table's snapshots before you run it again, or rows may be doubled.");
      });
}

}  // namespace calve::iceberg
