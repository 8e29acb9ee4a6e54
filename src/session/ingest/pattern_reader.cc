#include "session/ingest/pattern_reader.h"

#include "common/calendar.h"

namespace calve::session {

std::optional<formats::csv::DateTime> PatternReader::operator()(std::string_view value) const {
  const std::optional<PatternMatch> match = pattern.Parse(value);
  if (!match) {
    return std::nullopt;
  }
  formats::csv::DateTime result{.days = match->days};
  if (has_time || match->zone) {
    result.micros_of_day = match->micros_of_day;
  }
  if (match->zone) {
    const std::optional<int64_t> local = match->LocalMicros();
    const std::optional<int64_t> utc = match->UtcMicros(*match->zone);
    if (!local || !utc) {
      return std::nullopt;
    }
    result.offset_seconds = static_cast<int32_t>((*local - *utc) / kMicrosPerSecond);
  }
  return result;
}

}  // namespace calve::session
