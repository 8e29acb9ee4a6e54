#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/properties.h"
#include "sources/database/url.h"

// What a session's configuration says about a Hive metastore.
namespace calve::catalog::hive {

using Millis = std::chrono::milliseconds;
using sources::database::Endpoint;

struct LockSettings {
  bool is_enabled = true;
  Millis timeout{180'000};
  Millis shortest_wait{50};
  Millis longest_wait{5'000};
  Millis heartbeat_interval{240'000};
};

struct Settings {
  // To be tried in order.
  std::vector<Endpoint> endpoints;
  // Of each call. Zero is no limit.
  Millis timeout{600'000};
  bool is_framed = false;
  std::string user;
  // Whether the metastore is to act as that user.
  bool sends_user = true;

  // Empty leaves a new database's place to the metastore.
  std::string warehouse;
  bool lists_all_tables = false;
  // Whether Hive itself is to read tables that do not say.
  std::optional<bool> is_for_hive;
  bool keeps_hive_statistics = false;
  // Zero leaves schemas and snapshots out of the entries.
  int64_t longest_parameter = 32'672;
  LockSettings lock;
};

// `options` are those of the catalog `name`. Refuses by name a metastore that Calve cannot talk to.
Settings ReadSettings(std::string_view name, const Properties& options,
                      const Properties& configuration);

// Whether any key gives the catalog a metastore's address.
bool NamesMetastore(const Properties& options, const Properties& configuration);

}  // namespace calve::catalog::hive
