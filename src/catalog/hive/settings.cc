#include "catalog/hive/settings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <utility>

#include "catalog/names.h"
#include "common/error.h"
#include "common/strings.h"
#include "common/user.h"

namespace calve::catalog::hive {
namespace {

constexpr std::string_view kUrisKey = "hive.metastore.uris";
constexpr int kUsualPort = 9083;

// Spark gives Hadoop a session's keys as they are, and those under two prefixes. A catalog's own
// `hadoop.*` options win.
Properties HadoopKeys(const Properties& options, const Properties& configuration) {
  Properties keys = PropertiesUnder(options, "hadoop.");
  keys.merge(Properties(configuration));
  for (const auto& [key, value] : PropertiesUnder(configuration, "spark.hive.")) {
    keys.emplace("hive." + key, value);
  }
  keys.merge(PropertiesUnder(configuration, "spark.hadoop."));
  return keys;
}

std::string UrisOf(const Properties& options, const Properties& keys) {
  return std::string(
      Trim(FindProperty(options, "uri").value_or(FindProperty(keys, kUrisKey).value_or(""))));
}

// The URI is not shown, because it may be another catalog's, with a password.
Endpoint ParseMetastoreUri(std::string_view name, std::string_view uri) {
  const auto invalid = [&] {
    return Error("INVALID_CATALOG_CONFIGURATION",
                 "The metastore of the catalog {} must be thrift://HOST:PORT, or several of those "
                 "with commas between them.",
                 name);
  };
  constexpr std::string_view kScheme = "thrift://";
  if (!AsciiLower(uri).starts_with(kScheme) || uri.find_first_of("@?;= ") != std::string::npos) {
    throw invalid();
  }
  std::string_view host = uri.substr(kScheme.size());
  host = host.substr(0, host.find('/'));
  uint16_t port = kUsualPort;
  if (const size_t colon = host.rfind(':'); colon != std::string::npos && !host.ends_with(']')) {
    const auto [end, fault] = std::from_chars(host.begin() + colon + 1, host.end(), port);
    if (fault != std::errc() || end != host.end()) {
      throw invalid();
    }
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  if (host.empty() || port == 0) {
    throw invalid();
  }
  return {std::string(host), port};
}

void RefuseOtherTransports(std::string_view name, const Properties& keys) {
  struct Limit {
    std::string_view key;
    std::string_view usual;
    std::string_view feature;
  };
  constexpr auto kLimits = std::to_array<Limit>({
      {"metastore.sasl.enabled", "false", "Kerberos or SASL"},
      {"metastore.client.auth.mode", "nosasl", "Kerberos or SASL"},
      {"metastore.use.SSL", "false", "TLS"},
      {"metastore.thrift.compact.protocol.enabled", "false", "Thrift's compact protocol"},
      {"metastore.client.transport.mode", "binary", "HTTP"},
      {"metastore.service.discovery.mode", "", "ZooKeeper"},
      {"metastore.catalog.default", "hive", "catalogs of its own"},
  });
  for (const Limit& limit : kLimits) {
    // Since Hive 3, the prefix is optional.
    for (const std::string& key : {Format("hive.{}", limit.key), std::string(limit.key)}) {
      const std::string value = AsciiLower(Trim(FindProperty(keys, key).value_or("")));
      if (!value.empty() && value != limit.usual) {
        throw Unsupported(Format("a Hive metastore with {}, which {} gives the catalog {}",
                                 limit.feature, key, name));
      }
    }
  }
}

// Hive's form: seconds, unless a unit follows.
Millis HiveDuration(const Properties& keys, std::string_view key, Millis fallback) {
  const std::string text = AsciiLower(Trim(FindProperty(keys, key).value_or("")));
  if (text.empty()) {
    return fallback;
  }
  uint32_t count = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), count);
  const std::string_view unit = Trim(end);
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, int64_t>>(
      {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}});
  const auto* found = std::ranges::find_if(kUnits, [&](const auto& known) {
    return (unit.empty() ? "s" : unit).starts_with(known.first);
  });
  if (fault != std::errc() || found == kUnits.end()) {
    throw Error("INVALID_CATALOG_CONFIGURATION", "{} must be a time such as 600s, not '{}'.", key,
                text);
  }
  return Millis(std::min<int64_t>(count * found->second, INT32_MAX));
}

LockSettings ReadLockSettings(const Properties& keys) {
  LockSettings lock{.is_enabled = BoolProperty(keys, "iceberg.engine.hive.lock-enabled", true)};
  const auto read = [&](std::string_view key, Millis& value) {
    value = Millis(std::clamp<int64_t>(IntProperty(keys, key, value.count()), 1, INT32_MAX));
  };
  read("iceberg.hive.lock-timeout-ms", lock.timeout);
  read("iceberg.hive.lock-check-min-wait-ms", lock.shortest_wait);
  read("iceberg.hive.lock-check-max-wait-ms", lock.longest_wait);
  read("iceberg.hive.lock-heartbeat-interval-ms", lock.heartbeat_interval);
  return lock;
}

std::string WarehouseOf(const Properties& options, const Properties& keys) {
  return AbsoluteLocation(
      FindProperty(options, "warehouse")
          .or_else([&] { return FindProperty(keys, "spark.sql.warehouse.dir"); })
          .value_or(FindProperty(keys, "hive.metastore.warehouse.dir").value_or("")));
}

}  // namespace

Settings ReadSettings(std::string_view name, const Properties& options,
                      const Properties& configuration) {
  const Properties keys = HadoopKeys(options, configuration);
  const std::string uris = UrisOf(options, keys);
  if (uris.empty()) {
    throw Unsupported(Format("catalogs of type hive with an embedded metastore, such as {}", name))
        .WithHint(Format("Set spark.sql.catalog.{}.uri, or spark.hadoop.{}, to thrift://HOST:PORT. "
                         "hive-site.xml is not read.",
                         name, kUrisKey));
  }
  RefuseOtherTransports(name, keys);
  Settings settings;
  for (const std::string& uri : Split(uris, ',')) {
    settings.endpoints.push_back(ParseMetastoreUri(name, Trim(uri)));
  }
  settings.timeout = HiveDuration(keys, "hive.metastore.client.socket.timeout", settings.timeout);
  settings.is_framed = BoolProperty(keys, "hive.metastore.thrift.framed.transport.enabled", false);
  const char* user = std::getenv("HADOOP_USER_NAME");
  settings.user = user != nullptr && *user != '\0' ? user : CurrentUser();
  settings.sends_user = BoolProperty(keys, "hive.metastore.execute.setugi", true);

  settings.warehouse = WarehouseOf(options, keys);
  settings.lists_all_tables = BoolProperty(options, "list-all-tables", false);
  if (keys.contains("iceberg.engine.hive.enabled")) {
    settings.is_for_hive = BoolProperty(keys, "iceberg.engine.hive.enabled", false);
  }
  settings.keeps_hive_statistics = BoolProperty(keys, "iceberg.hive.keep.stats", false);
  settings.longest_parameter =
      IntProperty(keys, "iceberg.hive.table-property-max-size", settings.longest_parameter);
  settings.lock = ReadLockSettings(keys);
  return settings;
}

bool NamesMetastore(const Properties& options, const Properties& configuration) {
  return AsciiLower(UrisOf(options, HadoopKeys(options, configuration))).starts_with("thrift:");
}

}  // namespace calve::catalog::hive
