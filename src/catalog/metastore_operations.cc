#include "catalog/metastore_operations.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/error.h"
#include "common/interruption.h"
#include "common/uuid.h"
#include "iceberg/cleanup.h"
#include "iceberg/metadata_file.h"
#include "iceberg/retry.h"

namespace calve::catalog {
namespace {

using iceberg::TableMetadata;

int64_t NextVersion(const TableMetadata* base) {
  int32_t version = -1;
  if (base != nullptr) {
    const std::string_view name = storage::FileName(base->metadata_file);
    std::from_chars(name.begin(), name.end(), version);
  }
  return int64_t{version} + 1;
}

// The log is short, so a new snapshot is the better witness where there is one.
bool Includes(const TableMetadata& current, const TableMetadata& attempted,
              const iceberg::Snapshot* new_snapshot) {
  return current.metadata_file == attempted.metadata_file ||
         std::ranges::contains(current.metadata_log, attempted.metadata_file,
                               &iceberg::MetadataLogEntry::metadata_file) ||
         (new_snapshot != nullptr && current.SnapshotById(new_snapshot->snapshot_id) != nullptr);
}

}  // namespace

Error ChangeInDoubt(std::string_view change, std::string_view reason) {
  return {"COMMIT_STATE_UNKNOWN", "{} may or may not have taken effect. {}", change, reason};
}

bool HasSwapped(const SwapOutcome& outcome, const std::function<bool()>& is_swapped,
                std::string_view change) {
  if (const auto* unsynced = std::get_if<Unsynced>(&outcome)) {
    throw ChangeInDoubt(change, unsynced->reason);
  }
  try {
    if (std::holds_alternative<Swapped>(outcome) || is_swapped()) {
      return true;
    }
  } catch (const Error& error) {
    throw ChangeInDoubt(change, error.message());
  }
  if (const auto* unknown = std::get_if<iceberg::Unknown>(&outcome)) {
    throw ChangeInDoubt(change, unknown->reason);
  }
  return false;
}

bool RegisterThrough(MetadataPointer& pointer, std::string_view name,
                     const TableMetadata& metadata) {
  const auto is_swapped = [&] { return pointer.Read() == metadata.metadata_file; };
  return HasSwapped(pointer.Swap(std::nullopt, metadata), is_swapped,
                    Format("The registration of {}", name));
}

iceberg::TableMetadataPtr MetastoreOperations::Load() {
  auto location = pointer_->Read();
  while (location) {
    try {
      iceberg::TableMetadataPtr metadata = last_read_;
      if (metadata == nullptr || metadata->metadata_file != *location) {
        metadata = iceberg::ReadMetadataFile(*storage_, *location);
        last_read_ = metadata;
      }
      return metadata;
    } catch (const Error&) {
      // Later commits may have deleted the file since the pointer was read.
      auto newer = pointer_->Read();
      if (newer == location) {
        throw;
      }
      location = std::move(newer);
    }
  }
  return nullptr;
}

MetastoreOperations::Status MetastoreOperations::CheckStatus(const TableMetadata* base,
                                                             const TableMetadata& attempted) {
  const bool adds_snapshot =
      attempted.snapshots.size() > (base != nullptr ? base->snapshots.size() : 0);
  iceberg::Retry retry = iceberg::Retry::ForStatusCheck(attempted.properties);
  do {
    try {
      const auto current = Load();
      return current != nullptr && Includes(*current, attempted,
                                            adds_snapshot ? &attempted.snapshots.back() : nullptr)
                 ? Status::kCommitted
                 : Status::kNotFound;
    } catch (const Error&) {
      continue;
    }
  } while (retry.Wait());
  return Status::kCannotTell;
}

iceberg::CommitOutcome MetastoreOperations::Commit(const TableMetadata* base, TableMetadata next) {
  // An error in these limits must come now, while it is still certain that nothing was committed.
  iceberg::Retry::ForStatusCheck(next.properties);
  next.metadata_file =
      next.MetadataLocation(Format("{:05}-{}{}", NextVersion(base), FormatUuid(RandomUuid()),
                                   iceberg::MetadataFileSuffix(next.properties)));
  storage_->WriteAll(next.metadata_file, iceberg::MetadataFileContents(next));
  SwapOutcome outcome;
  try {
    CheckInterruption();
    outcome =
        pointer_->Swap(base != nullptr ? std::optional(base->metadata_file) : std::nullopt, next);
  } catch (const Error&) {
    iceberg::DeleteQuietly(*storage_, next.metadata_file);
    throw;
  }

  if (const auto* unsynced = std::get_if<Unsynced>(&outcome)) {
    return iceberg::Unknown{unsynced->reason};
  }
  const Status status =
      std::holds_alternative<Swapped>(outcome) ? Status::kCommitted : CheckStatus(base, next);
  if (status == Status::kCommitted) {
    return iceberg::Committed{std::make_shared<const TableMetadata>(std::move(next))};
  }
  if (const auto* unknown = std::get_if<iceberg::Unknown>(&outcome)) {
    return *unknown;
  }
  if (status == Status::kCannotTell) {
    return iceberg::Unknown{"The catalog reported a conflict, and then could not be read."};
  }
  iceberg::DeleteQuietly(*storage_, next.metadata_file);
  return std::get<iceberg::Conflict>(outcome);
}

}  // namespace calve::catalog
