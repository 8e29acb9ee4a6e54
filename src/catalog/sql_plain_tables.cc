#include "catalog/sql_plain_tables.h"

#include <utility>

#include <nlohmann/json.hpp>

#include "catalog/glue/entry_json.h"
#include "catalog/names.h"
#include "common/strings.h"

namespace calve::catalog {
namespace {

// In version 1, an entry is the JSON of Glue's TableInput, and a partition's values are an array.
constexpr std::string_view kPlainFormatVersion = "1";

constexpr const char* kCreatePlainTables[] = {
    "CREATE TABLE IF NOT EXISTS calve_plain_tables (catalog_name TEXT NOT NULL, "
    "table_namespace TEXT NOT NULL, table_name TEXT NOT NULL, format_version INTEGER NOT NULL, "
    "entry TEXT NOT NULL, PRIMARY KEY (catalog_name, table_namespace, table_name))",
    "CREATE TABLE IF NOT EXISTS calve_plain_partitions (catalog_name TEXT NOT NULL, "
    "table_namespace TEXT NOT NULL, table_name TEXT NOT NULL, partition_values TEXT NOT NULL, "
    "location TEXT NOT NULL, "
    "PRIMARY KEY (catalog_name, table_namespace, table_name, partition_values))",
};

std::string OfPlainTable(std::string_view start) {
  return Format("{} WHERE catalog_name = ?1 AND table_namespace = ?2 AND table_name = ?3", start);
}

std::string PlainJsonText(const glue::Json& json) {
  try {
    return json.dump();
  } catch (const glue::Json::exception& error) {
    throw Error("INVALID_UTF8_STRING", "A table's names, options and partitions must be UTF-8: {}.",
                error.what());
  }
}

template <typename Read>
auto ReadPlainJson(const std::string& text, const TableName& table, const Read& read) {
  try {
    return read(glue::Json::parse(text));
  } catch (const glue::Json::exception& error) {
    throw Error("INVALID_TABLE_METADATA", "The catalog's entry for {} is damaged: {}.", table.name,
                error.what());
  }
}

bool DeletePlainRows(SqlStore& store, const TableName& table) {
  const SqlStore::Row key{NamespaceKey(table.space), table.name};
  store.Run(OfPlainTable("DELETE FROM calve_plain_partitions"), key);
  return store.Changes(OfPlainTable("DELETE FROM calve_plain_tables"), key);
}

}  // namespace

SqlPlainTables::SqlPlainTables(Catalog& catalog, SqlCatalogSettings settings)
    : catalog_(catalog), settings_(std::move(settings)) {}

std::optional<glue::TableEntry> SqlPlainTables::Find(const TableName& table) {
  SqlStore store(settings_, SqlStore::Access::kRead);
  // Another client may have given the name to an Iceberg table, not knowing of this one.
  if (!store.HasPlainTables() || store.Read(SqlStore::Kind::kTable, table)) {
    return std::nullopt;
  }
  const auto rows = store.Run(OfPlainTable("SELECT format_version, entry FROM calve_plain_tables"),
                              {NamespaceKey(table.space), table.name});
  if (rows.empty()) {
    return std::nullopt;
  }
  if (rows[0][0] != kPlainFormatVersion) {
    throw Unsupported(
        Format("plain tables of format version {}, such as {}", rows[0][0], table.name));
  }
  glue::TableEntry entry = ReadPlainJson(rows[0][1], table, glue::ReadTable);
  entry.database = NamespaceKey(table.space);
  return entry;
}

// The suffix keeps it apart from the files that a dropped Iceberg table of the same name has left.
std::string SqlPlainTables::Place(const TableName& table, const std::string& requested) {
  const std::optional<Properties> space = catalog_.FindNamespace(table.space);
  if (!space) {
    throw NamespaceNotFound(table.space);
  }
  if (table.space.size() != 1) {
    throw Error("REQUIRES_SINGLE_PART_NAMESPACE",
                "A plain table is in a schema of one level, unlike {}.", NamespaceKey(table.space));
  }
  std::string folder = AbsoluteLocation(space->at("location"));
  if (folder == FolderOf(settings_.warehouse, table.space)) {
    folder += ".db";
  }
  return requested.empty() ? FolderOf(folder, Namespace{table.name}) : requested;
}

void SqlPlainTables::Create(const glue::TableEntry& entry, bool replaces) {
  const TableName table{{entry.database}, entry.name};
  SqlStore store(settings_, SqlStore::Access::kWrite);
  store.Begin();
  for (const char* statement : kCreatePlainTables) {
    store.Define(statement);
  }
  if (replaces) {
    DeletePlainRows(store, table);
  }
  if (store.IsTaken(table)) {
    throw TableExists(table);
  }
  store.SetProperties(table.space, {});
  store.Run("INSERT INTO calve_plain_tables VALUES (?1, ?2, ?3, ?4, ?5)",
            {entry.database, entry.name, std::string(kPlainFormatVersion),
             PlainJsonText(glue::InputOf(entry))});
  store.Commit();
}

std::vector<glue::Partition> SqlPlainTables::ListPartitions(const TableName& table,
                                                            const std::string& expression) {
  Check(expression.empty(), "only Glue filters partitions");
  SqlStore store(settings_, SqlStore::Access::kRead);
  std::vector<glue::Partition> partitions;
  for (const SqlStore::Row& row :
       store.Run(OfPlainTable("SELECT partition_values, location FROM calve_plain_partitions"),
                 {NamespaceKey(table.space), table.name})) {
    const auto texts = [](const glue::Json& json) { return json.get<std::vector<std::string>>(); };
    partitions.push_back({ReadPlainJson(row[0], table, texts), {.location = row[1]}});
  }
  return partitions;
}

void SqlPlainTables::AddPartitions(const TableName& table,
                                   const std::vector<glue::Partition>& partitions) {
  SqlStore store(settings_, SqlStore::Access::kWrite);
  store.Begin();
  for (const glue::Partition& partition : partitions) {
    store.Run("INSERT OR IGNORE INTO calve_plain_partitions VALUES (?1, ?2, ?3, ?4, ?5)",
              {NamespaceKey(table.space), table.name, PlainJsonText(partition.values),
               partition.storage.location});
  }
  store.Commit();
}

void SqlPlainTables::DropPartitions(const TableName& table,
                                    const std::vector<std::vector<std::string>>& values) {
  SqlStore store(settings_, SqlStore::Access::kWrite);
  store.Begin();
  for (const std::vector<std::string>& partition : values) {
    store.Run(OfPlainTable("DELETE FROM calve_plain_partitions") + " AND partition_values = ?4",
              {NamespaceKey(table.space), table.name, PlainJsonText(partition)});
  }
  store.Commit();
}

std::vector<std::string> SqlPlainTables::List(SqlStore& store, const Namespace& space) {
  std::vector<std::string> names;
  if (store.HasPlainTables()) {
    for (const SqlStore::Row& row : store.Run("SELECT table_name FROM calve_plain_tables WHERE "
                                              "catalog_name = ?1 AND table_namespace = ?2",
                                              {NamespaceKey(space)})) {
      names.push_back(row[0]);
    }
  }
  return names;
}

bool SqlPlainTables::Drop(const TableName& table, storage::Storage& storage) {
  const std::optional<glue::TableEntry> entry = Find(table);
  if (!entry) {
    return false;
  }
  SqlStore store(settings_, SqlStore::Access::kWrite);
  store.Begin();
  const bool existed = DeletePlainRows(store, table);
  store.Commit();
  if (existed && entry->table_type == "MANAGED_TABLE") {
    DeleteManagedFolder(storage, entry->storage.location);
  }
  return existed;
}

}  // namespace calve::catalog
