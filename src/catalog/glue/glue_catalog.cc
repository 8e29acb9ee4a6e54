#include "catalog/glue/glue_catalog.h"

#include <algorithm>
#include <set>
#include <utility>

#include "catalog/catalogs.h"
#include "catalog/glue/iceberg_entry.h"
#include "catalog/glue/pointer.h"
#include "catalog/names.h"
#include "common/log.h"
#include "common/strings.h"
#include "iceberg/cleanup.h"

namespace calve::catalog {
namespace {

constexpr size_t kLongestDatabaseName = 252;
constexpr size_t kLongestTableName = 255;

// Whether the request may have taken effect in spite of this error.
bool IsUnanswered(const Error& error) {
  return error.error_class() == "CATALOG_UNAVAILABLE" ||
         error.error_class() == "OPERATION_CANCELED";
}

// The service folds names, though its imitations may not.
TableName Folded(TableName table) {
  std::ranges::transform(table.space, table.space.begin(), AsciiLower);
  table.name = AsciiLower(table.name);
  return table;
}

Properties PropertiesOf(const glue::Database& database) {
  Properties properties = database.parameters;
  if (!database.location.empty()) {
    properties["location"] = database.location;
  }
  if (!database.description.empty()) {
    properties["comment"] = database.description;
  }
  return properties;
}

glue::Database WithProperties(glue::Database database, Properties properties) {
  database.location = std::move(properties["location"]);
  database.description = std::move(properties["comment"]);
  properties.erase("location");
  properties.erase("comment");
  database.parameters = std::move(properties);
  return database;
}

}  // namespace

GlueCatalog::GlueCatalog(std::string name, const Properties& options,
                         std::shared_ptr<storage::Storage> storage)
    : Catalog(std::move(name), options, std::move(storage)),
      client_(std::make_shared<glue::Client>(options)) {
  if (options.contains("lock-impl") || options.contains("lock.table")) {
    Warn(
        Format("The catalog {} takes no lock from its lock manager, and relies on Glue's table "
               "versions. A Java writer that uses the lock manager ignores those, and must not "
               "write the same table at the same time.",
               this->name()));
  }
}

bool GlueCatalog::is_session_catalog() const { return name() == kSessionCatalog; }

bool GlueCatalog::Shows(const glue::TableEntry& entry) const {
  return is_session_catalog() || glue::IsIceberg(entry);
}

bool GlueCatalog::AlwaysExists(const Namespace& space) const {
  return is_session_catalog() && space.size() == 1 && AsciiLower(space[0]) == "default";
}

std::optional<glue::Database> GlueCatalog::FindDatabase(const Namespace& space) {
  return space.size() == 1 ? client_->FindDatabase(AsciiLower(space[0])) : std::nullopt;
}

// For a change, so the one that always exists is created here if it must be.
glue::Database GlueCatalog::RequireDatabase(const Namespace& space) {
  if (auto database = FindDatabase(space)) {
    return *std::move(database);
  }
  if (!AlwaysExists(space)) {
    throw NamespaceNotFound(space).WithHint(space.size() == 1
                                                ? "Create it with CREATE DATABASE."
                                                : "In Glue, a table's name is DATABASE.TABLE.");
  }
  glue::Database database{.name = "default"};
  client_->CreateDatabase(database);
  return database;
}

std::vector<glue::TableEntry> GlueCatalog::ListEntries(const Namespace& space) {
  auto entries = space.size() == 1 ? client_->ListTables(AsciiLower(space[0])) : std::nullopt;
  if (!entries && !space.empty() && !AlwaysExists(space)) {
    throw NamespaceNotFound(space);
  }
  return std::move(entries).value_or(std::vector<glue::TableEntry>());
}

std::optional<glue::TableEntry> GlueCatalog::FindEntry(const TableName& table) {
  const TableName folded = Folded(table);
  return folded.space.size() == 1 ? client_->FindTable(folded.space[0], folded.name) : std::nullopt;
}

void GlueCatalog::CheckNewName(const std::string& name, size_t longest) const {
  const bool is_plain =
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
  if ((!is_plain || name.empty() || name.size() > longest) &&
      !BoolProperty(options(), "glue.skip-name-validation", false)) {
    throw Error("INVALID_SCHEMA_OR_RELATION_NAME",
                "`{}` is not 1 to {} letters, digits and underscores, as a name in Glue should be.",
                name, longest)
        .WithHint(
            Format("spark.sql.catalog.{}.glue.skip-name-validation=true allows it.", this->name()));
  }
}

std::vector<Namespace> GlueCatalog::ListNamespaces(const Namespace& parent) {
  if (!parent.empty()) {
    if (!FindNamespace(parent)) {
      throw NamespaceNotFound(parent);
    }
    return {};
  }
  std::set<Namespace> spaces;
  if (is_session_catalog()) {
    spaces.insert(Namespace{"default"});
  }
  for (const glue::Database& database : client_->ListDatabases()) {
    spaces.insert(Namespace{database.name});
  }
  return {spaces.begin(), spaces.end()};
}

std::optional<Properties> GlueCatalog::FindNamespace(const Namespace& space) {
  if (const auto database = FindDatabase(space)) {
    return PropertiesOf(*database);
  }
  return space.empty() || AlwaysExists(space) ? std::optional(Properties()) : std::nullopt;
}

void GlueCatalog::CreateNamespace(const Namespace& space, const Properties& properties) {
  if (space.size() != 1) {
    throw Error("INVALID_SCHEMA_OR_RELATION_NAME",
                "A database in Glue has a name of one level, unlike {}.", Join(space, "."));
  }
  const std::string name = AsciiLower(space[0]);
  CheckNewName(name, kLongestDatabaseName);
  if (!client_->CreateDatabase(WithProperties({.name = name}, properties))) {
    throw NamespaceExists(space);
  }
}

void GlueCatalog::AlterNamespace(const Namespace& space, const Properties& set,
                                 const std::vector<std::string>& unset) {
  const glue::Database database = RequireDatabase(space);
  Properties kept = PropertiesOf(database);
  for (const std::string& key : unset) {
    kept.erase(key);
  }
  Properties properties = set;
  properties.merge(kept);
  client_->UpdateDatabase(WithProperties(database, std::move(properties)));
}

// The service would drop the tables too, of whatever format.
void GlueCatalog::DropNamespace(const Namespace& space) {
  if (AlwaysExists(space)) {
    throw Error("UNSUPPORTED_FEATURE.DROP_DATABASE", "The default database cannot be dropped.");
  }
  const glue::Database database = RequireDatabase(space);
  if (const auto entries = ListEntries(space); !entries.empty()) {
    throw NamespaceNotEmpty(space).WithHint(Format("It has the table {}.", entries.front().name));
  }
  client_->DeleteDatabase(database.name);
}

std::vector<std::string> GlueCatalog::ListTables(const Namespace& space) {
  std::vector<std::string> names;
  for (const glue::TableEntry& entry : ListEntries(space)) {
    if (Shows(entry)) {
      names.push_back(entry.name);
    }
  }
  std::ranges::sort(names);
  return names;
}

// Glue has no rename, so this copies the entry and deletes the old one.
void GlueCatalog::RenameTable(const TableName& from, const TableName& to) {
  const std::optional<glue::TableEntry> old = FindEntry(from);
  if (!old || !glue::IsIceberg(*old)) {
    throw MissingTable(from);
  }
  glue::TableEntry copy = *old;
  copy.database = RequireDatabase(to.space).name;
  copy.name = AsciiLower(to.name);
  CheckNewName(copy.name, kLongestTableName);
  if (FindEntry(to)) {
    throw TableExists(to);
  }
  const std::string change = Format("The rename of {} to {}", old->name, copy.name);
  if (const glue::Reply reply = client_->TryCreateTable(copy); !reply.is_success()) {
    const Error error = glue::ErrorOf("CreateTable", copy.database + "." + copy.name, reply);
    const bool is_refused = reply.status / 100 == 4;
    const auto is_copied = [&] {
      return FindEntry(to).and_then(glue::MetadataLocationOf) == glue::MetadataLocationOf(copy);
    };
    if (!HasSwapped(
            is_refused ? SwapOutcome(iceberg::Conflict{}) : iceberg::Unknown{error.message()},
            is_copied, change)) {
      throw Error(error);
    }
  }
  try {
    if (FindEntry(from).value_or(glue::TableEntry()).version_id != old->version_id) {
      throw Error("COMMIT_CONFLICT", "Cannot rename {}: another writer changed it meanwhile.",
                  old->name);
    }
    client_->DeleteTable(old->database, old->name);
  } catch (const Error& error) {
    bool is_undone = false;
    // After a deletion that may have worked, the copy may be the only entry.
    try {
      if (!IsUnanswered(error) && FindEntry(from)) {
        client_->DeleteTable(copy.database, copy.name);
        is_undone = true;
      }
    } catch (const Error& second) {
      Warn(second.message());
    }
    if (is_undone) {
      throw;
    }
    throw ChangeInDoubt(change, error.message()).WithHint("The table may now have both names.");
  }
}

bool GlueCatalog::DropTable(const TableName& table, bool purge) {
  const std::optional<glue::TableEntry> entry = FindEntry(table);
  if (!entry || !Shows(*entry)) {
    return false;
  }
  const std::set<std::string> files = purge && glue::MetadataLocationOf(*entry)
                                          ? iceberg::FilesToPurge(LoadTable(table))
                                          : std::set<std::string>();
  // As in Hive, a managed table owns its folder, though here only the one that it got by default.
  const std::string folder = AbsoluteLocation(entry->storage.location);
  const bool owns_folder = entry->table_type == "MANAGED_TABLE" && !glue::IsIceberg(*entry) &&
                           !folder.empty() &&
                           folder == DefaultLocation(RequireDatabase(table.space), entry->name);
  try {
    if (!client_->DeleteTable(entry->database, entry->name)) {
      return false;
    }
  } catch (const Error& error) {
    if (!IsUnanswered(error)) {
      throw;
    }
    const auto is_gone = [&] { return !FindEntry(table); };
    HasSwapped(iceberg::Unknown{error.message()}, is_gone, "The drop of " + entry->name);
  }
  try {
    storage()->DeleteFiles(std::vector<std::string>(files.begin(), files.end()));
  } catch (const Error& error) {
    Warn("The table was dropped, but not all of its files were deleted. " + error.message());
  }
  if (owns_folder) {
    DeleteManagedFolder(*storage(), folder);
  }
  return true;
}

std::shared_ptr<iceberg::TableOperations> GlueCatalog::Operations(const TableName& table) {
  return std::make_shared<MetastoreOperations>(
      storage(), std::make_shared<glue::Pointer>(client_, Folded(table)));
}

// Empty if there is none.
std::string GlueCatalog::DefaultLocation(const glue::Database& database,
                                         const std::string& table) const {
  if (!database.location.empty()) {
    return FolderOf(AbsoluteLocation(database.location), Namespace{table});
  }
  const std::string warehouse = FindProperty(options(), "warehouse").value_or("");
  return warehouse.empty()
             ? ""
             : FolderOf(AbsoluteLocation(warehouse), Namespace{database.name + ".db", table});
}

std::string GlueCatalog::PlaceTable(const TableName& table, const std::string& requested) {
  const std::string folded = AsciiLower(table.name);
  CheckNewName(folded, kLongestTableName);
  const glue::Database database = RequireDatabase(table.space);
  std::string location = requested.empty() ? DefaultLocation(database, folded) : requested;
  if (location.empty()) {
    throw Error("INVALID_CATALOG_CONFIGURATION", "There is no place for the table {}.{}.",
                database.name, folded)
        .WithHint(Format(
            "Give it or its database a LOCATION, or set spark.sql.catalog.{}.warehouse.", name()));
  }
  return location;
}

std::string GlueCatalog::TableLocation(const TableName& table, const std::string& requested) {
  if (const auto entry = FindEntry(table); entry && !glue::IsIceberg(*entry)) {
    throw TableExists(table).WithHint("It is not an Iceberg table.");
  }
  return PlaceTable(table, requested);
}

bool GlueCatalog::Register(const TableName& table, const iceberg::TableMetadata& metadata) {
  TableLocation(table, metadata.location);
  glue::Pointer pointer(client_, Folded(table));
  return RegisterThrough(pointer, table.name, metadata);
}

Error GlueCatalog::MissingTable(const TableName& table) {
  const std::optional<glue::TableEntry> entry = FindEntry(table);
  if (!entry) {
    return Catalog::MissingTable(table);
  }
  if (glue::IsIceberg(*entry)) {
    return TableNotFound(table).WithHint("Its entry in Glue has no metadata_location.");
  }
  if (is_session_catalog()) {
    return Unsupported(
        Format("this on {}.{}, which is not an Iceberg table", entry->database, entry->name));
  }
  return TableNotFound(table).WithHint(
      "It is not an Iceberg table. With --catalog glue, or --enable-glue-datacatalog in a job, "
      "spark_catalog has it.");
}

}  // namespace calve::catalog
