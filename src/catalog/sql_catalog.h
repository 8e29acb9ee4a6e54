#pragma once

#include <memory>
#include <string>

#include "catalog/catalog.h"

namespace calve::catalog {

class SqlServer;

struct SqlCatalogSettings {
  // The SQLite file, unless there is a server. It is created by the first change.
  std::string path;
  // The `catalog_name` of its rows. Clients see the same tables only if they use the same one.
  std::string stored_name;
  std::string warehouse;
  // Whether the namespace `default` exists without having been created, as in Spark's own catalog.
  bool has_default_namespace = false;
  std::shared_ptr<SqlServer> server;
  // `jdbc.init-catalog-tables`, `jdbc.strict-mode` and `jdbc.schema-version=V1`.
  bool creates_tables = true;
  bool needs_namespace = false;
  bool may_upgrade = false;

  // For messages.
  std::string place() const;
};

// Iceberg's JDBC catalog schema, which PyIceberg's SqlCatalog shares.
std::shared_ptr<Catalog> MakeSqlCatalog(std::string name, Properties options,
                                        std::shared_ptr<storage::Storage> storage,
                                        SqlCatalogSettings settings);

// The same on PostgreSQL or MySQL.
std::shared_ptr<Catalog> MakeServerSqlCatalog(const std::string& name, const Properties& options,
                                              std::shared_ptr<storage::Storage> storage,
                                              const std::string& uri, std::string warehouse);

}  // namespace calve::catalog
