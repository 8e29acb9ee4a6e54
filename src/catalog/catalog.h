#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/error.h"
#include "common/properties.h"
#include "iceberg/table.h"
#include "iceberg/table_definition.h"
#include "iceberg/transaction.h"
#include "storage/storage.h"

namespace calve::catalog {

// Its levels. Names are case-sensitive, as in Java Iceberg, unless the catalog folds them.
using Namespace = std::vector<std::string>;

struct TableName {
  Namespace space;
  std::string name;

  bool operator==(const TableName&) const = default;
};

class PlainTables;
class Views;

// Errors have Spark's classes: SCHEMA_NOT_FOUND, SCHEMA_ALREADY_EXISTS, SCHEMA_NOT_EMPTY,
// TABLE_OR_VIEW_NOT_FOUND and TABLE_OR_VIEW_ALREADY_EXISTS. A catalog connects on first use, and
// reading one creates nothing. Tables and transactions may outlive it.
class Catalog {
 public:
  virtual ~Catalog() = default;

  const std::string& name() const { return name_; }
  // Whether it stores every name in lower case.
  virtual bool folds_case() const { return false; }
  // Whether a namespace must be created before its tables.
  virtual bool needs_namespaces() const { return false; }
  // Null where it has none. Each shares one space of names with the tables, and lives as long as
  // the catalog.
  virtual Views* views() { return nullptr; }
  virtual PlainTables* plain_tables() { return nullptr; }

  // The direct children of `parent`, in full and sorted. The empty namespace is the root.
  virtual std::vector<Namespace> ListNamespaces(const Namespace& parent) = 0;
  // Its properties, or nothing if it does not exist.
  virtual std::optional<Properties> FindNamespace(const Namespace& space) = 0;
  virtual void CreateNamespace(const Namespace& space, const Properties& properties) = 0;
  virtual void AlterNamespace(const Namespace& space, const Properties& set,
                              const std::vector<std::string>& unset) = 0;
  // It must exist and be empty.
  virtual void DropNamespace(const Namespace& space) = 0;

  // Sorted.
  virtual std::vector<std::string> ListTables(const Namespace& space) = 0;
  virtual void RenameTable(const TableName& from, const TableName& to) = 0;
  // False if it does not exist. With `purge`, its files are deleted too.
  virtual bool DropTable(const TableName& table, bool purge) = 0;

  // These read the newest version each time.
  virtual std::optional<iceberg::Table> FindTable(const TableName& table);
  iceberg::Table LoadTable(const TableName& table);

  // Nothing is visible, or written, until the transaction commits, with any data added to it. The
  // namespace need not exist, unless the catalog needs_namespaces.
  iceberg::Transaction StageCreate(const TableName& table, iceberg::TableDefinition definition);
  iceberg::Transaction StageReplace(const TableName& table, iceberg::TableDefinition definition,
                                    bool or_create);

  // Adds a table that has this metadata file already, and returns it. The name must be free.
  virtual iceberg::Table RegisterTable(const TableName& table, const std::string& metadata_file);

 protected:
  // `options` are the keys under `spark.sql.catalog.NAME.`.
  Catalog(std::string name, Properties options, std::shared_ptr<storage::Storage> storage);

  const Properties& options() const { return options_; }
  const std::shared_ptr<storage::Storage>& storage() const { return storage_; }

  virtual std::shared_ptr<iceberg::TableOperations> Operations(const TableName& table) = 0;
  // Where a table goes, given the location that its definition asks for, which may be empty.
  virtual std::string TableLocation(const TableName& table, const std::string& requested) = 0;
  // False if the name is taken.
  virtual bool Register(const TableName& table, const iceberg::TableMetadata& metadata) = 0;
  // Why FindTable found nothing.
  virtual Error MissingTable(const TableName& table);
  // The first version of a table that does not exist yet.
  virtual iceberg::Table StageTable(const TableName& table,
                                    const iceberg::TableDefinition& definition);

  std::string FullName(const TableName& table) const;

 private:
  void ApplyCatalogProperties(iceberg::TableDefinition& definition) const;

  std::string name_;
  Properties options_;
  std::shared_ptr<storage::Storage> storage_;
};

}  // namespace calve::catalog
