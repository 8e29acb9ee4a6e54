#include "catalog/sql_schema.h"

#include <string>

#include "common/strings.h"

namespace calve::catalog {
namespace {

// These are Java's types, with the database's own collation, so that names match in the same way
// whichever client came first. In utf8mb4, each key just fits MySQL's 3,072 bytes.
std::string CreateTablesStatement(bool with_views) {
  return Format(
      "CREATE TABLE IF NOT EXISTS iceberg_tables (catalog_name VARCHAR(255) NOT NULL, "
      "table_namespace VARCHAR(255) NOT NULL, table_name VARCHAR(255) NOT NULL, "
      "metadata_location VARCHAR(1000), previous_metadata_location VARCHAR(1000), "
      "{}PRIMARY KEY (catalog_name, table_namespace, table_name))",
      with_views ? "iceberg_type VARCHAR(5), " : "");
}

constexpr const char* kCreatePropertiesStatement =
    "CREATE TABLE IF NOT EXISTS iceberg_namespace_properties (catalog_name VARCHAR(255) NOT NULL, "
    "namespace VARCHAR(255) NOT NULL, property_key VARCHAR(255), property_value VARCHAR(1000), "
    "PRIMARY KEY (catalog_name, namespace, property_key))";

// The names of both tables' columns.
const char* ColumnsQuery(SqlDialect dialect) {
  switch (dialect) {
    case SqlDialect::kSqlite:
      return "SELECT name FROM pragma_table_info('iceberg_tables') UNION ALL "
             "SELECT name FROM pragma_table_info('iceberg_namespace_properties')";
    case SqlDialect::kPostgres:
      return "SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid IN "
             "(to_regclass('iceberg_tables'), to_regclass('iceberg_namespace_properties'))";
    case SqlDialect::kMySql:
      return "SELECT column_name FROM information_schema.columns WHERE table_schema = database() "
             "AND table_name IN ('iceberg_tables', 'iceberg_namespace_properties')";
  }
  throw InternalError("A dialect has no query for its columns");
}

SqlSchema ReadSqlSchema(SqlDatabase& database) {
  SqlSchema schema;
  for (const SqlDatabase::Row& row : database.Run(ColumnsQuery(database.dialect()))) {
    const std::string column = AsciiLower(row[0]);
    schema.has_tables |= column == "metadata_location";
    schema.has_properties |= column == "property_key";
    schema.has_views |= column == "iceberg_type";
  }
  return schema;
}

// Another client may be doing the same, which fails even PostgreSQL's IF NOT EXISTS.
void DefineSchemaPart(SqlDatabase& database, const std::string& statement, bool SqlSchema::* part) {
  try {
    RepeatUntilAnswered([&] { database.Run(statement); });
  } catch (const Error& error) {
    if (!error.error_class().starts_with(kCatalogRefused) || !(ReadSqlSchema(database).*part)) {
      throw;
    }
  }
}

}  // namespace

SqlSchema PrepareSchema(SqlDatabase& database, const SqlCatalogSettings& settings, bool to_write) {
  const SqlSchema schema = ReadSqlSchema(database);
  if (schema.has_tables && schema.has_properties) {
    return schema;
  }
  if (!settings.creates_tables) {
    throw Error("INVALID_CATALOG_CONFIGURATION",
                "{} lacks the table {}, and jdbc.init-catalog-tables is false.", settings.place(),
                schema.has_tables ? "iceberg_namespace_properties" : "iceberg_tables");
  }
  const bool is_file = settings.server == nullptr;
  if (!to_write && !is_file && !schema.has_tables) {
    return schema;
  }
  DefineSchemaPart(database, kCreatePropertiesStatement, &SqlSchema::has_properties);
  DefineSchemaPart(database, CreateTablesStatement(is_file || settings.may_upgrade),
                   &SqlSchema::has_tables);
  return ReadSqlSchema(database);
}

void UpgradeSchema(SqlDatabase& database) {
  DefineSchemaPart(database, "ALTER TABLE iceberg_tables ADD COLUMN iceberg_type VARCHAR(5)",
                   &SqlSchema::has_views);
}

}  // namespace calve::catalog
