#include "exec/database/column_reader.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>
#include <utility>

#include "common/error.h"
#include "common/values/number_text.h"
#include "formats/csv/digit_words.h"
#include "plan/char_type.h"
#include "plan/name.h"

namespace calve::exec {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using formats::csv::LoadWord;
using plan::TypeKind;
using sources::database::Form;

constexpr BadValue kMisfit{"does not fit that type"};

template <typename Value>
void Put(duckdb::Vector& vector, idx_t row, Value value) {
  FlatVector::GetDataUnsafe<Value>(vector)[row] = value;
}

template <typename Value>
void PutOrNull(duckdb::Vector& vector, idx_t row, std::optional<Value> value) {
  value ? Put(vector, row, *value) : FlatVector::SetNull(vector, row, true);
}

// Up to 8 bytes as one word, by two loads that may overlap. No byte beyond them is read.
uint64_t LoadShort(std::string_view bytes) {
  const char* start = bytes.begin();
  const size_t size = bytes.size();
  if (size >= 4) {
    return LoadWord<uint32_t>(start) | uint64_t{LoadWord<uint32_t>(start + size - 4)}
                                           << (8 * (size - 4));
  }
  if (size >= 2) {
    return LoadWord<uint16_t>(start) | uint64_t{LoadWord<uint16_t>(start + size - 2)}
                                           << (8 * (size - 2));
  }
  return size == 0 ? 0 : LoadWord<uint8_t>(start);
}

// A short value is put together in registers. string_t's constructor would write it to memory in
// pieces, and reading those back whole stalls the processor.
void PutBytes(duckdb::Vector& vector, idx_t row, std::string_view bytes) {
  const size_t size = bytes.size();
  if (size > duckdb::string_t::INLINE_LENGTH) {
    Put(vector, row, duckdb::StringVector::AddStringOrBlob(vector, bytes.begin(), size));
    return;
  }
  const size_t prefix = std::min<size_t>(size, duckdb::string_t::PREFIX_LENGTH);
  const std::array words{size | LoadShort(bytes.substr(0, prefix)) << 32,
                         LoadShort(bytes.substr(prefix))};
  Put(vector, row, std::bit_cast<duckdb::string_t>(words));
}

void PutDecimal(duckdb::Vector& vector, idx_t row, Int128 unscaled) {
  switch (vector.GetType().InternalType()) {
    case duckdb::PhysicalType::INT16:
      return Put(vector, row, static_cast<int16_t>(unscaled));
    case duckdb::PhysicalType::INT32:
      return Put(vector, row, static_cast<int32_t>(unscaled));
    case duckdb::PhysicalType::INT64:
      return Put(vector, row, static_cast<int64_t>(unscaled));
    default:
      return Put(
          vector, row,
          duckdb::hugeint_t(static_cast<int64_t>(unscaled >> 64), static_cast<uint64_t>(unscaled)));
  }
}

template <typename Number>
Number Require(std::optional<Number> number) {
  if (!number) {
    throw BadValue(kMisfit);
  }
  return *number;
}

template <typename Number>
std::optional<Number> ParsePlain(std::string_view text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// The usual decimal: up to 18 digits, with exactly `scale` of them after the point.
std::optional<int64_t> ParseShortDecimal(std::string_view text, size_t scale) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  if (text.size() > 18 || text.size() <= scale) {
    return std::nullopt;
  }
  const size_t point = scale == 0 ? text.size() : text.size() - scale - 1;
  int64_t number = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto digit = static_cast<uint8_t>(text[i] - '0');
    if (i == point ? text[i] != '.' : digit > 9) {
      return std::nullopt;
    }
    number = i == point ? number : number * 10 + digit;
  }
  return is_negative ? -number : number;
}

bool HasDigitsBeyond(std::string_view text, size_t scale) {
  const size_t point = text.find('.');
  return point != std::string_view::npos && text.find_last_not_of('0') > point + scale;
}

uint64_t BigEndian(std::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) {
    number = number << 8 | static_cast<uint8_t>(byte);
  }
  return number;
}

bool IsUtf8(std::string_view text) {
  uint64_t any = 0;
  std::string_view rest = text;
  for (; rest.size() > sizeof(any); rest.remove_prefix(sizeof(any))) {
    any |= LoadWord(rest.begin());
  }
  return ((any | LoadShort(rest)) & formats::csv::EachByte(0x80)) == 0 ||
         duckdb::Value::StringIsValid(text.data(), text.size());
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kMostShown = 80;
  std::string shown(text.substr(0, kMostShown));
  if (!IsUtf8(shown)) {
    std::ranges::replace_if(shown, [](char byte) { return (byte & 0x80) != 0; }, '?');
  }
  return text.size() > kMostShown ? shown + "..." : shown;
}

bool Accept(std::string_view& text, char mark) {
  const bool found = text.starts_with(mark);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

}  // namespace

ColumnReader::ColumnReader(const sources::database::Table& table, size_t position)
    : table_(table),
      column_(table.columns[position]),
      is_exact_(table.settings.conventions.exact),
      padded_length_(plan::CharLength(column_.type)),
      times_(column_, table.settings) {
  if (column_.form == Form::kUnreadable) {
    throw Unsupported(Format("the type of the elements of the array {}", plan::Quote(column_.name)))
        .WithHint("Read a query or a view that casts it to text[].");
  }
}

void ColumnReader::Store(std::string_view text, duckdb::Vector& vector, idx_t row) {
  try {
    StoreValue(text, column_.type, vector, row);
  } catch (const BadValue& fault) {
    throw Error("INVALID_DATABASE_VALUE", "The column {} of {} is {}, and its value '{}' {}.",
                plan::Quote(column_.name), table_.from, column_.type.ToSql(), Excerpt(text),
                fault.cause)
        .WithHint(fault.hint);
  }
}

void ColumnReader::StoreValue(std::string_view text, const plan::DataType& type,
                              duckdb::Vector& vector, idx_t row) {
  switch (text.data() == nullptr ? TypeKind::kNull : type.kind()) {
    case TypeKind::kNull:
      return FlatVector::SetNull(vector, row, true);
    case TypeKind::kBoolean:
      return Put(vector, row, Boolean(text));
    case TypeKind::kByte:
      return Put(vector, row, WholeNumber<int8_t>(text));
    case TypeKind::kShort:
      return Put(vector, row, WholeNumber<int16_t>(text));
    case TypeKind::kInt:
      return Put(vector, row, WholeNumber<int32_t>(text));
    case TypeKind::kLong:
      return Put(vector, row, WholeNumber<int64_t>(text));
    case TypeKind::kFloat:
      return Put(vector, row,
                 Require(ParsePlain<float>(text).or_else([&] { return ParseFloat(text); })));
    case TypeKind::kDouble:
      return Put(vector, row,
                 Require(ParsePlain<double>(text).or_else([&] { return ParseDouble(text); })));
    case TypeKind::kDecimal:
      return PutDecimal(vector, row, Decimal(text, type));
    case TypeKind::kString:
      return PutBytes(vector, row, Text(text));
    case TypeKind::kBinary:
      return PutBytes(vector, row, Bytes(text));
    case TypeKind::kDate:
      return PutOrNull(vector, row, times_.Date(text));
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampNtz:
      return PutOrNull(vector, row, times_.Timestamp(text));
    case TypeKind::kArray:
      // Bounds such as [0:2]= may come first.
      text.remove_prefix(text.starts_with('[') ? text.find('=') + 1 : 0);
      return StoreArray(text, type, vector, row);
    default:
      throw InternalError("A database's column has a type that cannot be read");
  }
}

void ColumnReader::StoreArray(std::string_view& text, const plan::DataType& type,
                              duckdb::Vector& vector, idx_t row) {
  const auto wrong_depth = [] {
    return BadValue{"has another number of dimensions",
                    "Read a query or a view that casts it to text."};
  };
  if (!Accept(text, '{')) {
    throw wrong_depth();
  }
  const idx_t start = duckdb::ListVector::GetListSize(vector);
  idx_t end = start;
  for (; !Accept(text, '}'); ++end) {
    if (end > start && !Accept(text, ',')) {
      throw BadValue(kMisfit);
    }
    duckdb::ListVector::Reserve(vector, end + 1);
    duckdb::Vector& elements = duckdb::ListVector::GetEntry(vector);
    if (type.element().is(TypeKind::kArray)) {
      StoreArray(text, type.element(), elements, end);
    } else if (text.starts_with('{')) {
      throw wrong_depth();
    } else {
      StoreValue(TakeElement(text), type.element(), elements, end);
    }
    duckdb::ListVector::SetListSize(vector, end + 1);
  }
  Put(vector, row, duckdb::list_entry_t(start, end - start));
}

std::string_view ColumnReader::TakeElement(std::string_view& text) {
  if (!Accept(text, '"')) {
    const std::string_view element = text.substr(0, text.find_first_of(",}"));
    text.remove_prefix(element.size());
    return element == "NULL" ? std::string_view() : element;
  }
  element_.clear();
  while (!Accept(text, '"')) {
    Accept(text, '\\');
    if (text.empty()) {
      throw BadValue(kMisfit);
    }
    element_.push_back(text.front());
    text.remove_prefix(1);
  }
  return element_;
}

bool ColumnReader::Boolean(std::string_view text) const {
  if (column_.form == Form::kBits) {
    return BigEndian(text) != 0;
  }
  const std::optional<int64_t> number = ParsePlain<int64_t>(text);
  if (!number) {
    return Require(ParseBoolean(text));
  }
  if (is_exact_ && *number != 0 && *number != 1) {
    throw BadValue{"is neither 0 nor 1", "Add tinyInt1isBit=false to the URL to read numbers."};
  }
  // Connector/J's rule.
  return *number > 0 || *number == -1;
}

template <typename Integer>
Integer ColumnReader::WholeNumber(std::string_view text) const {
  std::optional<int64_t> number = column_.form == Form::kBits
                                      ? static_cast<int64_t>(BigEndian(text))
                                      : ParseShortDecimal(text, /*scale=*/0);
  if (!number) {
    number = ParsePlain<int64_t>(text);
  }
  if (!number) {
    number = ParseInteger(text, /*drop_fraction=*/!is_exact_);
  }
  if (!std::in_range<Integer>(Require(number))) {
    throw BadValue(kMisfit);
  }
  return static_cast<Integer>(*number);
}

Int128 ColumnReader::Decimal(std::string_view text, const plan::DataType& type) const {
  std::optional<Int128> unscaled = ParseShortDecimal(text, type.scale());
  if (!unscaled) {
    if (is_exact_ && HasDigitsBeyond(text, type.scale())) {
      throw BadValue{"would be rounded", "Read a view that rounds it, or that makes it text."};
    }
    if (const auto parsed = ParseDecimal(text, type.scale())) {
      unscaled = *parsed;
    }
  }
  if (!decimal::Fits(Require(unscaled), type.precision())) {
    throw BadValue(kMisfit);
  }
  return *unscaled;
}

std::string_view ColumnReader::Text(std::string_view text) {
  if (!IsUtf8(text)) {
    throw BadValue{"is not UTF-8"};
  }
  if (padded_length_ == 0) {
    return text;
  }
  const size_t length =
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
  return converted_.assign(text).append(padded_length_ - std::min(length, padded_length_), ' ');
}

std::string_view ColumnReader::Bytes(std::string_view text) {
  converted_.clear();
  if (column_.form == Form::kHex) {
    if (!text.starts_with("\\x")) {
      throw BadValue{"is not in hexadecimal"};
    }
    for (size_t i = 2; i + 1 < text.size(); i += 2) {
      const auto value = [](char digit) { return (digit & 0xF) + (digit > '9' ? 9 : 0); };
      converted_.push_back(static_cast<char>(value(text[i]) << 4 | value(text[i + 1])));
    }
    return converted_;
  }
  if (column_.form == Form::kBits && !is_exact_) {
    // Spark spells each byte out with Integer.toBinaryString, which extends its sign.
    for (const char byte : text) {
      converted_ += Format("{:b}", static_cast<uint32_t>(int32_t{static_cast<int8_t>(byte)}));
    }
    return converted_;
  }
  return text;
}

}  // namespace calve::exec
