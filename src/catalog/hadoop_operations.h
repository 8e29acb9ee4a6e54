#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "iceberg/metadata_reader.h"
#include "iceberg/table.h"
#include "storage/storage.h"

namespace calve::catalog {

// A table whose version N is the file `metadata/vN.metadata.json` in its folder. A commit creates
// the next such file if nobody else has, which Storage::PutIfAbsent makes atomic between processes.
class HadoopOperations : public iceberg::TableOperations {
 public:
  HadoopOperations(std::shared_ptr<storage::Storage> storage, const std::string& table_folder);

  iceberg::TableMetadataPtr Load() override;
  iceberg::CommitOutcome Commit(const iceberg::TableMetadata* base,
                                iceberg::TableMetadata next) override;

  bool Exists() const { return CurrentVersion() > 0; }
  // Drops the table. After an error it is still at its current version, or may be gone if that
  // error is COMMIT_STATE_UNKNOWN.
  void DeleteVersions() const;

 private:
  std::optional<std::string> FindVersion(int64_t version) const;
  // 0 if there is none.
  int64_t CurrentVersion() const;
  bool IsCurrent(const iceberg::TableMetadata* base, int64_t version);
  bool HasContents(const std::string& location, const std::string& contents) const;
  void WriteHint(int64_t version) const;

  std::shared_ptr<storage::Storage> storage_;
  std::string folder_;
  std::string hint_;
  iceberg::MetadataReader reader_;
};

}  // namespace calve::catalog
