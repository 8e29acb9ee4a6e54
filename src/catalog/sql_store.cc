#include "catalog/sql_store.h"

#include <filesystem>
#include <utility>

#include "common/strings.h"
#include "storage/local_storage.h"

namespace calve::catalog {
namespace {

constexpr const char* kCreateTables[] = {
    "CREATE TABLE IF NOT EXISTS iceberg_tables (catalog_name VARCHAR(255) NOT NULL, "
    "table_namespace VARCHAR(255) NOT NULL, table_name VARCHAR(255) NOT NULL, "
    "metadata_location VARCHAR(1000), previous_metadata_location VARCHAR(1000), "
    "iceberg_type VARCHAR(5), PRIMARY KEY (catalog_name, table_namespace, table_name))",
    "CREATE TABLE IF NOT EXISTS iceberg_namespace_properties (catalog_name VARCHAR(255) NOT NULL, "
    "namespace VARCHAR(255) NOT NULL, property_key VARCHAR(255), property_value VARCHAR(1000), "
    "PRIMARY KEY (catalog_name, namespace, property_key))",
};

constexpr std::string_view kHasPlainTable =
    "EXISTS (SELECT 1 FROM calve_plain_tables WHERE catalog_name = ?1 AND table_namespace = ?2 "
    "AND table_name = ?3)";

std::string PrepareStoreFile(const std::filesystem::path& path, SqlStore::Access access) {
  // If the look fails, so does opening the file, with the better message.
  std::error_code code;
  if (access == SqlStore::Access::kWrite) {
    storage::LocalStorage().CreateFolder(std::filesystem::absolute(path).parent_path().string());
  } else if (!std::filesystem::exists(path, code) && !code) {
    return ":memory:";
  }
  return path;
}

std::string_view KindLiteral(SqlStore::Kind kind) {
  return kind == SqlStore::Kind::kView ? "'VIEW'" : "'TABLE'";
}

}  // namespace

std::string NamespaceKey(const Namespace& space) { return Join(space, "."); }

SqlStore::SqlStore(const SqlCatalogSettings& settings, Access access)
    : catalog_(settings.stored_name), database_(PrepareStoreFile(settings.path, access)) {
  for (const char* statement : kCreateTables) {
    database_.Run(statement);
  }
  has_views_ =
      !database_
           .Run("SELECT 1 FROM pragma_table_info('iceberg_tables') WHERE name = 'iceberg_type'")
           .empty();
}

std::vector<Sqlite::Row> SqlStore::Run(const std::string& statement, Sqlite::Row parameters) {
  parameters.insert(parameters.begin(), catalog_);
  return database_.Run(statement, parameters);
}

bool SqlStore::Changes(const std::string& statement, Sqlite::Row parameters) {
  Run(statement, std::move(parameters));
  return database_.changes() > 0;
}

bool SqlStore::HasPlainTables() {
  return !database_.Run("SELECT 1 FROM sqlite_master WHERE name = 'calve_plain_tables'").empty();
}

std::string SqlStore::WhereAll(Kind kind) const {
  return Format(" WHERE catalog_name = ?1 AND table_namespace = ?2 AND {} = {}",
                has_views_ ? "coalesce(iceberg_type, 'TABLE')" : "'TABLE'", KindLiteral(kind));
}

std::vector<std::string> SqlStore::List(Kind kind, const Namespace& space) {
  std::vector<std::string> names;
  for (const auto& row :
       Run("SELECT table_name FROM iceberg_tables" + WhereAll(kind) + " ORDER BY 1",
           {NamespaceKey(space)})) {
    names.push_back(row[0]);
  }
  return names;
}

std::optional<std::string> SqlStore::Read(Kind kind, const TableName& name) {
  const auto rows = Run("SELECT metadata_location FROM iceberg_tables" + WhereOne(kind),
                        {NamespaceKey(name.space), name.name});
  return rows.empty() ? std::nullopt : std::optional(rows[0][0]);
}

SwapOutcome SqlStore::Swap(Kind kind, const TableName& name,
                           const std::optional<std::string>& expected, const std::string& next) {
  try {
    const bool swapped = expected ? Changes(
                                        "UPDATE iceberg_tables SET metadata_location = ?4, "
                                        "previous_metadata_location = ?5" +
                                            WhereOne(kind) + " AND metadata_location = ?5",
                                        {NamespaceKey(name.space), name.name, next, *expected})
                                  : Insert(kind, name, next);
    return swapped ? SwapOutcome(Swapped{}) : iceberg::Conflict{"another writer committed first"};
  } catch (const Error& error) {
    if (error.error_class() == kCatalogRefused || error.error_class() == "OPERATION_CANCELED") {
      throw;
    }
    if (error.error_class() == kCommitInDoubt) {
      return Unsynced{error.message()};
    }
    return iceberg::Unknown{error.message()};
  }
}

bool SqlStore::IsTaken(const TableName& name) {
  return Read(Kind::kTable, name) || Read(Kind::kView, name) ||
         (HasPlainTables() && Run(Format("SELECT {}", kHasPlainTable),
                                  {NamespaceKey(name.space), name.name})[0][0] == "1");
}

bool SqlStore::Insert(Kind kind, const TableName& name, const std::string& metadata_file) {
  return Changes(
      Format("INSERT OR IGNORE INTO iceberg_tables (catalog_name, table_namespace, table_name, "
             "metadata_location{}) SELECT ?1, ?2, ?3, ?4{} WHERE NOT {}",
             has_views_ ? ", iceberg_type" : "",
             has_views_ ? Format(", {}", KindLiteral(kind)) : "",
             HasPlainTables() ? kHasPlainTable : "0"),
      {NamespaceKey(name.space), name.name, metadata_file});
}

bool SqlStore::Rename(Kind kind, const TableName& from, const TableName& to) {
  return (from == to || !IsTaken(to)) &&
         Changes("UPDATE iceberg_tables SET table_namespace = ?4, table_name = ?5" + WhereOne(kind),
                 {NamespaceKey(from.space), from.name, NamespaceKey(to.space), to.name});
}

bool SqlStore::Delete(Kind kind, const TableName& name) {
  return Changes("DELETE FROM iceberg_tables" + WhereOne(kind),
                 {NamespaceKey(name.space), name.name});
}

void SqlStore::SetProperties(const Namespace& space, Properties properties) {
  properties[std::string(kMarker)] = "true";
  for (const auto& [key, value] : properties) {
    Run("INSERT OR REPLACE INTO iceberg_namespace_properties (catalog_name, namespace, "
        "property_key, property_value) VALUES (?1, ?2, ?3, ?4)",
        {NamespaceKey(space), key, value});
  }
}

}  // namespace calve::catalog
