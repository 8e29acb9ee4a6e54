#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/requests.h"

namespace calve::catalog {

enum class SqlDialect { kSqlite, kPostgres, kMySql };

// The error class with which a server refuses a second row of the same key.
inline constexpr std::string_view kDuplicateKey = "CATALOG_REFUSED.DUPLICATE_KEY";

// A connection to the database of a JDBC catalog, for one thread. Outside a transaction each
// statement commits, and destroying it rolls back. A statement that fails with kCatalogRefused or
// kDuplicateKey has changed nothing.
class SqlDatabase {
 public:
  using Row = std::vector<std::string>;

  virtual ~SqlDatabase() = default;

  virtual SqlDialect dialect() const = 0;
  // Runs one statement with text for its `?1`, `?2` ... A null comes back as empty text.
  virtual std::vector<Row> Run(const std::string& statement, const Row& parameters) = 0;
  std::vector<Row> Run(const std::string& statement) { return Run(statement, {}); }
  // The number of rows that the last statement changed.
  virtual int changes() const = 0;

  virtual void Begin() = 0;
  virtual void Commit() = 0;
};

}  // namespace calve::catalog
