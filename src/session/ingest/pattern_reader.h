#pragma once

#include <optional>
#include <string_view>

#include "common/values/datetime_pattern.h"
#include "formats/csv/field_format.h"

namespace calve::session {

// The formats::csv::PatternParser for an option such as dateFormat.
struct PatternReader {
  DateTimePattern pattern;
  bool has_time = false;

  std::optional<formats::csv::DateTime> operator()(std::string_view value) const;
};

}  // namespace calve::session
