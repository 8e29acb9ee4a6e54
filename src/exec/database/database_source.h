#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

#include "exec/source.h"
#include "sources/database/table.h"

namespace calve::exec {

// The rows of a database, read anew by each scan. Each thread streams one partition at a time over
// a connection of its own. Where the order of rows counts, one thread reads them all in turn.
class DatabaseSource final : public Source {
 public:
  // What the scans have done.
  struct Tally {
    std::atomic<uint64_t> rows = 0;
    std::atomic<uint64_t> bytes = 0;
    std::mutex mutex;
    std::string statement;
  };

  explicit DatabaseSource(sources::database::Table table);

  const plan::Schema& schema() const override { return schema_; }
  std::string Describe() const override;
  duckdb::TableFunction MakeFunction(const Context& context) const override;
  std::string Report() const override;

  const sources::database::Table& table() const { return table_; }
  uint64_t bytes_read() const { return tally_.bytes; }
  // For a scan that another process made.
  void AddBytesRead(uint64_t count) const { tally_.bytes += count; }

 private:
  sources::database::Table table_;
  plan::Schema schema_;
  mutable Tally tally_;
};

}  // namespace calve::exec
