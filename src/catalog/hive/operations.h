#pragma once

#include <memory>
#include <string>

#include "catalog/hive/client.h"
#include "catalog/metastore_operations.h"
#include "common/properties.h"
#include "iceberg/table.h"

namespace calve::catalog::hive {

// A table as the metastore names it.
struct EntryName {
  std::string database;
  std::string table;

  std::string ToString() const { return database + "." + table; }
};

// Whether those who change a table with these properties take its lock.
bool UsesLock(const Properties& table_properties, const Settings& settings);

// Commits by changing the entry's `metadata_location`, under the table's lock or on condition of
// the old value.
std::shared_ptr<iceberg::TableOperations> MakeOperations(std::shared_ptr<storage::Storage> storage,
                                                         std::shared_ptr<Client> client,
                                                         EntryName name);

// As Catalog::Register.
bool RegisterEntry(std::shared_ptr<Client> client, const EntryName& name,
                   const iceberg::TableMetadata& metadata);

}  // namespace calve::catalog::hive
