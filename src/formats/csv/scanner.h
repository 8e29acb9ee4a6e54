#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/csv/block_queue.h"
#include "formats/csv/quoted_text.h"
#include "formats/csv/rejected_rows.h"
#include "formats/csv/row_cursor.h"
#include "formats/csv/scan_spec.h"

namespace calve::formats::csv {

// Room for kBatchRows values of one column.
struct ColumnOutput {
  void* values;
  // One bit for each row, which is clear for NULL. The bits after the last row are set.
  uint64_t* validity;
};

// One thread's share of a scan: it takes blocks from the queue and parses them.
class Scanner {
 public:
  // Parses only `columns`, which are positions in the spec's.
  Scanner(const ScanSpec& spec, BlockQueue& queue, std::vector<size_t> columns);

  // Fills an output for each column with the next rows, and returns how many, or 0 at the end.
  // Text points into the scanner's memory, until the next call.
  //
  // Unless the spec takes rejects, it throws for the first bad row of the whole scan, whichever
  // thread has that.
  size_t Read(std::span<const ColumnOutput> outputs);

  // The block that the last rows came from.
  uint64_t block_index() const { return block_index_; }
  uint64_t TakeEmptyRowCount() { return cursor_.TakeEmptyRowCount(); }

 private:
  enum class Outcome : uint8_t { kValue, kNull, kBad };

  void Start(const QueuedBlock& queued);
  size_t ParseBatch(std::span<const ColumnOutput> outputs);
  void ParseRows(size_t count, std::span<const ColumnOutput> outputs);
  // `rows` has a bit for each row of the tile that has a bad value.
  void RejectOrThrow(size_t first_row, uint64_t rows);
  void ReportBadRows();
  // Returns a bit for each row whose value is bad.
  uint64_t ParseColumn(size_t column, size_t first_row, const ColumnOutput& output);
  Outcome ParseField(std::string_view field, const FieldFormat& format, void* output);
  Error BadValue(size_t column, size_t row);
  void ThrowIfEarlierBlockIsBad(std::span<const ColumnOutput> outputs);

  const ScanSpec& spec_;
  BlockQueue& queue_;
  std::vector<size_t> columns_;
  std::shared_ptr<QueuedBlock> current_;
  uint64_t block_index_ = 0;
  const ScanFile* file_ = nullptr;
  RowCursor cursor_;
  QuotedText quoted_text_;
  // For each column, what ParseColumn gave for the last tile.
  std::vector<uint64_t> bad_values_;
  std::optional<RejectedCsv> rejected_csv_;
};

}  // namespace calve::formats::csv
