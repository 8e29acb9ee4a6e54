#include "session/databases/database_input.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "common/error.h"
#include "common/option_reader.h"
#include "common/strings.h"
#include "common/values/datetime_text.h"
#include "common/values/number_text.h"
#include "session/databases/connecting.h"
#include "session/databases/new_rows.h"
#include "session/runs/new_input.h"
#include "session/tasks/dispatch.h"
#include "sources/database/sql_text.h"

namespace calve::session {
namespace {

namespace database = sources::database;
using database::Vendor;
using plan::TypeKind;

// More parts than threads even out gaps in the keys, and a small table is not worth splitting.
constexpr int64_t kPartsPerThread = 16;
constexpr int64_t kLeastKeysPerPart = 50'000;

std::string QuotedTable(const database::Url& url) {
  if (url.path.size() != 2) {
    throw Error("INVALID_DATABASE_URL", "The source's URL must end in /database/table.")
        .WithHint("For example: mysql://user@host:3306/shop/orders");
  }
  const std::string& name = url.path[1];
  const size_t dot = url.vendor == Vendor::kPostgres ? name.find('.') : std::string::npos;
  if (dot == std::string::npos) {
    return database::QuoteName(url.vendor, name);
  }
  return Format("{}.{}", database::QuoteName(url.vendor, name.substr(0, dot)),
                database::QuoteName(url.vendor, name.substr(dot + 1)));
}

database::Settings ReadConnection(database::Url url, OptionReader& reader) {
  for (const char* key : {"user", "password"}) {
    if (std::optional<std::string> value = reader.Text(key)) {
      url.parameters[key] = *std::move(value);
    }
  }
  // libpq reads PGPASSWORD and ~/.pgpass by itself.
  if (const char* password = std::getenv("MYSQL_PWD");
      password != nullptr && url.vendor != Vendor::kPostgres) {
    url.parameters.emplace("password", password);
  }
  std::vector<std::string> unread;
  database::Settings settings = database::ReadSettings(url, &unread);
  // These tune a Java driver, and are in many URLs that are copied from one.
  constexpr std::array kWithoutEffect{"allowpublickeyretrieval", "autoreconnect", "usecursorfetch",
                                      "characterencoding",       "useunicode",    "tcpkeepalive",
                                      "rewritebatchedstatements"};
  for (const std::string& key : unread) {
    if (!std::ranges::contains(kWithoutEffect, key)) {
      // The end of a password that holds an & would be taken for a parameter.
      throw Error("INVALID_DATABASE_URL", "The URL has a parameter that Calve does not know{}.",
                  url.parameters.contains("password") ? "" : Format(", `{}`", key))
          .WithHint("docs/databases.md lists the parameters.");
    }
  }
  return settings;
}

// Nothing for an empty table, or for a value such as infinity.
std::optional<Int128> ParseBound(const std::string& text, const database::Column& key) {
  if (key.type.is_numeric()) {
    const auto number = ParseDecimal(text, 0);
    const bool is_small = number && decimal::Fits(*number, kMaxDecimalPrecision - 1);
    return is_small ? std::optional(*number) : std::nullopt;
  }
  if (text.size() < 5 || text[4] != '-' || text.ends_with("BC")) {
    return std::nullopt;
  }
  return key.type.is(TypeKind::kDate) ? ParseDate(text)
                                      : TimestampParser(TimeZone(), 0).ParseInstant(text);
}

std::vector<std::string> SplitByKey(const database::Table& table, database::Connection& connection,
                                    std::optional<size_t> parts, int threads) {
  const std::vector<std::string> names = FindPrimaryKey(table, connection);
  const auto key = names.empty()
                       ? table.columns.end()
                       : std::ranges::find(table.columns, names.front(), &database::Column::name);
  if (key == table.columns.end() || key->pushable != database::Pushable::kOrder ||
      key->type.is(TypeKind::kBoolean)) {
    return {""};
  }
  const Vendor vendor = table.settings.vendor;
  const std::string outputs = Format("min({0}), max({0})", database::QuoteName(vendor, key->name));
  const std::vector<std::string> bounds =
      connection.Run(table.Select(outputs, table.partitions)).at(0);
  const std::optional<Int128> lower = ParseBound(bounds.at(0), *key);
  const std::optional<Int128> upper = ParseBound(bounds.at(1), *key);
  if (!lower || !upper) {
    return {""};
  }
  Int128 count = threads > 1 ? kPartsPerThread * threads : 1;
  if (key->type.is_numeric()) {
    count = std::min(count, (*upper - *lower) / kLeastKeysPerPart);
  }
  count = parts ? std::min<Int128>(*parts, INT32_MAX) : count;
  return database::SplitRange(vendor, *key, *lower, *upper, static_cast<int64_t>(count));
}

}  // namespace

std::shared_ptr<exec::DatabaseSource> OpenDatabaseInput(Session& session,
                                                        const std::vector<std::string>& sources,
                                                        const Properties& options) {
  if (std::ranges::none_of(sources, database::IsUrl)) {
    return nullptr;
  }
  if (sources.size() > 1) {
    throw Unsupported("loading a database's table together with other sources");
  }
  OptionReader reader(options);
  const database::Url url = database::ParseUrl(sources.front());
  database::Table table{.settings = ReadConnection(url, reader), .from = QuotedTable(url)};
  const plan::Settings settings = session.CurrentSettings();
  database::Conventions& conventions = table.settings.conventions;
  conventions.exact = true;
  conventions.prefers_ntz = reader.Flag("preferTimestampNTZ").value_or(false);
  conventions.local_zone = settings.time_zone;
  const std::optional<size_t> parts = reader.Count("numPartitions");
  const std::optional<KeyRequest> keys =
      ReadKeyRequest(session, std::string(kIngestContext), reader);
  reader.RefuseOthers("a database");

  const auto connection = ConnectFor(session, table.settings);
  table.Describe(*connection);
  if (url.vendor != Vendor::kPostgres) {
    // Only now, so that connectionTimeZone=SERVER has found the server's own zone.
    table.settings.setup.emplace_back("SET time_zone = '+00:00'");
    connection->Run(table.settings.setup.back());
  }
  const std::string new_rows = keys ? SelectNewRows(session, *keys, table, *connection) : "";
  table.partitions = {new_rows};
  table.partitions = SplitByKey(table, *connection, parts, CountReaders(session, settings));
  Restrict(table, new_rows);
  return std::make_shared<exec::DatabaseSource>(std::move(table));
}

}  // namespace calve::session
