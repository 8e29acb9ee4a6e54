#include "formats/csv/scanner.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "common/strings.h"
#include "formats/csv/date_text.h"
#include "formats/csv/nested_value.h"
#include "formats/csv/number_text.h"
#include "formats/csv/value_parser.h"
#include "formats/text_ref.h"

namespace calve::formats::csv {
namespace {

// The rows that may hold `null_value`, bare or in quotes, which a kernel would take for a value.
uint64_t RowsThatMayHold(const Tile& tile, std::string_view null_value) {
  uint64_t rows = 0;
  for (size_t row = 0; row < tile.count; ++row) {
    const std::string_view field = tile.field(row);
    const bool matches = field == null_value || (field.size() == null_value.size() + 2 &&
                                                 field.substr(1).starts_with(null_value));
    rows |= uint64_t{matches} << row;
  }
  return rows;
}

void StoreText(std::string_view text, void* output) {
  *static_cast<TextRef*>(output) = TextRef::Of(text);
}

std::string HintFor(std::string_view text, const FieldFormat& format, const ValueOptions& options) {
  if (LooksLikeNull(text)) {
    return Format("If it means NULL, use --option 'nullValue={}'.", text);
  }
  if (format.is_nested()) {
    return "Arrays, maps and structs are read as JSON.";
  }
  if (format.has_date()) {
    const std::optional<DateTime> value = ScanDateTime(text, format.date_reading, options);
    if (value && value->micros_of_day) {
      return "The column cannot hold its time or its offset, and Calve does not drop them.";
    }
    return format.kind == FieldKind::kDate
               ? "--option dateFormat=PATTERN says how dates are written, such as dd/MM/yy."
               : "--option timestampFormat=PATTERN says how timestamps are written, such as "
                 "'dd/MM/yy HH:mm'. They are kept to the microsecond.";
  }
  if (format.is_number() && ScanNumber(text, format.decimal_mark)) {
    return "The number does not fit the type, and Calve does not round it.";
  }
  if (format.is_number() && FitsAnotherNotation(text, format, options)) {
    return "--option locale=en-US reads 1,234.5, and --option locale=de-DE reads 1.234,5.";
  }
  return "";
}

}  // namespace

Scanner::Scanner(const ScanSpec& spec, BlockQueue& queue, std::vector<size_t> columns)
    : spec_(spec), queue_(queue), columns_(std::move(columns)), bad_values_(columns_.size()) {}

size_t Scanner::Read(std::span<const ColumnOutput> outputs) {
  try {
    while (true) {
      if (const size_t rows = current_ ? ParseBatch(outputs) : 0; rows > 0) {
        return rows;
      }
      current_ = queue_.Next(std::move(current_));
      if (!current_) {
        return 0;
      }
      block_index_ = current_->index;
      Start(*current_);
    }
  } catch (const Error&) {
    ThrowIfEarlierBlockIsBad(outputs);
    throw;
  }
}

// Other threads are still in those blocks. Parsing them again is simpler than waiting for them.
void Scanner::ThrowIfEarlierBlockIsBad(std::span<const ColumnOutput> outputs) {
  const uint64_t failed = current_ ? current_->index : std::numeric_limits<uint64_t>::max();
  for (const std::shared_ptr<const QueuedBlock>& earlier : queue_.UnfinishedBefore(failed)) {
    Start(*earlier);
    while (ParseBatch(outputs) > 0) {
    }
  }
}

void Scanner::Start(const QueuedBlock& queued) {
  file_ = &spec_.files[queued.file];
  cursor_.Start(queued.block, *file_, spec_);
}

size_t Scanner::ParseBatch(std::span<const ColumnOutput> outputs) {
  while (true) {
    const size_t rows = cursor_.Next();
    ParseRows(rows, outputs);
    if (cursor_.bad_rows().empty()) [[likely]] {
      return rows;
    }
    const size_t good_rows = cursor_.DropRejected();
    ReportBadRows();
    // Parsing the others again closes the gaps, and costs a clean batch nothing.
    if (good_rows < rows) {
      ParseRows(good_rows, outputs);
    }
    if (good_rows > 0) {
      return good_rows;
    }
  }
}

void Scanner::ParseRows(size_t count, std::span<const ColumnOutput> outputs) {
  quoted_text_.Start(cursor_.block());
  for (size_t first_row = 0; first_row < count; first_row += kTileRows) {
    uint64_t bad_rows = 0;
    for (size_t i = 0; i < columns_.size(); ++i) {
      bad_values_[i] = ParseColumn(columns_[i], first_row, outputs[i]);
      bad_rows |= bad_values_[i];
    }
    if (bad_rows != 0) [[unlikely]] {
      RejectOrThrow(first_row, bad_rows);
    }
  }
}

void Scanner::RejectOrThrow(size_t first_row, uint64_t rows) {
  for (; rows != 0; rows &= rows - 1) {
    const int row = std::countr_zero(rows);
    const auto bad =
        std::ranges::find_if(bad_values_, [&](uint64_t bits) { return (bits >> row & 1) != 0; });
    Error error = BadValue(columns_[bad - bad_values_.begin()], first_row + row);
    if (!spec_.on_rejected || error.error_class() == kMisfit) {
      throw std::move(error);
    }
    cursor_.Reject(first_row + row, std::move(error));
  }
}

void Scanner::ReportBadRows() {
  if (!rejected_csv_) {
    rejected_csv_.emplace(spec_);
  }
  RejectedRows rejected{.block = block_index_};
  for (const RowCursor::BadRow& row : cursor_.bad_rows()) {
    rejected_csv_->Append(row, cursor_, *file_, rejected.text);
    rejected.Count(row.error);
  }
  spec_.on_rejected(rejected);
}

uint64_t Scanner::ParseColumn(size_t column, size_t first_row, const ColumnOutput& output) {
  const FieldFormat& format = spec_.columns[column].format;
  const std::optional<size_t> field = file_->fields[column];
  const Tile tile = cursor_.TileAt(first_row, field.value_or(0));
  const size_t value_bytes = format.value_bytes();
  char* values = static_cast<char*>(output.values) + first_row * value_bytes;
  uint64_t& validity = output.validity[first_row / kTileRows];
  if (!field) {
    std::memset(values, 0, tile.count * value_bytes);
    validity = ~tile.all_rows();
    return 0;
  }

  TileResult result = ParseTile(tile, format, spec_.values.zone, values);
  if (format.kind == FieldKind::kText && result.unparsed != 0) {
    result.unparsed = quoted_text_.Parse(tile, result.unparsed, reinterpret_cast<TextRef*>(values));
  }
  if (!spec_.values.null_value.empty()) {
    result.unparsed |= RowsThatMayHold(tile, spec_.values.null_value);
  }
  uint64_t bad = 0;
  for (uint64_t rest = result.unparsed; rest != 0; rest &= rest - 1) {
    const int row = std::countr_zero(rest);
    const Outcome outcome = ParseField(tile.field(row), format, values + row * value_bytes);
    result.nulls |= uint64_t{outcome == Outcome::kNull} << row;
    bad |= uint64_t{outcome == Outcome::kBad} << row;
  }
  validity = ~result.nulls;
  return bad | (format.required ? result.nulls : 0);
}

Scanner::Outcome Scanner::ParseField(std::string_view field, const FieldFormat& format,
                                     void* output) {
  const FieldText decoded = cursor_.Decode(field);
  if (decoded.is_malformed) {
    return Outcome::kBad;
  }
  const bool is_string = format.kind >= FieldKind::kText && !format.is_nested();
  std::string_view text = is_string ? decoded.text : Trim(decoded.text);
  if ((text.empty() || text == spec_.values.null_value) && !(is_string && decoded.is_quoted)) {
    std::memset(output, 0, format.value_bytes());
    return Outcome::kNull;
  }
  if (format.kind < FieldKind::kText) {
    return ParseScalar(text, format, spec_.values, output) ? Outcome::kValue : Outcome::kBad;
  }
  if ((format.kind == FieldKind::kBlank && !Trim(text).empty()) ||
      (format.is_nested() && !ParseNested(text, format, spec_.values))) {
    return Outcome::kBad;
  }
  if (format.kind == FieldKind::kBinary) {
    if (const std::optional<std::string> bytes = ScanHexBytes(text)) {
      char* scratch = cursor_.ScratchFor(field);
      text = {scratch, bytes->copy(scratch, bytes->size())};
    }
  }
  StoreText(text, output);
  return Outcome::kValue;
}

Error Scanner::BadValue(size_t column, size_t row) {
  const FieldFormat& format = spec_.columns[column].format;
  const std::string& name = file_->layout.names[*file_->fields[column]];
  const std::string_view field = cursor_.TileAt(row, *file_->fields[column]).field(0);
  const uint64_t line = cursor_.LineOf(field);
  const FieldText decoded = cursor_.Decode(field);
  if (decoded.is_malformed) {
    return TextAfterQuote(file_->name, line, name, field);
  }
  const std::string place = Format("{}, line {}, column `{}`", file_->name, line, name);
  const std::string_view text = Trim(decoded.text);
  if (text.empty() || text == spec_.values.null_value) {
    return {"NOT_NULL_ASSERT_VIOLATION", "{}: {} is NULL, and the column is NOT NULL.", place,
            ShowValue(text)};
  }
  const bool is_misfit =
      spec_.provisional && (format.inferred || FitsAnotherNotation(text, format, spec_.values));
  return Error(is_misfit ? kMisfit : "CAST_INVALID_INPUT", "{}: {} is not a valid {}.", place,
               ShowValue(text), spec_.columns[column].type_name)
      .WithHint(HintFor(text, format, spec_.values));
}

}  // namespace calve::formats::csv
