#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.h"
#include "formats/csv/block.h"
#include "formats/csv/field_text.h"
#include "formats/csv/scan_spec.h"
#include "formats/csv/structure.h"
#include "formats/csv/tile_kernels.h"

namespace calve::formats::csv {

inline constexpr size_t kBatchRows = 2048;

// Walks through a block's rows a batch at a time, and checks their shape and encoding.
class RowCursor {
 public:
  struct BadRow {
    // For FieldAt. A row whose quote is never closed has no fields.
    uint32_t first_field = 0;
    uint32_t field_count = 0;
    Error error;
  };

  // The block and the file, which is one of the spec's, must outlast the walk.
  void Start(const Block& block, const ScanFile& file, const ScanSpec& spec);

  // Moves to the next rows, at most kBatchRows, and returns how many, or 0 at the end of the block.
  // It stops short of a bad row, and throws when that row is the next.
  //
  // If the spec takes rejects, bad rows are set aside instead, and the block has ended only when
  // there are none of those either.
  size_t Next();

  const Block& block() const { return *block_; }

  // Those that the last Next has set aside, and that Reject has.
  const std::vector<BadRow>& bad_rows() const { return bad_rows_; }
  void Reject(size_t row, Error error);
  // Takes those out of the batch, puts the bad rows in order, and returns how many rows are left.
  size_t DropRejected();
  // Without its line end.
  std::string_view TextOf(const BadRow& row) const;
  std::string_view FieldAt(uint32_t index) const;

  // One field of the rows from `first_row` on.
  Tile TileAt(size_t first_row, size_t field) const;

  // These take a field of a tile. The decoded text lasts until the next Start.
  FieldText Decode(std::string_view field);
  uint64_t LineOf(std::string_view field);
  // Memory as large as the field, and as lasting as its decoded text.
  char* ScratchFor(std::string_view field);

  // How many rows were left out because they held nothing but separators, since the last call.
  uint64_t TakeEmptyRowCount() { return std::exchange(empty_rows_, 0); }

 private:
  // Reads up to `lines` lines into the batch.
  void Collect(size_t lines);
  // Decides about a row that is not plainly good. It sets `fault_` if the row is bad.
  bool Admit(uint32_t first, uint32_t count);
  // Sets the row of `fault_` aside if it may, and returns whether it has.
  bool SetAside(uint32_t first, uint32_t count);
  // The offset of the first byte from `offset` on that is not UTF-8, or else the block's size.
  int32_t EndOfValidText(size_t offset) const;
  bool IsBlankField(uint32_t index) const;
  Error WrongWidth(uint32_t first, uint32_t count);

  const Block* block_ = nullptr;
  const ScanFile* file_ = nullptr;
  bool skip_empty_rows_ = true;
  bool sets_aside_ = false;
  size_t offset_ = 0;
  int32_t valid_end_ = 0;
  LineCounter lines_;
  std::vector<BadRow> bad_rows_;
  std::optional<Error> fault_;
  uint64_t empty_rows_ = 0;

  FieldIndex index_;
  // The position in `index_.ends` at which each row of the batch starts.
  std::vector<uint32_t> rows_ = std::vector<uint32_t>(kBatchRows);
  size_t row_count_ = 0;
  PaddedBuffer scratch_;
};

}  // namespace calve::formats::csv
