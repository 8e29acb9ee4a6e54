#include "catalog/hive/hive_catalog.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>
#include <utility>

#include "catalog/catalogs.h"
#include "catalog/hive/client.h"
#include "catalog/hive/entry.h"
#include "catalog/hive/operations.h"
#include "catalog/hive/table_lock.h"
#include "catalog/names.h"
#include "catalog/requests.h"
#include "common/strings.h"
#include "iceberg/cleanup.h"

namespace calve::catalog {
namespace {

using hive::Value;

// Without a namespace of one level, its database is empty, and it names nothing.
hive::EntryName EntryNameOf(const TableName& table) {
  return {table.space.size() == 1 ? AsciiLower(table.space[0]) : "", AsciiLower(table.name)};
}

// Before any data is written for a table that the metastore would not take.
void CheckNewHiveName(const std::string& name) {
  if (name.empty() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw Error("INVALID_SCHEMA_OR_RELATION_NAME",
                "`{}` is not letters, digits and underscores, as a name in Hive must be.", name);
  }
}

Error NotIceberg(const hive::EntryName& name, const Value& entry) {
  return Unsupported(Format("{} in a Hive metastore, such as {}",
                            hive::IsView(entry) ? "views" : "tables that are not Iceberg's",
                            name.ToString()));
}

// As ChangeOnce. An exception, too, can come after the effect, as one from a listener does.
void ChangeInHive(std::string_view method, const std::string& subject,
                  const std::function<hive::Reply()>& send, const std::function<Effect()>& look) {
  const auto change = [&] {
    const hive::Reply reply = send();
    const Effect effect = reply.failure() == 0 ? Effect::kMade : LookQuietly(look);
    if (effect == Effect::kNotMade) {
      throw hive::Refusal(method, subject, reply);
    }
    if (effect == Effect::kCannotTell) {
      throw Error(kCatalogUnavailable, "{}", hive::Refusal(method, subject, reply).message());
    }
  };
  ChangeOnce(Format("The {} for {}", method, subject), change, look);
}

// On condition that no commit has come between, unless the metastore cannot check that.
hive::Reply SendRename(hive::Client& client, const hive::EntryName& source, const Value& renamed,
                       bool is_locked) {
  constexpr int kMetaException = 2;
  const hive::Reply reply =
      client.AlterTable(source.database, source.table, renamed, hive::MetadataLocationOf(renamed));
  if (hive::FailsCondition(reply)) {
    throw Error("COMMIT_CONFLICT", "Cannot rename {}: another writer changed it meanwhile.",
                source.ToString());
  }
  return is_locked && reply.failure() == kMetaException
             ? client.AlterTable(source.database, source.table, renamed, std::nullopt)
             : reply;
}

}  // namespace

HiveCatalog::HiveCatalog(std::string name, const Properties& options,
                         const Properties& configuration, std::shared_ptr<storage::Storage> storage)
    : Catalog(std::move(name), options, std::move(storage)),
      client_(std::make_shared<hive::Client>(
          hive::ReadSettings(this->name(), options, configuration))) {}

bool HiveCatalog::is_session_catalog() const { return name() == kSessionCatalog; }

std::optional<Value> HiveCatalog::FindDatabase(const Namespace& space) {
  return space.size() == 1 ? client_->FindDatabase(AsciiLower(space[0])) : std::nullopt;
}

Value HiveCatalog::RequireDatabase(const Namespace& space) {
  if (std::optional<Value> database = FindDatabase(space)) {
    return *std::move(database);
  }
  throw NamespaceNotFound(space).WithHint(space.size() == 1
                                              ? "Create it with CREATE DATABASE."
                                              : "In Hive, a table's name is DATABASE.TABLE.");
}

std::optional<Value> HiveCatalog::FindEntry(const TableName& table) {
  const hive::EntryName entry = EntryNameOf(table);
  return client_->FindTable(entry.database, entry.table);
}

std::optional<std::string> HiveCatalog::ReadPointer(const TableName& table) {
  return FindEntry(table).and_then(hive::MetadataLocationOf);
}

std::vector<Namespace> HiveCatalog::ListNamespaces(const Namespace& parent) {
  if (!parent.empty()) {
    RequireDatabase(parent);
    return {};
  }
  std::vector<Namespace> spaces;
  for (const std::string& database : client_->ListDatabases()) {
    spaces.push_back({database});
  }
  std::ranges::sort(spaces);
  return spaces;
}

std::optional<Properties> HiveCatalog::FindNamespace(const Namespace& space) {
  return space.empty() ? Properties() : FindDatabase(space).transform(hive::PropertiesOfDatabase);
}

void HiveCatalog::CreateNamespace(const Namespace& space, const Properties& properties) {
  if (space.size() != 1) {
    throw Error("INVALID_SCHEMA_OR_RELATION_NAME",
                "A database in Hive has a name of one level, unlike {}.", Join(space, "."));
  }
  const std::string database = AsciiLower(space[0]);
  CheckNewHiveName(database);
  if (FindDatabase(space)) {
    throw NamespaceExists(space);
  }
  const hive::Settings& settings = client_->settings();
  Properties all = properties;
  all.emplace("hive.metastore.database.owner", settings.user);
  if (!settings.warehouse.empty()) {
    all.emplace("location", FolderOf(settings.warehouse, Namespace{database + ".db"}));
  }
  const Value entry = hive::WithProperties(Value::Struct({{1, Value::Text(database)}}), all);
  const auto create = [&] {
    hive::Reply reply = client_->Call("create_database", Value::Struct({{1, entry}}));
    // Of two at once, the loser gets whatever the metastore's own database says.
    if (reply.failure() != 0 && FindDatabase(space)) {
      throw NamespaceExists(space);
    }
    return reply;
  };
  ChangeInHive("create_database", database, create,
               [&] { return MadeIf(FindDatabase(space).has_value()); });
}

void HiveCatalog::AlterNamespace(const Namespace& space, const Properties& set,
                                 const std::vector<std::string>& unset) {
  const Value database = RequireDatabase(space);
  Properties kept = hive::PropertiesOfDatabase(database);
  for (const std::string& key : unset) {
    kept.erase(key);
  }
  Properties properties = set;
  properties.merge(kept);
  const Value& name = database[1];
  const Value arguments =
      Value::Struct({{1, name}, {2, hive::WithProperties(database, properties)}});
  hive::ResultOf("alter_database", name.text(), client_->Ask("alter_database", arguments));
  // Hive 2 ignores a change to these. A newer one may give a location its scheme.
  Properties stored = hive::PropertiesOfDatabase(RequireDatabase(space));
  for (const char* key : {"comment", "location"}) {
    if (const auto wanted = FindProperty(set, key); wanted && !stored[key].ends_with(*wanted)) {
      throw Error(kCatalogRefused, "This Hive metastore does not change the {} of a database.", key)
          .WithHint("Other properties in the statement were set.");
    }
  }
}

void HiveCatalog::DropNamespace(const Namespace& space) {
  const std::string database = RequireDatabase(space)[1].text();
  if (database == "default") {
    throw Error("UNSUPPORTED_FEATURE.DROP_DATABASE", "The default database cannot be dropped.");
  }
  if (const auto names = client_->ListTables(database); !names.empty()) {
    throw NamespaceNotEmpty(space).WithHint(Format("It has the table {}.", names.front()));
  }
  // It deletes neither files nor tables.
  const Value arguments =
      Value::Struct({{1, Value::Text(database)}, {2, Value::Bool(false)}, {3, Value::Bool(false)}});
  ChangeInHive(
      "drop_database", database, [&] { return client_->Call("drop_database", arguments); },
      [&] { return MadeIf(!FindDatabase(space)); });
}

std::vector<std::string> HiveCatalog::OnlyIceberg(const Namespace& space,
                                                  const std::vector<std::string>& names) {
  constexpr int kTablesPerCall = 100;
  std::vector<std::string> kept;
  for (const auto& some : names | std::views::chunk(kTablesPerCall)) {
    for (const Value& entry :
         client_->FindTables(AsciiLower(space[0]), {some.begin(), some.end()})) {
      if (hive::IsIceberg(entry)) {
        kept.push_back(hive::NameOfEntry(entry));
      }
    }
  }
  return kept;
}

std::vector<std::string> HiveCatalog::ListTables(const Namespace& space) {
  if (space.empty()) {
    return {};
  }
  std::vector<std::string> names = client_->ListTables(RequireDatabase(space)[1].text());
  if (!is_session_catalog() && !client_->settings().lists_all_tables) {
    names = OnlyIceberg(space, names);
  }
  std::ranges::sort(names);
  return names;
}

void HiveCatalog::CheckAllIceberg(const Namespace& space) {
  const std::vector<std::string> names = ListTables(space);
  std::set<std::string> iceberg_names;
  iceberg_names.insert_range(OnlyIceberg(space, names));
  for (const std::string& table : names) {
    if (!iceberg_names.contains(table)) {
      throw MissingTable({space, table});
    }
  }
}

// It writes the whole entry, so unlike Java it does so under the lock, or it could undo a commit.
void HiveCatalog::RenameTable(const TableName& from, const TableName& to) {
  const auto load = [&] {
    std::optional<Value> entry = FindEntry(from);
    if (!entry || !hive::MetadataLocationOf(*entry)) {
      throw MissingTable(from);
    }
    return *std::move(entry);
  };
  const hive::EntryName source = EntryNameOf(from);
  const hive::EntryName target = EntryNameOf(to);
  Value entry = load();
  if (hive::IsManaged(entry)) {
    throw Unsupported(
        Format("renaming {}, whose folder the Hive metastore would move", source.ToString()));
  }
  RequireDatabase(to.space);
  CheckNewHiveName(target.table);
  if (FindEntry(to)) {
    throw TableExists(to);
  }
  std::optional<hive::TableLock> lock;
  if (hive::UsesLock(hive::ParametersOf(entry), client_->settings())) {
    lock.emplace(*client_, source.database, source.table, [] { return true; });
    entry = load();
  }
  const std::optional<std::string> location = hive::MetadataLocationOf(entry);
  const auto rename = [&] {
    return SendRename(*client_, source, hive::Renamed(entry, target.database, target.table),
                      lock.has_value());
  };
  ChangeInHive("alter_table", source.ToString(), rename, [&] {
    if (ReadPointer(to) == location) {
      return Effect::kMade;
    }
    return ReadPointer(from) == location ? Effect::kNotMade : Effect::kCannotTell;
  });
}

bool HiveCatalog::DropTable(const TableName& table, bool purge) {
  const hive::EntryName name = EntryNameOf(table);
  const std::optional<Value> entry = FindEntry(table);
  if (!entry) {
    return false;
  }
  if (!hive::IsIceberg(*entry)) {
    throw NotIceberg(name, *entry);
  }
  const std::string location = hive::MetadataLocationOf(*entry).value_or("");
  std::vector<std::string> files;
  if (purge && !location.empty()) {
    files.append_range(iceberg::FilesToPurge(LoadTable(table)));
  }
  // The metastore is not to delete the folder, which may hold other tables.
  const Value arguments = Value::Struct(
      {{1, Value::Text(name.database)}, {2, Value::Text(name.table)}, {3, Value::Bool(false)}});
  bool existed = true;
  bool is_repeat = false;
  const auto drop = [&] {
    constexpr int kNoSuchObject = 1;
    const bool is_first = !std::exchange(is_repeat, true);
    hive::Reply reply = client_->Call("drop_table", arguments);
    existed = !is_first || reply.failure() != kNoSuchObject;
    return existed ? reply : hive::Reply();
  };
  ChangeInHive("drop_table", name.ToString(), drop, [&] {
    return EffectOfDrop(location, FindEntry(table).transform([](const Value& now) {
      return hive::MetadataLocationOf(now).value_or("");
    }));
  });
  if (existed) {
    iceberg::DeleteQuietly(*storage(), files);
  }
  return existed;
}

std::shared_ptr<iceberg::TableOperations> HiveCatalog::Operations(const TableName& table) {
  return hive::MakeOperations(storage(), client_, EntryNameOf(table));
}

std::string HiveCatalog::TableLocation(const TableName& table, const std::string& requested) {
  const hive::EntryName name = EntryNameOf(table);
  if (const auto entry = FindEntry(table); !entry) {
    CheckNewHiveName(name.table);
  } else if (!hive::IsIceberg(*entry)) {
    throw TableExists(table).WithHint("It is not an Iceberg table.");
  }
  std::string folder = hive::PropertiesOfDatabase(RequireDatabase(table.space))["location"];
  if (!requested.empty()) {
    return requested;
  }
  if (const std::string& warehouse = client_->settings().warehouse;
      folder.empty() && !warehouse.empty()) {
    folder = FolderOf(warehouse, Namespace{name.database + ".db"});
  }
  if (folder.empty()) {
    throw Error("INVALID_CATALOG_CONFIGURATION", "There is no place for the table {}.",
                name.ToString())
        .WithHint("Give it or its database a LOCATION.");
  }
  return FolderOf(AbsoluteLocation(folder), Namespace{name.table});
}

bool HiveCatalog::Register(const TableName& table, const iceberg::TableMetadata& metadata) {
  TableLocation(table, metadata.location);
  return hive::RegisterEntry(client_, EntryNameOf(table), metadata);
}

Error HiveCatalog::MissingTable(const TableName& table) {
  const std::optional<Value> entry = FindEntry(table);
  if (!entry) {
    return Catalog::MissingTable(table);
  }
  return hive::IsIceberg(*entry)
             ? TableNotFound(table).WithHint("Its entry in the metastore has no metadata_location.")
             : NotIceberg(EntryNameOf(table), *entry);
}

}  // namespace calve::catalog
