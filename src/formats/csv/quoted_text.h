#pragma once

#include <cstddef>
#include <cstdint>

#include "formats/csv/block.h"
#include "formats/csv/tile_kernels.h"
#include "formats/text_ref.h"

namespace calve::formats::csv {

// Takes the quotes off text fields and halves the doubled ones inside, 16 bytes at a time.
class QuotedText {
 public:
  // Drops the text that it holds, and makes room for that of a block.
  void Start(const Block& block);

  // Writes the values of `rows` that are quoted as in RFC 4180, and returns the others, for
  // DecodeField to take or refuse. The values last until the next Start.
  uint64_t Parse(const Tile& tile, uint64_t rows, TextRef* output);

 private:
  PaddedBuffer buffer_;
  size_t capacity_ = 0;
  size_t size_ = 0;
};

}  // namespace calve::formats::csv
