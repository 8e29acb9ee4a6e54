#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "common/error.h"
#include "iceberg/avro/schema.h"
#include "iceberg/literal.h"

namespace calve::iceberg::avro {

// For a file that breaks Avro's rules or Iceberg's. ReadFile adds the file's name.
Error Malformed(std::string_view sentence);

// Reads Avro's binary encoding. It throws when the bytes end early or do not have the type asked
// for, and never allocates by a length that they state.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : bytes_(bytes) {}

  bool at_end() const { return bytes_.empty(); }

  int64_t Long() {
    if (bytes_.empty() || static_cast<uint8_t>(bytes_.front()) >= 0x80) {
      return LongOfSeveralBytes();
    }
    const int64_t zigzag = static_cast<uint8_t>(bytes_.front());
    bytes_.remove_prefix(1);
    return zigzag >> 1 ^ -(zigzag & 1);
  }
  std::string_view Bytes() { return Take(Long()); }
  std::string_view Take(uint64_t size) {
    if (size > bytes_.size()) {
      ThrowCutShort();
    }
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }

  // The type of the value that comes next: a union's branch, or `type` itself. Null for a null.
  const Node* Resolve(const Node& type) {
    if (type.kind == Kind::kUnion) {
      return ResolveUnion(type);
    }
    return type.kind == Kind::kNull ? nullptr : &type;
  }

  // These take a resolved type.
  int64_t Integer(const Node& type) {
    Expect(type.kind == Kind::kInt || type.kind == Kind::kLong);
    return Long();
  }
  std::string_view TextView(const Node& type) {
    Expect(type.kind == Kind::kString || type.kind == Kind::kBytes || type.kind == Kind::kFixed);
    return type.kind == Kind::kFixed ? Take(type.fixed_size) : Bytes();
  }
  std::string Text(const Node& type) { return std::string(TextView(type)); }
  Literal Value(const Node& type);
  void Skip(const Node& type);

  // Calls `read(field, resolved type)`, which must consume the value, for each that is not null.
  template <typename Read>
  void Record(const Node& type, const Read& read) {
    Expect(type.kind == Kind::kRecord);
    for (const Child& field : type.children) {
      if (const Node* resolved = Resolve(*field.type)) {
        read(field, *resolved);
      }
    }
  }

  // Calls `read(resolved type)` for each item that is not null.
  template <typename Read>
  void Array(const Node& type, const Read& read) {
    Expect(type.kind == Kind::kArray);
    while (const uint64_t count = NextBlock()) {
      const size_t before = bytes_.size();
      for (uint64_t item = 0; item < count; ++item) {
        if (const Node* resolved = Resolve(*type.children.front().type)) {
          read(*resolved);
        }
      }
      // Iceberg has no items that take no room, of which a short file could hold billions.
      Expect(before - bytes_.size() >= count);
    }
  }

  // The number of items in an array's or a map's next block, which is 0 at the end.
  uint64_t NextBlock();

 private:
  static void Expect(bool right_type) {
    if (!right_type) {
      ThrowWrongType();
    }
  }
  [[noreturn]] static void ThrowWrongType();
  [[noreturn]] static void ThrowCutShort();
  int64_t LongOfSeveralBytes();
  const Node* ResolveUnion(const Node& type);

  std::string_view bytes_;
};

class Encoder {
 public:
  const std::string& bytes() const { return bytes_; }
  void Clear() { bytes_.clear(); }

  void Raw(std::string_view bytes) { bytes_ += bytes; }
  void Boolean(bool value) { bytes_ += static_cast<char>(value); }
  // Ints too.
  void Long(int64_t value);
  void Bytes(std::string_view bytes);
  void Value(const Literal& value, const Type& type);

  // Starts an optional value, and returns whether the value itself must follow.
  bool Present(bool present) {
    Long(present ? 1 : 0);
    return present;
  }
  void OptionalLong(std::optional<int64_t> value);
  void OptionalBytes(const std::optional<std::string>& bytes);

  // An optional array.
  template <typename Items, typename Write>
  void OptionalArray(const Items& items, const Write& write, bool null_if_empty = true) {
    if (!Present(!items.empty() || !null_if_empty)) {
      return;
    }
    if (!items.empty()) {
      Long(std::ssize(items));
    }
    for (const auto& item : items) {
      write(item);
    }
    Long(0);
  }

 private:
  std::string bytes_;
};

}  // namespace calve::iceberg::avro
