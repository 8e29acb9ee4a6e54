#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "catalog/rest/client.h"
#include "catalog/rest/operations.h"
#include "catalog/rest/table_storage.h"

namespace calve::catalog::rest {

// Gives each table the storage for its files. It keeps those of recent tables, and so their
// connections. Safe to use from many threads.
class TableAccess {
 public:
  // `of_catalog` is what the catalog's own keys lead to.
  TableAccess(std::shared_ptr<const Client> client, std::shared_ptr<storage::Storage> of_catalog);

  std::shared_ptr<storage::Storage> StorageOf(const TableName& table, const LoadedTable& loaded);

 private:
  std::shared_ptr<const Client> client_;
  std::shared_ptr<storage::Storage> of_catalog_;
  // For the tables about which the server says nothing.
  std::shared_ptr<storage::Storage> common_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<TableStorage>> recent_;
};

// For a table that has no place until it exists. Each call throws `refusal`.
std::shared_ptr<storage::Storage> MakeRefusingStorage(Error refusal);

}  // namespace calve::catalog::rest
