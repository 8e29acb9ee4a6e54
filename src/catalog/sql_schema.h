#pragma once

#include "catalog/sql_catalog.h"
#include "catalog/sql_database.h"

// The two tables of Iceberg's JDBC catalog.
namespace calve::catalog {

struct SqlSchema {
  bool has_tables = false;
  bool has_properties = false;
  // Only the second version tells views from tables.
  bool has_views = false;
};

// Creates what is missing, except on a server that is only to be read.
SqlSchema PrepareSchema(SqlDatabase& database, const SqlCatalogSettings& settings, bool to_write);

// Gives the first version the column of the second.
void UpgradeSchema(SqlDatabase& database);

}  // namespace calve::catalog
