#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;

namespace calve::catalog {

// The error class of a statement that failed and certainly changed nothing.
inline constexpr std::string_view kCatalogRefused = "CATALOG_REFUSED";

// That of a commit during which the disk failed.
inline constexpr std::string_view kCommitInDoubt = "COMMIT_STATE_UNKNOWN";

// A connection to a SQLite file, for one thread. It waits for other processes' locks.
class Sqlite {
 public:
  using Row = std::vector<std::string>;

  // Creates the file if it is missing. ":memory:" is an empty database.
  explicit Sqlite(std::string path);

  // Runs one statement with text for its `?1`, `?2` ... A null comes back as empty text.
  std::vector<Row> Run(const std::string& statement, const Row& parameters = {});
  // The number of rows that the last statement changed.
  int changes() const;

 private:
  void ThrowUnless(bool ok, bool was_committing = false) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace calve::catalog
