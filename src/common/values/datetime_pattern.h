#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/time_zone.h"

namespace calve {

// What a text says of a moment. Fields that its pattern lacks are those of 1970-01-01 00:00.
struct PatternMatch {
  int64_t days = 0;
  int64_t micros_of_day = 0;
  std::optional<TimeZone> zone;

  // Nothing if it is beyond the range of a timestamp.
  std::optional<int64_t> LocalMicros() const;
  std::optional<int64_t> UtcMicros(const TimeZone& default_zone) const;
};

// A pattern of Java's DateTimeFormatter, such as "yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX", as Spark reads
// it: strictly, and in American English. Safe to share between threads.
class DateTimePattern {
 public:
  enum class Use : uint8_t { kParsing, kFormatting };

  // Throws Spark's error for a pattern that is malformed, or that has letters unfit for the use.
  DateTimePattern(std::string_view pattern, Use use);

  const std::string& text() const { return text_; }
  Use use() const { return use_; }

  // Nothing unless the whole text matches and is a valid moment.
  std::optional<PatternMatch> Parse(std::string_view text) const;

  // For a date or a wall-clock time, pass it with UTC.
  std::string Format(int64_t utc_micros, const TimeZone& zone) const;

  // A run of one pattern letter, a bracket of an optional section, or literal text.
  struct Part {
    char letter = 0;  // 0 for literal text.
    size_t count = 0;
    std::string literal;
    // The digits that the fixed-width numbers right after this one need, as in "yyyyMMdd".
    size_t reserved_digits = 0;

    bool is_number() const;
  };

 private:
  std::string text_;
  Use use_;
  std::vector<Part> parts_;
};

}  // namespace calve
