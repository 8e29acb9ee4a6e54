#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "common/error.h"

namespace calve::formats::parquet {

// "Cannot read the Parquet file LOCATION: it CAUSE."
Error UnreadableFile(std::string_view location, std::string_view cause);

// Walks through a footer in Thrift's compact protocol, and allocates nothing. A visitor may take
// the value that is next, with one of the three calls, and it is skipped otherwise. They throw if
// it is of another kind, or damaged.
class ThriftReader {
 public:
  // A struct comes first. The bytes and the location must outlive the reader.
  ThriftReader(std::string_view bytes, std::string_view location)
      : rest_(bytes), location_(location) {}

  // `visit` is told each field's number.
  void Struct(const std::function<void(int)>& visit);
  void List(const std::function<void()>& visit);
  int64_t Integer();

  // The bytes that have not been taken.
  std::string_view rest() const { return rest_; }

 private:
  enum class Type : uint8_t {
    kNone,
    kTrue,
    kFalse,
    kByte,
    kI16,
    kI32,
    kI64,
    kDouble,
    kBinary,
    kList,
    kSet,
    kMap,
    kStruct,
  };

  void SkipValue();
  std::string_view TakeBytes(uint64_t count);
  uint64_t TakeVarint();
  int64_t TakeSigned();
  void Require(bool is_sound) const;

  std::string_view rest_;
  std::string_view location_;
  // Of the value that is next, until it is taken.
  Type next_ = Type::kStruct;
  int depth_ = 0;
};

}  // namespace calve::formats::parquet
