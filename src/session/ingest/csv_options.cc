#include "session/ingest/csv_options.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include <unicode/dcfmtsym.h>
#include <unicode/locid.h>

#include "common/option_reader.h"
#include "session/ingest/pattern_reader.h"

namespace calve::session {
namespace {

namespace csv = formats::csv;

// An empty value turns the character off.
std::optional<char> OptionalCharacter(OptionReader& reader, std::string_view key,
                                      std::optional<char> fallback) {
  const std::optional<std::string> value = reader.Text(key);
  if (!value) {
    return fallback;
  }
  return value->empty() ? std::nullopt : std::optional(OptionCharacter(key, *value));
}

csv::LayoutOptions ReadLayout(OptionReader& reader) {
  csv::LayoutOptions layout;
  if (const std::optional<std::string> separator = reader.Text("sep", "delimiter")) {
    layout.separator = OptionCharacter("sep", *separator);
  }
  layout.header = reader.Flag("header");
  layout.skip_rows = reader.Count("skipRows");
  layout.quote = OptionalCharacter(reader, "quote", '"');
  layout.escape = OptionalCharacter(reader, "escape", std::nullopt);
  layout.comment = OptionalCharacter(reader, "comment", std::nullopt);
  layout.trim_leading = reader.Flag("ignoreLeadingWhiteSpace");
  layout.trim_trailing = reader.Flag("ignoreTrailingWhiteSpace");
  if (layout.escape == layout.quote || !layout.quote) {
    layout.escape.reset();
  }
  std::string marks;
  for (const std::optional<char> mark : {layout.separator, layout.quote, layout.comment}) {
    if (mark && marks.contains(*mark)) {
      throw Error("INVALID_OPTION_VALUE", "The options sep, quote and comment must all differ.");
    }
    marks.append(mark ? 1 : 0, mark.value_or(0));
  }
  return layout;
}

char DecimalMarkOf(const std::string& tag) {
  std::string bcp47 = tag;
  std::ranges::replace(bcp47, '_', '-');
  UErrorCode status = U_ZERO_ERROR;
  const icu::Locale locale = icu::Locale::forLanguageTag(bcp47, status);
  const icu::DecimalFormatSymbols symbols(locale, status);
  const icu::UnicodeString& mark =
      symbols.getConstSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol);
  if (U_FAILURE(status) != 0 || *locale.getISO3Language() == 0 ||
      (mark[0] != u'.' && mark[0] != u',')) {
    throw InvalidOption("locale", tag, "a language tag such as en-US or de-DE");
  }
  return static_cast<char>(mark[0]);
}

// Where a pattern letter first comes.
size_t PlaceOf(std::string_view pattern, std::string_view letters) {
  bool is_literal = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    is_literal ^= pattern[i] == '\'';
    if (!is_literal && letters.contains(pattern[i])) {
      return i;
    }
  }
  return std::string_view::npos;
}

void ReadPatterns(OptionReader& reader, CsvOptions& options) {
  for (const std::string_view key : {"dateFormat", "timestampFormat", "timestampNTZFormat"}) {
    const std::optional<std::string> pattern = reader.Text(key);
    if (!pattern) {
      continue;
    }
    const size_t year = PlaceOf(*pattern, "yu");
    const size_t month = PlaceOf(*pattern, "ML");
    const size_t day = PlaceOf(*pattern, "d");
    if (day != std::string_view::npos && month == std::string_view::npos) {
      throw InvalidOption(key, *pattern, "a pattern with a month, MM (mm is the minute)");
    }
    options.values.patterns.emplace_back(
        PatternReader{.pattern = {*pattern, DateTimePattern::Use::kParsing},
                      .has_time = PlaceOf(*pattern, "HhkK") != std::string_view::npos});
    if (!options.notation.date_order && day < year && month < year) {
      options.notation.date_order =
          day < month ? csv::DateReading::kDayFirst : csv::DateReading::kMonthFirst;
    }
  }
}

void ReadSharedOptions(OptionReader& reader, const TimeZone& session_zone, CsvOptions& options) {
  options.encoding = reader.Text("encoding", "charset").value_or("");
  options.values.zone = reader.Text("timeZone").transform(TimeZone::Named).value_or(session_zone);
  ReadPatterns(reader, options);
  options.infer_types = reader.Flag("inferSchema").value_or(true);
  // Spark needs these two to be told what Calve always does.
  reader.Flag("multiLine");
  reader.Choice("mode", {"failfast"});
}

}  // namespace

CsvOptions ReadCsvOptions(const Properties& options, const TimeZone& session_zone) {
  OptionReader reader(options);
  CsvOptions result{.layout = ReadLayout(reader)};
  ReadSharedOptions(reader, session_zone, result);
  result.skip_empty_rows = reader.Flag("skipEmptyRows");
  result.values.null_value = reader.Text("nullValue").value_or("");
  result.notation.decimal_mark = reader.Text("locale").transform(DecimalMarkOf);
  result.by_position =
      reader.Flag("enforceSchema").value_or(false) || result.layout.header == false;
  reader.RefuseOthers("a CSV source");
  return result;
}

CsvOptions ReadJsonOptions(const Properties& options, const TimeZone& session_zone) {
  OptionReader reader(options);
  CsvOptions result;
  ReadSharedOptions(reader, session_zone, result);
  reader.RefuseOthers("a JSON source");
  return result;
}

}  // namespace calve::session
