#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/properties.h"

// Thrift's binary protocol.
namespace calve::catalog::hive {

enum class WireType : uint8_t {
  kStop = 0,
  kBool = 2,
  kByte = 3,
  kDouble = 4,
  kI16 = 6,
  kI32 = 8,
  kI64 = 10,
  kString = 11,
  kStruct = 12,
  kMap = 13,
  kSet = 14,
  kList = 15,
  kUuid = 16,
};

// Gives the next so many bytes, which stay valid until the next call, or throws.
using ByteSource = std::function<std::string_view(size_t)>;

// A value of any type. It needs no schema, so a struct that is read, changed and written back keeps
// the fields that Calve does not know.
class Value {
 public:
  using Field = std::pair<int16_t, Value>;

  // A struct without fields.
  Value() = default;

  static Value Bool(bool value) { return Scalar(WireType::kBool, value ? 1 : 0); }
  static Value I32(int32_t value) { return Scalar(WireType::kI32, value); }
  static Value I64(int64_t value) { return Scalar(WireType::kI64, value); }
  static Value Text(std::string_view text);
  static Value Struct(std::initializer_list<Field> fields);
  static Value List(WireType element_type, std::vector<Value> elements);
  static Value TextList(const std::vector<std::string>& texts);
  static Value TextMap(const Properties& entries);

  // Throws CATALOG_UNAVAILABLE for bytes that are no such value.
  static Value Read(WireType type, const ByteSource& source) { return Read(type, source, 0); }
  void AppendTo(std::string& bytes) const;

  // A struct's field. One that is missing gives an empty value for each of the accessors below.
  const Value& operator[](int16_t id) const;
  bool Has(int16_t id) const;
  void Set(int16_t id, Value value);
  void Erase(int16_t id);
  const std::vector<int16_t>& ids() const { return ids_; }

  int64_t number() const { return number_; }
  const std::string& text() const { return text_; }
  // Of a list or a set.
  const std::vector<Value>& elements() const { return children_; }
  std::vector<std::string> texts() const;
  Properties text_map() const;

 private:
  static Value Scalar(WireType type, int64_t number);
  static Value Read(WireType type, const ByteSource& source, int depth);
  void ReadFields(const ByteSource& source, int depth);
  void ReadElements(const ByteSource& source, int depth);

  WireType type_ = WireType::kStruct;
  WireType key_type_ = WireType::kStop;
  WireType element_type_ = WireType::kStop;
  // A double's bits too.
  int64_t number_ = 0;
  std::string text_;
  // A struct's fields, a list's elements, or a map's keys and values in turn.
  std::vector<Value> children_;
  std::vector<int16_t> ids_;
};

}  // namespace calve::catalog::hive
