#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "exec/sink.h"
#include "iceberg/position_set.h"

namespace calve::exec {

enum class RowFate : uint8_t { kKept, kDeleted, kUpdated };

// What a DELETE, UPDATE or MERGE has found, as positions in the data files of its scan's tasks.
struct RowMarks {
  explicit RowMarks(size_t tasks = 0) : changed(tasks), matched(tasks) {}

  // Those that are deleted or updated.
  std::vector<iceberg::PositionSet> changed;
  // The rows on each side of a MERGE that have a match.
  std::vector<iceberg::PositionSet> matched;
  iceberg::PositionSet matched_source;
  int64_t deleted = 0;
  int64_t updated = 0;
};

struct MarkOptions {
  // Gets the other columns of each updated row, in no order unless the query has one.
  Sink* updated_rows = nullptr;
  // Whether the rows are pairs that a MERGE matched.
  bool are_matches = false;
  // Whether a second match of a table's row is MERGE_CARDINALITY_VIOLATION.
  bool matches_once = false;
};

// Each row ends with its RowFate and task, both INT, and its position, a BIGINT. A match then has
// the number of its source row.
std::unique_ptr<Sink> MakeMarkingSink(RowMarks& marks, MarkOptions options);

}  // namespace calve::exec
