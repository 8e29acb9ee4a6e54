#pragma once

#include <memory>
#include <optional>
#include <string>

#include "catalog/rest/client.h"
#include "catalog/rest/table_storage.h"
#include "iceberg/table.h"

namespace calve::catalog::rest {

// The reply to a load, a create, a registration or a commit.
struct LoadedTable {
  iceberg::TableMetadataPtr metadata;
  Access access;
};

LoadedTable ReadLoadedTable(const Client& client, Json reply, std::string_view action);
// Nothing if it does not exist.
std::optional<LoadedTable> FetchTable(const Client& client, const TableName& table);
// The call that creates an empty table, or with `is_staged` only prepares one.
Call CreateCall(const TableName& table, const iceberg::TableMetadata& first, bool is_staged);

// Commits by sending updates and requirements. The server writes the metadata file.
//
// A commit is sent again only when the server has said that it did not apply it. After a reply that
// leaves doubt, and also after a conflict, which a gateway's repeat may have caused, it looks for
// the commit in the table.
class RestOperations final : public iceberg::TableOperations {
 public:
  struct Context {
    std::shared_ptr<const Client> client;
    TableName table;
    // For reading earlier metadata files. May be null.
    std::shared_ptr<storage::Storage> storage;
    // The table's own token, if the server gave one.
    std::string token;
    // False if the server has refused to stage it, so that it can be created only empty.
    bool is_staged = true;
  };

  explicit RestOperations(Context context) : context_(std::move(context)) {}

  iceberg::TableMetadataPtr Load() override;
  iceberg::CommitOutcome Commit(const iceberg::TableMetadata* base,
                                iceberg::TableMetadata next) override;

 private:
  iceberg::CommitOutcome Settle(const Reply& reply, const iceberg::TableMetadata* base,
                                const iceberg::TableMetadata& next);
  // Nothing if the server cannot be read, and null if the table does not exist.
  std::optional<iceberg::TableMetadataPtr> LookAgain(const Properties& table_properties);
  bool HasLanded(const iceberg::TableMetadata& current, const Reply& reply,
                 const iceberg::TableMetadata* base, const iceberg::TableMetadata& next) const;
  Error Refusal(const Reply& reply, bool creates) const;
  void WarnOfLostReferences(const iceberg::TableMetadata& base, const iceberg::TableMetadata& next,
                            const iceberg::TableMetadata& committed) const;

  Context context_;
};

}  // namespace calve::catalog::rest
