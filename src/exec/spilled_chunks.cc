#include "exec/spilled_chunks.h"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <string_view>

#include "common/error.h"

namespace calve::exec {
namespace {

using duckdb::FlatVector;
using duckdb::ListVector;
using duckdb::PhysicalType;
using formats::parquet::ByteBuffer;

// A column is a byte that says whether it has nulls, their mask if so, and then its values. Only
// this process reads it. DuckDB's own serializer makes a std::string of each text that it reads.
class ColumnEncoder {
 public:
  // The column must be flat at every level.
  std::string_view Encode(duckdb::Vector& column, size_t count) {
    bytes_.Clear();
    Add(column, count);
    return bytes_.view();
  }

 private:
  void Add(duckdb::Vector& column, size_t count) {
    const duckdb::ValidityMask& validity = FlatVector::Validity(column);
    bytes_.AppendByte(validity.AllValid() ? 0 : 1);
    if (!validity.AllValid()) {
      AddBytes(validity.GetData(), duckdb::ValidityMask::ValidityMaskSize(count));
    }
    const PhysicalType type = column.GetType().InternalType();
    if (type == PhysicalType::VARCHAR) {
      AddTexts(column, count);
    } else if (type == PhysicalType::STRUCT) {
      for (const auto& field : duckdb::StructVector::GetEntries(column)) {
        Add(*field, count);
      }
    } else if (type == PhysicalType::LIST) {
      AddBytes(FlatVector::GetData(column), count * sizeof(duckdb::list_entry_t));
      const size_t items = ListVector::GetListSize(column);
      AddBytes(&items, sizeof(items));
      Add(ListVector::GetEntry(column), items);
    } else if (duckdb::TypeIsConstantSize(type)) {
      AddBytes(FlatVector::GetData(column), count * duckdb::GetTypeIdSize(type));
    } else {
      throw InternalError(Format("A column of {} cannot be spilled", column.GetType().ToString()));
    }
  }

  void AddTexts(duckdb::Vector& column, size_t count) {
    const duckdb::ValidityMask& validity = FlatVector::Validity(column);
    const std::span texts(FlatVector::GetData<duckdb::string_t>(column), count);
    for (const auto& [row, text] : std::views::enumerate(texts)) {
      const uint32_t size = validity.RowIsValid(row) ? text.GetSize() : 0;
      AddBytes(&size, sizeof(size));
      if (size > 0) {
        AddBytes(text.GetData(), size);
      }
    }
  }

  void AddBytes(const void* from, size_t size) { std::memcpy(bytes_.Extend(size), from, size); }

  ByteBuffer bytes_;
};

class ColumnDecoder {
 public:
  // Long texts go on pointing into the bytes.
  explicit ColumnDecoder(duckdb::buffer_ptr<duckdb::VectorBuffer> bytes)
      : bytes_(std::move(bytes)), next_(duckdb::char_ptr_cast(bytes_->GetData())) {}

  // The column must be flat and have no nulls, as after DataChunk::Reset.
  void Decode(duckdb::Vector& column, size_t count) {
    if (Take<uint8_t>() != 0) {
      duckdb::ValidityMask& validity = FlatVector::Validity(column);
      validity.EnsureWritable();
      TakeBytes(validity.GetData(), duckdb::ValidityMask::ValidityMaskSize(count));
    }
    const PhysicalType type = column.GetType().InternalType();
    if (type == PhysicalType::VARCHAR) {
      TakeTexts(column, count);
    } else if (type == PhysicalType::STRUCT) {
      for (const auto& field : duckdb::StructVector::GetEntries(column)) {
        Decode(*field, count);
      }
    } else if (type == PhysicalType::LIST) {
      TakeBytes(FlatVector::GetData(column), count * sizeof(duckdb::list_entry_t));
      const auto items = Take<size_t>();
      ListVector::Reserve(column, items);
      ListVector::SetListSize(column, items);
      Decode(ListVector::GetEntry(column), items);
    } else {
      TakeBytes(FlatVector::GetData(column), count * duckdb::GetTypeIdSize(type));
    }
  }

 private:
  void TakeTexts(duckdb::Vector& column, size_t count) {
    duckdb::StringVector::AddBuffer(column, bytes_);
    for (duckdb::string_t& text : std::span(FlatVector::GetData<duckdb::string_t>(column), count)) {
      const auto size = Take<uint32_t>();
      text = {next_, size};
      next_ += size;
    }
  }

  template <typename Value>
  Value Take() {
    Value value;
    TakeBytes(&value, sizeof(value));
    return value;
  }

  void TakeBytes(void* to, size_t size) {
    std::memcpy(to, next_, size);
    next_ += size;
  }

  duckdb::buffer_ptr<duckdb::VectorBuffer> bytes_;
  const char* next_;
};

}  // namespace

void SpilledChunks::Append(duckdb::DataChunk& rows) {
  if (waiting_.size() + rows.size() > STANDARD_VECTOR_SIZE) {
    Flush();
  }
  if (waiting_.ColumnCount() == 0) {
    waiting_.Initialize(duckdb::Allocator::DefaultAllocator(), rows.GetTypes());
  }
  // The copy is flat, and its lists hold only the items of these rows.
  waiting_.Append(rows);
  row_count_ += rows.size();
}

void SpilledChunks::Flush() {
  if (waiting_.size() > 0) {
    Chunk chunk{.first_row = row_count_ - waiting_.size(), .rows = waiting_.size()};
    ColumnEncoder encoder;
    for (duckdb::Vector& column : waiting_.data) {
      const std::string_view bytes = encoder.Encode(column, chunk.rows);
      const std::scoped_lock lock(file_->mutex);
      chunk.columns.push_back({file_->bytes.size(), bytes.size()});
      file_->bytes.Append(bytes);
    }
    chunks_.push_back(std::move(chunk));
  }
  waiting_.Destroy();
}

size_t SpilledChunks::ReadChunkWith(size_t row, std::span<const duckdb::column_t> columns,
                                    duckdb::DataChunk& output) const {
  const auto& [first_row, rows, extents] =
      *std::prev(std::ranges::upper_bound(chunks_, row, {}, &Chunk::first_row));
  output.Reset();
  for (const auto& [column, values] : std::views::zip(columns, output.data)) {
    const auto [offset, size] = extents[column];
    auto bytes = duckdb::make_buffer<duckdb::VectorBuffer>(size);
    file_->bytes.Read(offset, {duckdb::char_ptr_cast(bytes->GetData()), size});
    ColumnDecoder(std::move(bytes)).Decode(values, rows);
  }
  output.SetCardinality(rows);
  return first_row;
}

}  // namespace calve::exec
