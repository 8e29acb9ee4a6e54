#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/metastore_operations.h"
#include "catalog/sql_catalog.h"
#include "catalog/sql_database.h"
#include "catalog/sql_schema.h"

namespace calve::catalog {

// How a row names a namespace.
std::string NamespaceKey(const Namespace& space);

// A JDBC catalog's rows, through a connection of its own. In each statement, `?1` is the catalog.
// Only the database compares names, since its collation may ignore case.
class SqlStore {
 public:
  enum class Access { kRead, kWrite };
  // What a row of `iceberg_tables` points at.
  enum class Kind { kTable, kView };
  using Row = SqlDatabase::Row;

  SqlStore(const SqlCatalogSettings& settings, Access access);

  std::vector<Row> Run(const std::string& statement, Row parameters);
  bool Changes(const std::string& statement, Row parameters);
  // For a statement that does not name the catalog.
  void Define(const std::string& statement) { database_->Run(statement); }
  // Closing the connection before Commit rolls back. Only SQLite keeps other writers out meanwhile.
  void Begin() { database_->Begin(); }
  void Commit() { database_->Commit(); }

  bool has_views() const { return schema_.has_views; }
  void AddViews() { UpgradeSchema(*database_); }
  // Calve adds the tables that hold them when it first needs them, and only to SQLite.
  bool HasPlainTables();

  // Sorted.
  std::vector<std::string> List(Kind kind, const Namespace& space);
  // The location of its metadata file.
  std::optional<std::string> Read(Kind kind, const TableName& name);
  // As MetadataPointer::Swap.
  SwapOutcome Swap(Kind kind, const TableName& name, const std::optional<std::string>& expected,
                   const std::string& next);
  // By a table of any format, or by a view.
  bool IsTaken(const TableName& name);
  // False if the new name is taken, or the old one is not.
  bool Rename(Kind kind, const TableName& from, const TableName& to);

  // A namespace exists if it, or one below it, has a property or a table.
  bool HasNamespace(const Namespace& space);
  // The next level of each namespace below `parent`, with repeats.
  std::vector<std::string> LevelsBelow(const Namespace& parent);
  Properties PropertiesOf(const Namespace& space);
  // False if another client has just added it.
  bool AddNamespace(const Namespace& space);
  void SetProperties(const Namespace& space, Properties properties);

 private:
  // Picks those of the namespace `?2`, and the one named `?3`.
  std::string WhereAll(Kind kind) const;
  std::string WhereOne(Kind kind) const { return WhereAll(kind) + " AND table_name = ?3"; }
  // Whether the column starts with `?2`.
  std::string HasPrefix(std::string_view column) const;
  // False also if the key is taken.
  bool ChangesKey(const std::string& statement, Row parameters);
  bool Insert(Kind kind, const TableName& name, const std::string& metadata_file);

  friend bool DropEntry(const SqlCatalogSettings& settings, Kind kind, const TableName& name);

  std::string catalog_;
  std::unique_ptr<SqlDatabase> database_;
  SqlSchema schema_;
};

// As ChangeOnce, for a transaction.
void ChangeStore(const SqlCatalogSettings& settings, std::string_view subject,
                 const std::function<void(SqlStore&)>& change,
                 const std::function<Effect(SqlStore&)>& look);

// Deletes the row of a table or a view. False if there is none.
bool DropEntry(const SqlCatalogSettings& settings, SqlStore::Kind kind, const TableName& name);

// Runs `rename`, which throws unless it has moved the row.
void RenameEntry(const SqlCatalogSettings& settings, SqlStore::Kind kind, const TableName& from,
                 const TableName& to, const std::function<void(SqlStore&)>& rename);

}  // namespace calve::catalog
