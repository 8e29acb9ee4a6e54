#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "common/error.h"
#include "iceberg/table.h"
#include "storage/storage.h"

namespace calve::catalog {

struct Swapped {};
// A disk failed during the swap. A look cannot settle that: what it shows may not outlast a power
// cut.
struct Unsynced {
  std::string reason;
};
using SwapOutcome = std::variant<Swapped, iceberg::Conflict, iceberg::Unknown, Unsynced>;

// COMMIT_STATE_UNKNOWN. `change` is such as "The drop of db.t".
Error ChangeInDoubt(std::string_view change, std::string_view reason);

// For a pointer without a history to search: false after a conflict, and ChangeInDoubt if there is
// no telling. `is_swapped` looks at the pointer, and may throw.
bool HasSwapped(const SwapOutcome& outcome, const std::function<bool()>& is_swapped,
                std::string_view change);

// A catalog's entry for one table: the location of its current metadata file.
class MetadataPointer {
 public:
  virtual ~MetadataPointer() = default;

  // Nothing if the table does not exist.
  virtual std::optional<std::string> Read() = 0;
  // Points it at `next.metadata_file` if it still points at `expected`. It throws only when it is
  // certain that nothing changed.
  virtual SwapOutcome Swap(const std::optional<std::string>& expected,
                           const iceberg::TableMetadata& next) = 0;
};

// Points a new entry at a metadata file that exists already. False if the name is taken.
bool RegisterThrough(MetadataPointer& pointer, std::string_view name,
                     const iceberg::TableMetadata& metadata);

// Commits by writing a metadata file under a fresh name and swapping the pointer.
//
// A request that got no answer may have been applied, and one that conflicted may have been a
// client's repeat of one that was. So after either it looks for its own file in the table's
// history.
class MetastoreOperations : public iceberg::TableOperations {
 public:
  MetastoreOperations(std::shared_ptr<storage::Storage> storage,
                      std::shared_ptr<MetadataPointer> pointer)
      : storage_(std::move(storage)), pointer_(std::move(pointer)) {}

  iceberg::TableMetadataPtr Load() override;
  iceberg::CommitOutcome Commit(const iceberg::TableMetadata* base,
                                iceberg::TableMetadata next) override;

 private:
  enum class Status { kCommitted, kNotFound, kCannotTell };

  Status CheckStatus(const iceberg::TableMetadata* base, const iceberg::TableMetadata& attempted);

  std::shared_ptr<storage::Storage> storage_;
  std::shared_ptr<MetadataPointer> pointer_;
  // A metadata file never changes, so the one that was read last need not be read again.
  std::atomic<iceberg::TableMetadataPtr> last_read_;
};

}  // namespace calve::catalog
