#include "formats/parquet/dictionary.h"

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#include "common/int128.h"

namespace calve::formats::parquet {
namespace {

constexpr uint32_t kEmpty = UINT32_MAX;
constexpr int kFirstSlotBits = 12;
// A table stays sparse, so that few values miss their first slot, while it is this small. It gets
// sparser still once it has served enough lookups to repay that.
constexpr int kSparseSlotBits = 16;
constexpr size_t kCachedEntries = 2048;
constexpr size_t kBatch = 256;
constexpr size_t kWordBits = 64;

// 2^64 over the golden ratio. Its multiples spread neighbouring integers with hardly a collision.
constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;

template <typename Value>
constexpr bool kIsText = std::is_same_v<Value, TextRef>;

using TextWords = std::array<uint64_t, 2>;

uint64_t Mix(uint64_t left, uint64_t right) {
  const UInt128 product = UInt128{left ^ kGolden} * (right ^ ~std::rotl(kGolden, 23));
  return (static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64)) * kGolden;
}

// Hashes and compares values as they lie in memory, which is right for all but long text. A slot
// is the top bits of a hash.
uint64_t HashBits(uint64_t value) { return value * kGolden; }
uint64_t HashBits(const TextRef& value) {
  const auto words = std::bit_cast<TextWords>(value);
  return Mix(words[0], words[1]);
}

bool SameBits(uint64_t left, uint64_t right) { return left == right; }
bool SameBits(const TextRef& left, const TextRef& right) {
  const auto left_words = std::bit_cast<TextWords>(left);
  const auto right_words = std::bit_cast<TextWords>(right);
  return ((left_words[0] ^ right_words[0]) | (left_words[1] ^ right_words[1])) == 0;
}

uint64_t Hash(uint64_t value) { return HashBits(value); }
uint64_t Hash(const TextRef& value) {
  if (value.is_inline()) {
    return HashBits(value);
  }
  const char* next = value.data();
  const char* end = next + value.size;
  uint64_t hash = value.size;
  for (; end - next > 24; next += 16) {
    hash = Mix(hash ^ Load<uint64_t>(next), Load<uint64_t>(next + 8));
  }
  const char* middle = std::min(next + 8, end - 8);
  return Mix(Mix(hash ^ Load<uint64_t>(next), Load<uint64_t>(middle)), Load<uint64_t>(end - 8));
}

}  // namespace

Dictionary::Dictionary(size_t limit_bytes)
    : limit_bytes_(std::min<size_t>(limit_bytes, INT32_MAX)) {}

bool Dictionary::Encode(std::span<const uint32_t> values, uint32_t* indices) {
  return EncodeAll(values, indices);
}

bool Dictionary::Encode(std::span<const uint64_t> values, uint32_t* indices) {
  return EncodeAll(values, indices);
}

bool Dictionary::Encode(std::span<const TextRef> values, uint32_t* indices) {
  return EncodeAll(values, indices);
}

void Dictionary::Decode(std::span<const uint32_t> indices, ByteBuffer& output) const {
  const auto copy = [&]<typename Value>(std::span<const Value> entries) {
    std::ranges::transform(indices, output.Extend<Value>(indices.size()),
                           [&](uint32_t index) { return entries[index]; });
  };
  if (!text_offsets_.empty()) {
    for (const uint32_t index : indices) {
      output.Append(
          {plain_.data() + text_offsets_[index], sizeof(uint32_t) + TextAt(index).size()});
    }
  } else if (plain_.size() == size_ * sizeof(uint32_t)) {
    copy(plain_.As<uint32_t>());
  } else {
    copy(plain_.As<uint64_t>());
  }
}

size_t Dictionary::memory_bytes() const {
  return (slots_.capacity() + text_offsets_.capacity()) * sizeof(uint32_t) + plain_.capacity() +
         text_keys_.capacity();
}

void Dictionary::Clear() {
  size_ = 0;
  lookups_ = 0;
  slots_.clear();
  plain_.Clear();
  text_keys_.Clear();
  text_offsets_.clear();
}

template <typename Value>
bool Dictionary::EncodeAll(std::span<const Value> values, uint32_t* indices) {
  if (slots_.empty()) {
    Rehash<Value>(kFirstSlotBits);
  }
  // From here on there is an entry to compare with.
  if (size_ == 0 && !values.empty() && !FindOrAdd(values.front())) {
    return false;
  }
  lookups_ += values.size();
  if (slot_bits_ < kSparseSlotBits && size_ > slots_.size() / 8 && lookups_ > 2 * slots_.size()) {
    Rehash<Value>(std::min(slot_bits_ + 2, kSparseSlotBits));
  }
  for (size_t start = 0; start < values.size(); start += kBatch) {
    const std::span<const Value> batch =
        values.subspan(start, std::min(kBatch, values.size() - start));
    Guess(batch, indices + start);
    for (size_t word = 0; word < batch.size(); word += kWordBits) {
      const auto part = batch.subspan(word, std::min(kWordBits, batch.size() - word));
      if (!Correct(part, indices + start + word)) {
        return false;
      }
    }
  }
  return true;
}

// Takes whatever is in each value's first slot. A large table is out of the cache, so all of a
// batch's slots are asked for before the first is read, and so are its entries.
template <typename Value>
void Dictionary::Guess(std::span<const Value> values, uint32_t* indices) const {
  const uint32_t* slots = slots_.data();
  const int shift = 64 - slot_bits_;
  if (size_ < kCachedEntries) {
    for (size_t i = 0; i < values.size(); ++i) {
      indices[i] = slots[HashBits(values[i]) >> shift];
    }
    return;
  }
  for (size_t i = 0; i < values.size(); ++i) {
    indices[i] = HashBits(values[i]) >> shift;
    __builtin_prefetch(slots + indices[i]);
  }
  const Value* entries = keys<Value>();
  const uint32_t last = size_ - 1;
  for (size_t i = 0; i < values.size(); ++i) {
    indices[i] = slots[indices[i]];
    __builtin_prefetch(entries + std::min(indices[i], last));
  }
}

// Replaces the wrong guesses among at most 64. They are found with no branch to mispredict.
template <typename Value>
bool Dictionary::Correct(std::span<const Value> values, uint32_t* indices) {
  const Value* entries = keys<Value>();
  const uint32_t last = size_ - 1;
  uint64_t misses = 0;
  for (size_t i = values.size(); i-- > 0;) {
    // An empty slot leads to the last entry, which is as good as any if it is the same.
    indices[i] = std::min(indices[i], last);
    misses = 2 * misses + (SameBits(entries[indices[i]], values[i]) ? 0 : 1);
  }
  for (; misses != 0; misses &= misses - 1) {
    const int miss = std::countr_zero(misses);
    const std::optional<uint32_t> index = FindOrAdd(values[miss]);
    if (!index) {
      return false;
    }
    indices[miss] = *index;
  }
  return true;
}

template <typename Value>
std::optional<uint32_t> Dictionary::FindOrAdd(const Value& value) {
  size_t slot = Hash(value) >> (64 - slot_bits_);
  for (; slots_[slot] != kEmpty; slot = (slot + 1) & (slots_.size() - 1)) {
    if (Matches(slots_[slot], value)) {
      return slots_[slot];
    }
  }
  if (!Add(value)) {
    return std::nullopt;
  }
  slots_[slot] = size_++;
  const bool is_small = slot_bits_ < kSparseSlotBits;
  if (size_ > slots_.size() / (is_small ? 4 : 2)) {
    Rehash<Value>(slot_bits_ + (is_small ? 2 : 1));
  }
  return size_ - 1;
}

template <typename Value>
bool Dictionary::Add(const Value& value) {
  if constexpr (kIsText<Value>) {
    if (plain_.size() + sizeof(uint32_t) + value.size > limit_bytes_) {
      return false;
    }
    *text_keys_.Extend<TextRef>(1) = value.is_inline() ? value : TextRef{.size = value.size};
    text_offsets_.push_back(plain_.size());
    Store(plain_.Extend(sizeof(uint32_t)), value.size);
    plain_.Append(value.view());
  } else {
    if (plain_.size() + sizeof(Value) > limit_bytes_) {
      return false;
    }
    *plain_.Extend<Value>(1) = value;
  }
  return true;
}

template <typename Value>
bool Dictionary::Matches(uint32_t index, const Value& value) const {
  if constexpr (kIsText<Value>) {
    if (!value.is_inline()) {
      return TextAt(index) == value.view();
    }
  }
  return SameBits(keys<Value>()[index], value);
}

template <typename Value>
void Dictionary::Rehash(int slot_bits) {
  slot_bits_ = slot_bits;
  slots_.assign(size_t{1} << slot_bits, kEmpty);
  for (uint32_t index = 0; index < size_; ++index) {
    Value key = keys<Value>()[index];
    if constexpr (kIsText<Value>) {
      key = key.is_inline() ? key : TextRef::Of(TextAt(index));
    }
    size_t slot = Hash(key) >> (64 - slot_bits);
    while (slots_[slot] != kEmpty) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    slots_[slot] = index;
  }
}

template <typename Value>
const Value* Dictionary::keys() const {
  return (kIsText<Value> ? text_keys_ : plain_).template As<Value>().data();
}

std::string_view Dictionary::TextAt(uint32_t index) const {
  const char* entry = plain_.data() + text_offsets_[index];
  return {entry + sizeof(uint32_t), Load<uint32_t>(entry)};
}

}  // namespace calve::formats::parquet
