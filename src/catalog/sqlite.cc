#include "catalog/sqlite.h"

#include <algorithm>
#include <utility>

#include <sqlite3.h>

#include "common/error.h"
#include "common/interruption.h"

namespace calve::catalog {
namespace {

// SQLite's own handler cannot be interrupted. Its pauses also grow, which favours latecomers.
int WaitForSqliteLock(void* /*unused*/, int earlier_calls) {
  constexpr std::chrono::seconds kLongestWait(60);
  constexpr int kLongestPauseMillis = 20;
  thread_local Interruption::Time started;
  const Interruption::Time now = std::chrono::steady_clock::now();
  started = earlier_calls == 0 ? now : started;
  if (now - started > kLongestWait || IsOutOfPatience(started)) {
    return 0;
  }
  sqlite3_sleep(std::min(earlier_calls + 1, kLongestPauseMillis));
  return 1;
}

bool ChangesRows(std::string_view statement) {
  return statement.starts_with("INSERT") || statement.starts_with("UPDATE") ||
         statement.starts_with("DELETE");
}

}  // namespace

Sqlite::Sqlite(std::string path) : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
  const int status = sqlite3_open(path_.c_str(), std::out_ptr(connection_));
  ThrowUnless(status == SQLITE_OK);
  sqlite3_busy_handler(connection_.get(), WaitForSqliteLock, nullptr);
  // With less, a power cut just after a commit can bring its journal back and undo it.
  Run("PRAGMA synchronous = EXTRA");
}

std::vector<Sqlite::Row> Sqlite::Run(const std::string& statement, const Row& parameters) {
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> prepared(nullptr, sqlite3_finalize);
  int status =
      sqlite3_prepare_v2(connection_.get(), statement.c_str(), -1, std::out_ptr(prepared), nullptr);
  ThrowUnless(status == SQLITE_OK);
  for (int i = 0; i < std::ssize(parameters); ++i) {
    ThrowUnless(sqlite3_bind_text64(prepared.get(), i + 1, parameters[i].data(),
                                    parameters[i].size(), SQLITE_STATIC, SQLITE_UTF8) == SQLITE_OK);
  }
  const bool commits = statement == "COMMIT" ||
                       (ChangesRows(statement) && sqlite3_get_autocommit(connection_.get()) != 0);
  std::vector<Row> rows;
  while ((status = sqlite3_step(prepared.get())) == SQLITE_ROW) {
    Row& row = rows.emplace_back(sqlite3_column_count(prepared.get()));
    for (int i = 0; i < std::ssize(row); ++i) {
      if (const auto* text = sqlite3_column_text(prepared.get(), i)) {
        row[i].assign(text, text + sqlite3_column_bytes(prepared.get(), i));
      }
    }
  }
  ThrowUnless(status == SQLITE_DONE, commits);
  return rows;
}

int Sqlite::changes() const { return sqlite3_changes(connection_.get()); }

void Sqlite::ThrowUnless(bool ok, bool was_committing) const {
  if (ok) {
    return;
  }
  const int code = sqlite3_errcode(connection_.get());
  if (code == SQLITE_BUSY) {
    CheckInterruption();
  }
  const bool doubtful = code == SQLITE_IOERR || code == SQLITE_FULL || code == SQLITE_NOMEM;
  if (doubtful && was_committing) {
    throw Error(kCommitInDoubt, "Cannot tell whether the change reached the catalog {}: {}.", path_,
                std::string_view(sqlite3_errmsg(connection_.get())));
  }
  const bool is_duplicate =
      sqlite3_extended_errcode(connection_.get()) == SQLITE_CONSTRAINT_PRIMARYKEY;
  const std::string_view refusal = is_duplicate ? kDuplicateKey : kCatalogRefused;
  throw Error(doubtful ? "IO_ERROR" : refusal, "Cannot use the catalog {}: {}.", path_,
              std::string_view(sqlite3_errmsg(connection_.get())));
}

}  // namespace calve::catalog
