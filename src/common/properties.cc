#include "common/properties.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "common/error.h"
#include "common/strings.h"

namespace calve {
namespace {

Error WrongType(std::string_view key, std::string_view value, std::string_view expected) {
  return {"INVALID_CONF_VALUE.TYPE_MISMATCH", "The value '{}' of {} is not {}.", value, key,
          expected};
}

}  // namespace

std::optional<std::string> FindProperty(const Properties& properties, std::string_view key) {
  const auto found = properties.find(key);
  return found == properties.end() ? std::nullopt : std::optional(found->second);
}

bool BoolProperty(const Properties& properties, std::string_view key, bool fallback) {
  const std::optional<std::string> value = FindProperty(properties, key);
  if (!value) {
    return fallback;
  }
  const std::string word = AsciiLower(Trim(*value));
  if (word != "true" && word != "false") {
    throw WrongType(key, *value, "true or false");
  }
  return word == "true";
}

int64_t IntProperty(const Properties& properties, std::string_view key, int64_t fallback) {
  const std::optional<std::string> value = FindProperty(properties, key);
  if (!value) {
    return fallback;
  }
  const std::string_view digits = Trim(*value);
  int64_t number = 0;
  const auto [end, status] = std::from_chars(digits.begin(), digits.end(), number);
  if (status != std::errc() || end != digits.end()) {
    throw WrongType(key, *value, "a whole number");
  }
  return number;
}

Properties PropertiesUnder(const Properties& properties, std::string_view prefix) {
  Properties result;
  for (auto entry = properties.lower_bound(prefix);
       entry != properties.end() && entry->first.starts_with(prefix); ++entry) {
    result.emplace(entry->first.substr(prefix.size()), entry->second);
  }
  return result;
}

bool IsSecretKey(std::string_view key) {
  constexpr std::array kWords{"secret",     "password",   "token",    "credential",
                              "access.key", "access-key", "accesskey"};
  const std::string lower = AsciiLower(key);
  // Any header that a catalog is sent may be a login.
  const bool is_header = lower.contains("spark.sql.catalog.") && lower.contains(".header.");
  return is_header ||
         std::ranges::any_of(kWords, [&](const char* word) { return lower.contains(word); });
}

}  // namespace calve
