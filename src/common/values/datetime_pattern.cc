#include "common/values/datetime_pattern.h"

#include <ranges>
#include <utility>

#include "common/error.h"
#include "common/values/datetime_text.h"
#include "common/values/scanner.h"

namespace calve {
namespace {

using Part = DateTimePattern::Part;

bool IsOneOf(char letter, std::string_view letters) { return letters.contains(letter); }

Error Unrecognized(std::string_view pattern, std::string_view error_class, std::string_view why) {
  return Error(error_class, "The datetime pattern '{}' is not valid: {}.", pattern, why)
      .WithHint("Patterns are Java's, as in yyyy-MM-dd HH:mm:ss. Put other letters in quotes.");
}

// Spark's class for a pattern that it took before version 3, and the one for any other.
constexpr std::string_view kOnceValid =
    "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION";
constexpr std::string_view kNeverValid = "INVALID_DATETIME_PATTERN.WITH_SUGGESTION";

size_t LongestRun(char letter) {
  if (IsOneOf(letter, "aF")) {
    return 1;
  }
  if (IsOneOf(letter, "dHhKkmsV")) {
    return 2;
  }
  if (IsOneOf(letter, "GMLEQqzO")) {
    return 4;
  }
  if (IsOneOf(letter, "XxZ")) {
    return 5;
  }
  if (letter == 'D') {
    return 3;
  }
  if (letter == 'y') {
    return 6;
  }
  return letter == 'S' ? 9 : 0;
}

void CheckRun(const Part& part, std::string_view pattern, DateTimePattern::Use use) {
  const char letter = part.letter;
  if (IsOneOf(letter, "YWwuec")) {
    throw Unrecognized(pattern,
                       IsOneOf(letter, "ec")
                           ? "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN"
                           : kOnceValid,
                       Format("Spark has no week-based letters such as '{}'", letter));
  }
  const bool only_formats = use == DateTimePattern::Use::kParsing && IsOneOf(letter, "EFQq");
  if (only_formats || IsOneOf(letter, "ABnNp")) {
    throw Unrecognized(
        pattern, IsOneOf(letter, "EF") ? kOnceValid : "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER",
        Format("'{}' cannot be used here", letter));
  }
  if (LongestRun(letter) == 0) {
    throw Unrecognized(pattern, kNeverValid, Format("'{}' is not a pattern letter", letter));
  }
  if (part.count > LongestRun(letter) || (letter == 'V' && part.count != 2) ||
      (letter == 'O' && part.count != 1 && part.count != 4)) {
    const std::string_view new_letter_class =
        IsOneOf(letter, "Qq") ? "INVALID_DATETIME_PATTERN.LENGTH" : kNeverValid;
    throw Unrecognized(pattern, IsOneOf(letter, "QqVOXx") ? new_letter_class : kOnceValid,
                       Format("'{}' cannot come {} times", letter, part.count));
  }
}

// Goes on from an opening quote. Two quotes in a row stand for one.
std::string TakeQuoted(Scanner& scanner, std::string_view pattern) {
  if (scanner.Take('\'')) {
    return "'";
  }
  std::string literal;
  while (true) {
    literal += scanner.TakeWhile([](char character) { return character != '\''; });
    if (!scanner.Take('\'')) {
      throw Unrecognized(pattern, kNeverValid, "a quote is not closed");
    }
    if (!scanner.Take('\'')) {
      return literal;
    }
    literal += '\'';
  }
}

bool HasFixedWidth(const Part& part) {
  if (part.letter == 'S') {
    return part.count == 1;
  }
  return part.count == (part.letter == 'D' ? 3 : 2);
}

// In a run of numbers, Java leaves digits only for those after the last one of variable width.
void ReserveDigits(std::vector<Part>& parts) {
  std::optional<size_t> reserved = 0;
  for (Part& part : parts | std::views::reverse) {
    if (!part.is_number()) {
      reserved = 0;
    } else if (reserved && HasFixedWidth(part)) {
      *reserved += part.count;
    } else {
      part.reserved_digits = std::exchange(reserved, std::nullopt).value_or(0);
    }
  }
}

}  // namespace

bool Part::is_number() const {
  return IsOneOf(letter, "yDdFHhKkmsS") || (IsOneOf(letter, "MLQq") && count <= 2);
}

DateTimePattern::DateTimePattern(std::string_view pattern, Use use) : text_(pattern), use_(use) {
  Scanner scanner(pattern);
  int open_sections = 0;
  while (!scanner.done()) {
    const char next = scanner.rest().front();
    if (IsAsciiLetter(next)) {
      const size_t count = scanner.TakeWhile([&](char letter) { return letter == next; }).size();
      parts_.push_back({.letter = next, .count = count});
      CheckRun(parts_.back(), pattern, use);
      continue;
    }
    scanner.Advance(1);
    if (next == '[' || next == ']') {
      open_sections += next == '[' ? 1 : -1;
      parts_.push_back({.letter = next});
    } else {
      parts_.push_back(
          {.literal = next == '\'' ? TakeQuoted(scanner, pattern) : std::string{next}});
    }
    if (open_sections < 0 || IsOneOf(next, "{}#")) {
      throw Unrecognized(pattern, kOnceValid, calve::Format("'{}' must be in quotes", next));
    }
  }
  ReserveDigits(parts_);
}

std::optional<int64_t> PatternMatch::LocalMicros() const {
  return JoinDayAndTime(days, micros_of_day);
}

std::optional<int64_t> PatternMatch::UtcMicros(const TimeZone& default_zone) const {
  return LocalMicros().transform(
      [&](int64_t local) { return (zone ? *zone : default_zone).ToUtc(local); });
}

}  // namespace calve
