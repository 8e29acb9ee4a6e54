#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <duckdb.hpp>
#include <duckdb/common/types/column/column_data_collection.hpp>

#include "exec/spilled_chunks.h"
#include "plan/source.h"

namespace calve::exec {

// Consecutive rows of a RowStore, which one thread writes and one thread reads.
struct StoredPart {
  size_t row_count() const { return held ? held->Count() : spilled->row_count(); }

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

plan::SourcePtr MakeStoredSource(plan::Schema schema, std::vector<StoredPart> parts);

}  // namespace calve::exec
