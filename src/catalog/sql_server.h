#pragma once

#include <memory>
#include <string>

#include "catalog/sql_database.h"
#include "common/properties.h"

namespace calve::catalog {

// The PostgreSQL or MySQL database of a JDBC catalog. It connects on first use, and keeps its
// connections for a while.
class SqlServer;

// From the catalog's `uri` and its `jdbc.*` options. No error shows a password.
std::shared_ptr<SqlServer> MakeSqlServer(const std::string& uri, const Properties& options);

// Such as "PostgreSQL at db.internal:5432".
std::string NameOf(const SqlServer& server);

// Outside a transaction, it replaces a lost connection, and repeats a SELECT that got no answer.
std::unique_ptr<SqlDatabase> OpenDatabase(std::shared_ptr<SqlServer> server);

}  // namespace calve::catalog
