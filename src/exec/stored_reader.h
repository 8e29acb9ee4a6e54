#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <vector>

#include <duckdb.hpp>
#include <duckdb/common/types/column/column_data_collection.hpp>

#include "exec/spilled_chunks.h"
#include "plan/data_type.h"

namespace calve::exec {

// Consecutive rows of a RowStore, which one thread wrote.
struct StoredPart {
  int64_t row_count() const {
    return static_cast<int64_t>(held ? held->Count() : spilled->row_count());
  }

  void Flush() const {
    if (spilled) {
      spilled->Flush();
    }
  }

  // Another session, with an engine of its own, may read the rows after this one has ended.
  duckdb::shared_ptr<duckdb::DatabaseInstance> database;
  // It has one of these.
  std::shared_ptr<duckdb::ColumnDataCollection> held;
  std::shared_ptr<SpilledChunks> spilled;
  int64_t first_number = 0;
};

// The rows are numbered from 0.
struct StoredRows {
  int64_t count() const {
    return parts.empty() ? 0 : parts.back().first_number + parts.back().row_count();
  }

  plan::Schema schema;
  std::vector<StoredPart> parts;
};

// One thread's view of some columns of stored rows, a chunk at a time.
class StoredReader {
 public:
  // The rows must outlive it. There must be a column.
  StoredReader(duckdb::ClientContext& client, const StoredRows& rows,
               const std::set<duckdb::column_t>& columns);

  // Moves to the chunk that has this row.
  void Seek(int64_t number);

  // The chunk has the rows in [first, end).
  int64_t first() const { return first_; }
  int64_t end() const { return first_ + static_cast<int64_t>(chunk_.size()); }
  bool Has(int64_t number) const { return first() <= number && number < end(); }
  // By its position in the schema. It is flat.
  duckdb::Vector& Column(duckdb::column_t column);

 private:
  const StoredRows& rows_;
  duckdb::vector<duckdb::column_t> columns_;
  const StoredPart* part_ = nullptr;
  duckdb::ColumnDataScanState state_;
  duckdb::DataChunk chunk_;
  int64_t first_ = 0;
};

}  // namespace calve::exec
