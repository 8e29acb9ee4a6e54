#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "formats/parquet/byte_buffer.h"
#include "storage/storage.h"

namespace calve::formats::parquet {

// Makes one file of several that FileWriter wrote with one schema, and decodes no page. The new
// file is kStart, the bytes that each call of Add names, and End.
class FileJoiner {
 public:
  static constexpr std::string_view kStart = "PAR1";

  // Returns where the file's row groups begin and end.
  std::pair<uint64_t, uint64_t> Add(storage::InputFile& file, std::string_view location);
  // After at least one Add.
  std::string End() const;

 private:
  std::string first_footer_;
  ByteBuffer row_groups_;
  uint64_t row_group_count_ = 0;
  int64_t row_count_ = 0;
  // Of the row groups so far.
  uint64_t bytes_ = 0;
};

}  // namespace calve::formats::parquet
