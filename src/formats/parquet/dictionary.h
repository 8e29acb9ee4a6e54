#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "formats/parquet/byte_buffer.h"
#include "formats/text_ref.h"

namespace calve::formats::parquet {

// Numbers distinct values in the order in which they first appear. It holds one type of value
// between calls of Clear, and tells floats apart by their bits.
class Dictionary {
 public:
  explicit Dictionary(size_t limit_bytes);

  // Writes each value's number. Returns false, with only some of the values added, if the entries
  // would pass the limit.
  bool Encode(std::span<const uint32_t> values, uint32_t* indices);
  bool Encode(std::span<const uint64_t> values, uint32_t* indices);
  bool Encode(std::span<const TextRef> values, uint32_t* indices);

  // Appends the PLAIN values that the numbers stand for.
  void Decode(std::span<const uint32_t> indices, ByteBuffer& output) const;

  size_t size() const { return size_; }
  // The entries as PLAIN values.
  const ByteBuffer& plain() const { return plain_; }
  size_t memory_bytes() const;

  void Clear();

 private:
  template <typename Value>
  bool EncodeAll(std::span<const Value> values, uint32_t* indices);
  template <typename Value>
  void Guess(std::span<const Value> values, uint32_t* indices) const;
  template <typename Value>
  bool Correct(std::span<const Value> values, uint32_t* indices);
  template <typename Value>
  std::optional<uint32_t> FindOrAdd(const Value& value);
  template <typename Value>
  bool Add(const Value& value);
  template <typename Value>
  bool Matches(uint32_t index, const Value& value) const;
  template <typename Value>
  void Rehash(int slot_bits);
  template <typename Value>
  const Value* keys() const;

  std::string_view TextAt(uint32_t index) const;

  size_t limit_bytes_;
  uint32_t size_ = 0;
  size_t lookups_ = 0;
  // An open-addressed table of entry numbers.
  std::vector<uint32_t> slots_;
  int slot_bits_ = 0;
  ByteBuffer plain_;
  // For text: each entry as a TextRef that points nowhere, and where it starts in `plain_`.
  ByteBuffer text_keys_;
  std::vector<uint32_t> text_offsets_;
};

}  // namespace calve::formats::parquet
