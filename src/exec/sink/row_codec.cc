#include "exec/sink/row_codec.h"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "common/error.h"
#include "common/int128.h"
#include "formats/text_ref.h"

namespace calve::exec {
namespace {

using formats::TextRef;
using parquet::ColumnView;
using parquet::Field;
using parquet::ListEntry;
using parquet::Load;
using parquet::Store;

// A value is a tag byte, which is zero for NULL, and then what one of the codecs below writes.
// Each codec's Write sets the tag, and its Read gets it.
constexpr char kNull = 0;
constexpr char kPresent = 1;

// Few enough that their bytes stay in cache while each column takes its turn.
constexpr size_t kDecodedRows = 1024;
constexpr size_t kTileRows = 128;

size_t SizeOfAny(const Field& field, const ColumnView& column, size_t position);
char* WriteAny(const Field& field, const ColumnView& column, size_t position, char* out);
const char* ReadAny(const Field& field, DecodedColumn& column, size_t position, const char* in);

// Makes room for `count` more values, none NULL, and returns the position of the first.
size_t Extend(const Field& field, DecodedColumn& column, size_t count) {
  column.values.Extend(count * InputWidth(field));
  column.size += count;
  column.validity.resize((column.size + 63) / 64, ~uint64_t{0});
  for (size_t i = 0; field.kind == parquet::Kind::kStruct && i < field.children.size(); ++i) {
    Extend(field.children[i], column.children[i], count);
  }
  return column.size - count;
}

template <typename Value>
struct FixedCodec {
  size_t Size(const ColumnView& /*column*/, size_t /*position*/) const { return sizeof(Value); }

  char* Write(const ColumnView& column, size_t position, char* out) const {
    *out = kPresent;
    Store(out + 1, column.At<Value>(position));
    return out + 1 + sizeof(Value);
  }

  const char* Read(DecodedColumn& column, size_t position, const char* in) const {
    Store(column.values.data() + position * sizeof(Value), Load<Value>(in + 1));
    return in + 1 + sizeof(Value);
  }
};

// The tag is one more than the size, or kLongTag and then the size.
struct TextCodec {
  static constexpr uint32_t kLongTag = 255;

  static const TextRef& At(const ColumnView& column, size_t position) {
    return static_cast<const TextRef*>(column.values)[position];
  }

  size_t Size(const ColumnView& column, size_t position) const {
    const size_t size = At(column, position).size;
    return size + (size + 1 < kLongTag ? 0 : sizeof(uint32_t));
  }

  char* Write(const ColumnView& column, size_t position, char* out) const {
    const std::string_view text = At(column, position).view();
    *out++ = static_cast<char>(std::min<size_t>(text.size() + 1, kLongTag));
    if (text.size() + 1 >= kLongTag) {
      Store(out, static_cast<uint32_t>(text.size()));
      out += sizeof(uint32_t);
    }
    std::memcpy(out, text.data(), text.size());
    return out + text.size();
  }

  const char* Read(DecodedColumn& column, size_t position, const char* in) const {
    uint32_t size = static_cast<uint8_t>(*in++) - 1;
    if (size + 1 == kLongTag) {
      size = Load<uint32_t>(in);
      in += sizeof(uint32_t);
    }
    StoreTextRef({in, size}, column.values.data() + position * sizeof(TextRef));
    return in + size;
  }
};

// A struct is its fields in turn. A list or a map is a count, and each entry's fields in turn.
struct NestedCodec {
  const Field& field;

  ListEntry Entries(const ColumnView& column, size_t position) const {
    return field.is_repeated() ? column.At<ListEntry>(position) : ListEntry{position, 1};
  }

  size_t Size(const ColumnView& column, size_t position) const {
    const auto [offset, length] = Entries(column, position);
    size_t size = field.is_repeated() ? sizeof(uint32_t) : 0;
    for (size_t entry = offset; entry < offset + length; ++entry) {
      for (size_t i = 0; i < field.children.size(); ++i) {
        size += SizeOfAny(field.children[i], column.children[i], entry);
      }
    }
    return size;
  }

  char* Write(const ColumnView& column, size_t position, char* out) const {
    const auto [offset, length] = Entries(column, position);
    *out++ = kPresent;
    if (field.is_repeated()) {
      Store(out, static_cast<uint32_t>(length));
      out += sizeof(uint32_t);
    }
    for (size_t entry = offset; entry < offset + length; ++entry) {
      for (size_t i = 0; i < field.children.size(); ++i) {
        out = WriteAny(field.children[i], column.children[i], entry, out);
      }
    }
    return out;
  }

  const char* Read(DecodedColumn& column, size_t position, const char* in) const {
    ListEntry entries{position, 1};
    ++in;
    if (field.is_repeated()) {
      entries.length = Load<uint32_t>(in);
      in += sizeof(uint32_t);
      for (size_t i = 0; i < field.children.size(); ++i) {
        entries.offset = Extend(field.children[i], column.children[i], entries.length);
      }
      Store(column.values.data() + position * sizeof(ListEntry), entries);
    }
    for (size_t entry = entries.offset; entry < entries.offset + entries.length; ++entry) {
      for (size_t i = 0; i < field.children.size(); ++i) {
        in = ReadAny(field.children[i], column.children[i], entry, in);
      }
    }
    return in;
  }
};

template <typename Action>
auto WithCodec(const Field& field, const Action& action) {
  if (field.is_nested()) {
    return action(NestedCodec{field});
  }
  if (field.holds_text_refs()) {
    return action(TextCodec{});
  }
  switch (InputWidth(field)) {
    case 1:
      return action(FixedCodec<uint8_t>{});
    case 2:
      return action(FixedCodec<uint16_t>{});
    case 4:
      return action(FixedCodec<uint32_t>{});
    case 8:
      return action(FixedCodec<uint64_t>{});
    default:
      return action(FixedCodec<UInt128>{});
  }
}

size_t SizeOf(const auto& codec, const ColumnView& column, size_t position) {
  return 1 + (column.IsValid(position) ? codec.Size(column, position) : 0);
}

char* Write(const auto& codec, const ColumnView& column, size_t position, char* out) {
  if (column.IsValid(position)) {
    return codec.Write(column, position, out);
  }
  *out = kNull;
  return out + 1;
}

const char* Read(const auto& codec, DecodedColumn& column, size_t position, const char* in) {
  if (*in != kNull) {
    return codec.Read(column, position, in);
  }
  column.validity[position / 64] &= ~(uint64_t{1} << (position % 64));
  column.has_null = true;
  return in + 1;
}

size_t SizeOfAny(const Field& field, const ColumnView& column, size_t position) {
  return WithCodec(field, [&](auto codec) { return SizeOf(codec, column, position); });
}

char* WriteAny(const Field& field, const ColumnView& column, size_t position, char* out) {
  return WithCodec(field, [&](auto codec) { return Write(codec, column, position, out); });
}

const char* ReadAny(const Field& field, DecodedColumn& column, size_t position, const char* in) {
  return WithCodec(field, [&](auto codec) { return Read(codec, column, position, in); });
}

// Calls `action(column, position, row)` for each row. The usual case, of all rows and no NULLs,
// gets a copy of the view that no write can alias, so that the compiler drops its tests from the
// loop.
template <typename Codec, typename Action>
void ForEachRow(const ColumnView& column, parquet::Rows rows, const Action& action) {
  if (std::is_same_v<Codec, NestedCodec> || column.validity != nullptr ||
      rows.selection != nullptr) {
    for (size_t row = 0; row < rows.count; ++row) {
      action(column, rows[row], row);
    }
    return;
  }
  const ColumnView plain{.values = column.values};
  for (size_t row = 0; row < rows.count; ++row) {
    action(plain, rows.first + row, row);
  }
}

template <typename Codec>
void AddSizes(Codec codec, const ColumnView& column, parquet::Rows rows, size_t* sizes) {
  ForEachRow<Codec>(column, rows, [=](const ColumnView& view, size_t position, size_t row) {
    sizes[row] += SizeOf(codec, view, position);
  });
}

template <typename Codec>
void WriteAll(Codec codec, const ColumnView& column, parquet::Rows rows, char** cursors) {
  ForEachRow<Codec>(column, rows, [=](const ColumnView& view, size_t position, size_t row) {
    cursors[row] = Write(codec, view, position, cursors[row]);
  });
}

std::vector<DecodedColumn> MakeColumns(std::span<const Field> fields) {
  std::vector<DecodedColumn> columns;
  for (const Field& field : fields) {
    columns.push_back({.children = MakeColumns(field.children)});
  }
  return columns;
}

void Clear(std::vector<DecodedColumn>& columns) {
  for (DecodedColumn& column : columns) {
    column.values.Clear();
    column.validity.clear();
    column.size = 0;
    column.has_null = false;
    Clear(column.children);
  }
}

std::vector<ColumnView> View(const std::vector<DecodedColumn>& columns) {
  std::vector<ColumnView> views;
  views.reserve(columns.size());
  for (const DecodedColumn& column : columns) {
    views.push_back({.values = column.values.data(),
                     .validity = column.has_null ? column.validity.data() : nullptr,
                     .children = View(column.children)});
  }
  return views;
}

}  // namespace

std::span<const size_t> RowEncoder::Encode(std::span<const ColumnView> columns, parquet::Rows rows,
                                           parquet::ByteBuffer& output) {
  // These are the rows' sizes at first.
  starts_.assign(rows.count, sizeof(uint32_t));
  for (size_t i = 0; i < fields_.size(); ++i) {
    WithCodec(fields_[i], [&](auto codec) { AddSizes(codec, columns[i], rows, starts_.data()); });
  }
  for (size_t& start : starts_) {
    if (start > UINT32_MAX) {
      throw Unsupported("partitioning a row of more than 4 GB");
    }
    const auto size = static_cast<uint32_t>(std::exchange(start, output.size()));
    Store(output.Extend(size), size);
  }
  cursors_.resize(rows.count);
  char** cursors = cursors_.data();
  for (size_t row = 0; row < rows.count; ++row) {
    cursors[row] = output.data() + starts_[row] + sizeof(uint32_t);
  }
  for (size_t first = 0; first < rows.count; first += kTileRows) {
    const parquet::Rows tile = rows.Slice(first, std::min(kTileRows, rows.count - first));
    for (size_t i = 0; i < fields_.size(); ++i) {
      WithCodec(fields_[i],
                [&](auto codec) { WriteAll(codec, columns[i], tile, cursors + first); });
    }
  }
  return starts_;
}

RowDecoder::RowDecoder(std::span<const Field> fields)
    : fields_(fields), columns_(MakeColumns(fields)) {}

RowDecoder::Batch RowDecoder::Decode(std::string_view& rows) {
  cursors_.clear();
  while (!rows.empty() && cursors_.size() < kDecodedRows) {
    cursors_.push_back(rows.begin() + sizeof(uint32_t));
    rows.remove_prefix(RowAt(rows.begin()).size());
  }
  Clear(columns_);
  for (size_t i = 0; i < fields_.size(); ++i) {
    Extend(fields_[i], columns_[i], cursors_.size());
    WithCodec(fields_[i], [&column = columns_[i], cursors = std::span(cursors_)](auto codec) {
      for (size_t row = 0; row < cursors.size(); ++row) {
        cursors[row] = Read(codec, column, row, cursors[row]);
      }
    });
  }
  return {.columns = View(columns_), .row_count = cursors_.size()};
}

}  // namespace calve::exec
