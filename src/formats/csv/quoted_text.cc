#include "formats/csv/quoted_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>
#include <string_view>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/quoted_text.cc"
#include "formats/csv/simd_targets.h"
// This one includes the file again for each instruction set, so it comes before highway.h.
#include <hwy/foreach_target.h>
// Declares the operations of the current instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace calve::formats::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// For each byte, the positions of its set bits.
constexpr auto kPositions = [] {
  std::array<std::array<uint8_t, 8>, 256> positions{};
  for (size_t bits = 0; bits < positions.size(); ++bits) {
    for (size_t rest = bits, next = 0; rest != 0; rest &= rest - 1) {
      positions[bits][next++] = std::countr_zero(rest);
    }
  }
  return positions;
}();

// Copies those of 8 bytes that have a bit in `kept`, and returns how many. Below AVX-512, Highway's
// own compression of bytes is several times slower.
HWY_INLINE size_t CopyKept(const uint8_t* input, uint64_t kept, char* output) {
  const hn::Full64<uint8_t> tag;
  hn::StoreU(hn::TableLookupBytes(hn::LoadU(tag, input), hn::LoadU(tag, kPositions[kept].data())),
             tag, reinterpret_cast<uint8_t*>(output));
  return std::popcount(kept);
}

// Copies `text` without the first quote of each pair, and returns the size of the copy, or nothing
// if a quote stands alone. It reads and writes up to 16 bytes past the ends.
HWY_INLINE std::optional<size_t> HalveQuotes(std::string_view text, char quote, char* output) {
  const hn::Full128<uint8_t> tag;
  const size_t lanes = hn::Lanes(tag);
  const auto* input = reinterpret_cast<const uint8_t*>(text.data());
  size_t size = 0;
  uint64_t is_in_pair = 0;
  uint64_t unpaired = 0;
  for (size_t offset = 0; offset < text.size(); offset += lanes) {
    const size_t count = std::min(lanes, text.size() - offset);
    const uint64_t in_text = (1ULL << count) - 1;
    const auto bytes = hn::LoadU(tag, input + offset);
    const uint64_t quotes = hn::BitsFromMask(tag, hn::Eq(bytes, hn::Set(tag, quote))) & in_text;
    uint64_t parity = quotes ^ is_in_pair;
    for (size_t shift = 1; shift < lanes; shift *= 2) {
      parity ^= parity << shift;
    }
    const uint64_t firsts = quotes & parity;
    unpaired |= (firsts << 1 | is_in_pair) & ~quotes & in_text;
    is_in_pair = firsts >> (count - 1);
    const uint64_t kept = in_text & ~firsts;
    size += CopyKept(input + offset, kept & 0xFF, output + size);
    size += CopyKept(input + offset + 8, kept >> 8, output + size);
  }
  return (unpaired | is_in_pair) == 0 ? std::optional(size) : std::nullopt;
}

uint64_t ParseQuoted(const Tile& tile, uint64_t rows, std::span<char>& room, TextRef* output) {
  const char quote = *tile.dialect.quote;
  for (uint64_t rest = rows; rest != 0; rest &= rest - 1) {
    const int row = std::countr_zero(rest);
    const std::string_view field = tile.field(row);
    if (field.size() < 2 || field.front() != quote || field.back() != quote ||
        field.size() > room.size()) {
      continue;
    }
    if (const auto size = HalveQuotes(field.substr(1, field.size() - 2), quote, room.data())) {
      output[row] = TextRef::Of({room.data(), *size});
      room = room.subspan(*size);
      rows &= ~(1ULL << row);
    }
  }
  return rows;
}

}  // namespace
}  // namespace calve::formats::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calve::formats::csv {

HWY_EXPORT(ParseQuoted);

void QuotedText::Start(const Block& block) {
  capacity_ = block.structure.has_escapes ? block.size : 0;
  buffer_.Reserve(capacity_);
  size_ = 0;
}

uint64_t QuotedText::Parse(const Tile& tile, uint64_t rows, TextRef* output) {
  if (!tile.dialect.quote || tile.dialect.escape) {
    return rows;
  }
  std::span room(buffer_.data() + size_, capacity_ - size_);
  rows = HWY_DYNAMIC_DISPATCH(ParseQuoted)(tile, rows, room, output);
  size_ = capacity_ - room.size();
  return rows;
}

}  // namespace calve::formats::csv
#endif
