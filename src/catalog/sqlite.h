#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/sql_database.h"

struct sqlite3;

namespace calve::catalog {

// The error class of a commit during which the disk failed.
inline constexpr std::string_view kCommitInDoubt = "COMMIT_STATE_UNKNOWN";

// A connection to a SQLite file, for one thread. It waits for other processes' locks.
class Sqlite final : public SqlDatabase {
 public:
  // Creates the file if it is missing. ":memory:" is an empty database.
  explicit Sqlite(std::string path);

  SqlDialect dialect() const override { return SqlDialect::kSqlite; }
  using SqlDatabase::Run;
  std::vector<Row> Run(const std::string& statement, const Row& parameters) override;
  int changes() const override;

  void Begin() override { Run("BEGIN IMMEDIATE"); }
  void Commit() override { Run("COMMIT"); }

 private:
  void ThrowUnless(bool ok, bool was_committing = false) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace calve::catalog
