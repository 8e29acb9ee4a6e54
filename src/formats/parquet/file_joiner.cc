#include "formats/parquet/file_joiner.h"

#include <algorithm>

#include "formats/parquet/thrift_reader.h"

namespace calve::formats::parquet {
namespace {

// The numbers of fields in parquet.thrift.
enum JoinedField : uint8_t {
  kFileRowCount = 3,
  kFileRowGroups = 4,
  kGroupColumns = 1,
  kGroupOffset = 5,
  kChunkMetadata = 3,
  kChunkOffsetIndex = 4,
  kDataPageOffset = 9,
  kDictionaryPageOffset = 11,
  kBloomFilterOffset = 14,
};

std::string ReadFooterOf(storage::InputFile& file, std::string_view location) {
  std::string tail(sizeof(uint32_t) + FileJoiner::kStart.size(), '\0');
  file.ReadAt(file.size() - tail.size(), tail);
  const auto size = Load<uint32_t>(tail.data());
  if (!tail.ends_with(FileJoiner::kStart) || size > file.size() - tail.size()) {
    throw UnreadableFile(location, "has a damaged footer");
  }
  std::string footer(size, '\0');
  file.ReadAt(file.size() - tail.size() - size, footer);
  return footer;
}

// Copies what a reader passes, with other bytes in the place of some values.
class ThriftCopy {
 public:
  ThriftCopy(ThriftReader& reader, ByteBuffer& output)
      : reader_(reader), output_(output), copied_(reader.rest().data()) {}

  void CatchUp() { output_.Append({std::exchange(copied_, here()), here()}); }
  void LeaveOut() { copied_ = here(); }

  // For an integer that is next, and that is not negative.
  template <typename Change>
  void Replace(const Change& change) {
    CatchUp();
    output_.AppendVarint(static_cast<uint64_t>(change(reader_.Integer())) << 1);
    LeaveOut();
  }

 private:
  const char* here() const { return reader_.rest().data(); }

  ThriftReader& reader_;
  ByteBuffer& output_;
  const char* copied_;
};

void CopyMovedRowGroup(ThriftReader& reader, uint64_t distance, ByteBuffer& output) {
  ThriftCopy copy(reader, output);
  const auto move = [&] { copy.Replace([&](int64_t offset) { return offset + distance; }); };
  const auto visit_metadata = [&](int field) {
    if (field == kDataPageOffset || field == kDictionaryPageOffset || field == kBloomFilterOffset) {
      move();
    }
  };
  const auto visit_chunk = [&](int field) {
    Check(field < kChunkOffsetIndex, "A file to join has no page index");
    if (field == kChunkMetadata) {
      reader.Struct(visit_metadata);
    }
  };
  reader.Struct([&](int field) {
    if (field == kGroupColumns) {
      reader.List([&] { reader.Struct(visit_chunk); });
    } else if (field == kGroupOffset) {
      move();
    }
  });
  copy.CatchUp();
}

void AppendStructListHeader(uint64_t size, ByteBuffer& output) {
  constexpr uint8_t kStructElements = 12;
  constexpr uint64_t kLongList = 15;
  output.AppendByte(std::min(size, kLongList) << 4 | kStructElements);
  if (size >= kLongList) {
    output.AppendVarint(size);
  }
}

}  // namespace

std::pair<uint64_t, uint64_t> FileJoiner::Add(storage::InputFile& file, std::string_view location) {
  const std::string footer = ReadFooterOf(file, location);
  ThriftReader reader(footer, location);
  reader.Struct([&](int field) {
    if (field == kFileRowCount) {
      row_count_ += reader.Integer();
    } else if (field == kFileRowGroups) {
      reader.List([&] {
        CopyMovedRowGroup(reader, bytes_, row_groups_);
        ++row_group_count_;
      });
    }
  });
  if (first_footer_.empty()) {
    first_footer_ = footer;
  }
  const uint64_t end = file.size() - kStart.size() - sizeof(uint32_t) - footer.size();
  bytes_ += end - kStart.size();
  return {kStart.size(), end};
}

std::string FileJoiner::End() const {
  ByteBuffer end;
  ThriftReader reader(first_footer_, "the first piece");
  ThriftCopy copy(reader, end);
  reader.Struct([&](int field) {
    if (field == kFileRowCount) {
      copy.Replace([&](int64_t /*own*/) { return row_count_; });
    } else if (field == kFileRowGroups) {
      copy.CatchUp();
      reader.List([] {});
      copy.LeaveOut();
      AppendStructListHeader(row_group_count_, end);
      end.Append(row_groups_.view());
    }
  });
  copy.CatchUp();
  const auto size = static_cast<uint32_t>(end.size());
  Store(end.Extend(sizeof(size)), size);
  end.Append(kStart);
  return std::string(end.view());
}

}  // namespace calve::formats::parquet
