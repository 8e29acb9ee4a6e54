#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/properties.h"
#include "common/time_zone.h"
#include "sources/database/url.h"

namespace calve::sources::database {

// From the weakest to the strongest.
enum class TlsMode : uint8_t { kOff, kPreferred, kRequired, kVerifyAuthority, kVerifyHost };

// What MySQL's 0000-00-00 becomes.
enum class ZeroDates : uint8_t { kError, kNull, kRound };

// How a server's values become Spark's.
struct Conventions {
  // Whether to keep, or else to refuse, each value that Spark and its driver would alter.
  bool exact = false;
  bool pads_chars = false;
  bool prefers_ntz = false;
  bool tinyint_is_boolean = true;
  bool year_is_date = true;
  ZeroDates zero_dates = ZeroDates::kError;
  // For values that have no zone. In Spark it is the JVM's.
  TimeZone local_zone;
  // MySQL's dates with a time are in this zone instead: a name, or "SERVER".
  std::optional<std::string> connection_zone;
  // Whether MySQL is to refuse a value that does not fit its column.
  bool writes_strictly = true;
  // Whether PostgreSQL takes a string as a value of its column's type, such as `uuid` or `jsonb`.
  bool strings_have_no_type = false;
};

// All that is needed to open a connection.
struct Settings {
  Vendor vendor = Vendor::kMySql;
  std::vector<Endpoint> endpoints;
  std::string database;
  std::optional<std::string> user;
  std::optional<std::string> password;

  TlsMode tls = TlsMode::kPreferred;
  // PEM files. The first is set whenever the server is to be verified.
  std::string authorities;
  std::string certificate;
  std::string key;

  // Zero is no limit. The second bounds each wait for the server after that.
  int64_t connect_timeout_millis = 30'000;
  int64_t read_timeout_millis = 0;

  // For the wording of errors.
  bool is_for_writing = false;
  bool is_for_catalog = false;

  // Statements that each new connection runs.
  std::vector<std::string> setup;
  // Further keywords of libpq's.
  Properties keywords;
  Conventions conventions;
};

// Reads the URL's parameters as its JDBC driver would, and refuses those that would change the
// connection or the rows in a way that Calve cannot follow. Notes the keys of the rest in `unread`.
Settings ReadSettings(const Url& url, std::vector<std::string>* unread = nullptr);

}  // namespace calve::sources::database
