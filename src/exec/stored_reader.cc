#include "exec/stored_reader.h"

#include <algorithm>
#include <utility>

#include "common/error.h"
#include "exec/types.h"

namespace calve::exec {

StoredReader::StoredReader(duckdb::ClientContext& client, const StoredRows& rows,
                           const std::set<duckdb::column_t>& columns)
    : rows_(rows), columns_(columns.begin(), columns.end()) {
  duckdb::vector<duckdb::LogicalType> types;
  for (const duckdb::column_t column : columns_) {
    types.push_back(ToDuckType(rows.schema[column].type));
  }
  chunk_.Initialize(client, types);
}

void StoredReader::Seek(int64_t number) {
  if (Has(number)) {
    return;
  }
  if (number < 0 || number >= rows_.count()) {
    throw InternalError(Format("There is no stored row {}", number));
  }
  const StoredPart& part =
      *std::prev(std::ranges::upper_bound(rows_.parts, number, {}, &StoredPart::first_number));
  if (std::exchange(part_, &part) != &part) {
    state_ = {};
    if (part.held) {
      // Later operators may hold a chunk after its block has been unpinned.
      part.held->InitializeScan(state_, columns_,
                                duckdb::ColumnDataScanProperties::DISALLOW_ZERO_COPY);
    }
  }
  const size_t row = number - part.first_number;
  size_t first_in_part = 0;
  if (part.held) {
    part.held->Seek(row, state_, chunk_);
    first_in_part = state_.current_row_index;
  } else {
    first_in_part = part.spilled->ReadChunkWith(row, columns_, chunk_);
  }
  first_ = part.first_number + static_cast<int64_t>(first_in_part);
}

duckdb::Vector& StoredReader::Column(duckdb::column_t column) {
  return chunk_.data[std::ranges::lower_bound(columns_, column) - columns_.begin()];
}

}  // namespace calve::exec
