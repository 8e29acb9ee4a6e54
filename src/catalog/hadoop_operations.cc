#include "catalog/hadoop_operations.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "catalog/metastore_operations.h"
#include "common/error.h"
#include "common/interruption.h"
#include "common/log.h"
#include "common/strings.h"
#include "iceberg/metadata_file.h"
#include "storage/at_once.h"
#include "storage/location.h"

namespace calve::catalog {
namespace {

using iceberg::TableMetadata;

constexpr std::string_view kSuffixes[] = {".metadata.json", ".gz.metadata.json",
                                          ".metadata.json.gz"};

// 0 for any other name.
int64_t VersionOfFile(std::string_view location) {
  const std::string_view name = storage::FileName(location);
  int32_t version = 0;
  if (!name.starts_with('v') || name.starts_with("v0")) {
    return 0;
  }
  const auto digits = std::from_chars(name.begin() + 1, name.end(), version);
  return std::ranges::contains(kSuffixes, std::string_view(digits.ptr, name.end())) ? version : 0;
}

}  // namespace

HadoopOperations::HadoopOperations(std::shared_ptr<storage::Storage> storage,
                                   const std::string& table_folder)
    : storage_(std::move(storage)),
      folder_(storage::JoinLocation(table_folder, "metadata")),
      hint_(storage::JoinLocation(folder_, "version-hint.text")) {}

std::optional<std::string> HadoopOperations::FindVersion(int64_t version) const {
  std::array<std::optional<storage::FileInfo>, std::size(kSuffixes)> files;
  storage::ForEachAtOnce(folder_, files.size(), [&](size_t i) {
    files[i] = storage_->Stat(Format("{}/v{}{}", folder_, version, kSuffixes[i]));
  });
  for (std::optional<storage::FileInfo>& file : files) {
    if (file) {
      return std::move(file->location);
    }
  }
  return std::nullopt;
}

// The hint only saves a listing. It may be stale, damaged or missing.
int64_t HadoopOperations::CurrentVersion() const {
  int64_t version = 0;
  try {
    const std::string hint(Trim(storage_->ReadAll(hint_)));
    std::from_chars(hint.data(), hint.data() + hint.size(), version);
  } catch (const Error&) {
    version = 0;
  }
  if (version <= 0 || !FindVersion(version)) {
    version = 0;
    for (const storage::FileInfo& file : storage_->List(folder_)) {
      version = std::max(version, VersionOfFile(file.location));
    }
  }
  while (FindVersion(version + 1)) {
    ++version;
  }
  return version;
}

iceberg::TableMetadataPtr HadoopOperations::Load() {
  while (const int64_t version = CurrentVersion()) {
    try {
      if (const auto location = FindVersion(version)) {
        return reader_.Read(*storage_, *location);
      }
    } catch (const Error&) {
      // Later commits may have deleted the file meanwhile.
      if (CurrentVersion() == version) {
        throw;
      }
    }
  }
  return nullptr;
}

// The next name alone does not tell: old versions can be deleted, and tables created again.
bool HadoopOperations::IsCurrent(const TableMetadata* base, int64_t version) {
  if (CurrentVersion() != version) {
    return false;
  }
  const auto current = base != nullptr ? Load() : nullptr;
  return base == nullptr || (current != nullptr && current->table_uuid == base->table_uuid);
}

iceberg::CommitOutcome HadoopOperations::Commit(const TableMetadata* base, TableMetadata next) {
  if (next.properties.contains("write.metadata.path") ||
      (base != nullptr && base->location != next.location)) {
    throw Error("INVALID_TABLE_DEFINITION",
                "A table in a Hadoop catalog cannot move, and neither can its metadata.");
  }
  const int64_t base_version = base != nullptr ? VersionOfFile(base->metadata_file) : 0;
  // By the base's codec, so that all who race for a version race for the same name.
  next.metadata_file =
      Format("{}/v{}{}", folder_, base_version + 1,
             iceberg::MetadataFileSuffix(base != nullptr ? base->properties : Properties()));
  const std::string contents = iceberg::MetadataFileContents(next);
  iceberg::Conflict conflict{"another writer committed first"};
  if (!IsCurrent(base, base_version)) {
    return conflict;
  }

  CheckInterruption();
  try {
    // A store's client may repeat a request that had worked, and then find its own file.
    if (!storage_->PutIfAbsent(next.metadata_file, contents) &&
        storage_->ReadAll(next.metadata_file) != contents) {
      return conflict;
    }
  } catch (const Error& error) {
    if (!HasContents(next.metadata_file, contents)) {
      return iceberg::Unknown{error.message()};
    }
    // On a disk, a name that can be read is not yet one that outlasts a power cut.
    if (!storage::IsS3(folder_)) {
      WriteHint(base_version + 1);
      return iceberg::Unknown{"The new version is there, but was not synced. " + error.message()};
    }
  }
  try {
    if (base != nullptr && !FindVersion(base_version)) {
      return iceberg::Unknown{"Other writers deleted old versions while it was being made."};
    }
  } catch (const Error& error) {
    // The number may have been free only because its first file was deleted.
    if (BoolProperty(base->properties, "write.metadata.delete-after-commit.enabled", false)) {
      return iceberg::Unknown{error.message()};
    }
  }
  WriteHint(base_version + 1);
  return iceberg::Committed{std::make_shared<const TableMetadata>(std::move(next))};
}

// Were the newest to go first, a failure would leave the table at an older version.
void HadoopOperations::DeleteVersions() const {
  const std::optional<std::string> current = FindVersion(CurrentVersion());
  std::vector<std::string> earlier;
  for (storage::FileInfo& file : storage_->List(folder_)) {
    if (VersionOfFile(file.location) != 0 &&
        VersionOfFile(file.location) != VersionOfFile(current.value_or(""))) {
      earlier.push_back(std::move(file.location));
    }
  }
  // A stale hint could lead to an old version whose successor is gone.
  storage_->Delete(hint_);
  storage_->DeleteFiles(earlier);
  if (!current) {
    return;
  }
  try {
    storage_->Delete(*current);
  } catch (const Error& error) {
    const auto is_gone = [&] { return !storage_->Stat(*current); };
    HasSwapped(iceberg::Unknown{error.message()}, is_gone, "The drop");
  }
}

bool HadoopOperations::HasContents(const std::string& location, const std::string& contents) const {
  try {
    return storage_->ReadAll(location) == contents;
  } catch (const Error&) {
    return false;
  }
}

// PyIceberg trusts the hint, so a writer that was overtaken must not leave its older number there.
void HadoopOperations::WriteHint(int64_t version) const {
  try {
    do {
      storage_->Replace(hint_, std::to_string(version));
    } while (FindVersion(++version));
  } catch (const Error& error) {
    Warn("The new version is there, but the version hint is stale. " + error.message());
  }
}

}  // namespace calve::catalog
