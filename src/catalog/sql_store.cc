#include "catalog/sql_store.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "catalog/sql_server.h"
#include "catalog/sqlite.h"
#include "common/strings.h"
#include "storage/local_storage.h"

namespace calve::catalog {
namespace {

// A namespace without properties gets this one, so that it has a row.
constexpr const char* kMarker = "exists";

constexpr const char* kInsertProperty =
    "INSERT INTO iceberg_namespace_properties (catalog_name, namespace, property_key, "
    "property_value) VALUES (?1, ?2, ?3, ?4)";

constexpr std::string_view kHasPlainTable =
    "EXISTS (SELECT 1 FROM calve_plain_tables WHERE catalog_name = ?1 AND table_namespace = ?2 "
    "AND table_name = ?3)";

std::string PrepareStoreFile(const std::filesystem::path& path, SqlStore::Access access) {
  // If the look fails, so does opening the file, with the better message.
  std::error_code code;
  if (access == SqlStore::Access::kWrite) {
    storage::LocalStorage().CreateFolder(std::filesystem::absolute(path).parent_path().string());
  } else if (!std::filesystem::exists(path, code) && !code) {
    return ":memory:";
  }
  return path;
}

std::string_view KindLiteral(SqlStore::Kind kind) {
  return kind == SqlStore::Kind::kView ? "'VIEW'" : "'TABLE'";
}

std::string PrefixBelow(const Namespace& space) {
  return space.empty() ? "" : NamespaceKey(space) + ".";
}

}  // namespace

std::string NamespaceKey(const Namespace& space) { return Join(space, "."); }

SqlStore::SqlStore(const SqlCatalogSettings& settings, Access access)
    : catalog_(settings.stored_name),
      database_(settings.server != nullptr
                    ? OpenDatabase(settings.server)
                    : std::make_unique<Sqlite>(PrepareStoreFile(settings.path, access))),
      schema_(PrepareSchema(*database_, settings, access == Access::kWrite)) {}

std::vector<SqlStore::Row> SqlStore::Run(const std::string& statement, Row parameters) {
  if (!schema_.has_tables && statement.starts_with("SELECT")) {
    return {};
  }
  parameters.insert(parameters.begin(), catalog_);
  return database_->Run(statement, parameters);
}

bool SqlStore::Changes(const std::string& statement, Row parameters) {
  Run(statement, std::move(parameters));
  return database_->changes() > 0;
}

bool SqlStore::ChangesKey(const std::string& statement, Row parameters) {
  try {
    return Changes(statement, std::move(parameters));
  } catch (const Error& error) {
    if (error.error_class() != kDuplicateKey) {
      throw;
    }
    return false;
  }
}

bool SqlStore::HasPlainTables() {
  return database_->dialect() == SqlDialect::kSqlite &&
         !database_->Run("SELECT 1 FROM sqlite_master WHERE name = 'calve_plain_tables'").empty();
}

std::string SqlStore::WhereAll(Kind kind) const {
  return Format(" WHERE catalog_name = ?1 AND table_namespace = ?2 AND {} = {}",
                has_views() ? "coalesce(iceberg_type, 'TABLE')" : "'TABLE'", KindLiteral(kind));
}

std::vector<std::string> SqlStore::List(Kind kind, const Namespace& space) {
  std::vector<std::string> names;
  for (const Row& row :
       Run("SELECT table_name FROM iceberg_tables" + WhereAll(kind), {NamespaceKey(space)})) {
    names.push_back(row[0]);
  }
  std::ranges::sort(names);
  return names;
}

std::optional<std::string> SqlStore::Read(Kind kind, const TableName& name) {
  const auto rows = Run("SELECT metadata_location FROM iceberg_tables" + WhereOne(kind),
                        {NamespaceKey(name.space), name.name});
  return rows.empty() ? std::nullopt : std::optional(rows[0][0]);
}

// A repeat that gets an answer settles the first attempt too. Either way the row has moved on, so
// that attempt has landed, which the caller looks for, or never will.
SwapOutcome SqlStore::Swap(Kind kind, const TableName& name,
                           const std::optional<std::string>& expected, const std::string& next) {
  Attempts attempts;
  for (bool is_repeat = false;; is_repeat = true) {
    try {
      const bool swapped = expected ? Changes(
                                          "UPDATE iceberg_tables SET metadata_location = ?4, "
                                          "previous_metadata_location = ?5" +
                                              WhereOne(kind) + " AND metadata_location = ?5",
                                          {NamespaceKey(name.space), name.name, next, *expected})
                                    : Insert(kind, name, next);
      return swapped ? SwapOutcome(Swapped{}) : iceberg::Conflict{"another writer committed first"};
    } catch (const Error& error) {
      const std::string& failure = error.error_class();
      if (!is_repeat && (failure == kCatalogRefused || failure == "OPERATION_CANCELED")) {
        throw;
      }
      if (failure == kCommitInDoubt) {
        return Unsynced{error.message()};
      }
      if (!IsUnanswered(error) || !attempts.Wait()) {
        return iceberg::Unknown{error.message()};
      }
    }
  }
}

bool SqlStore::IsTaken(const TableName& name) {
  return Read(Kind::kTable, name) || Read(Kind::kView, name) ||
         (HasPlainTables() && Run(Format("SELECT {}", kHasPlainTable),
                                  {NamespaceKey(name.space), name.name})[0][0] == "1");
}

bool SqlStore::Insert(Kind kind, const TableName& name, const std::string& metadata_file) {
  return ChangesKey(Format("INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, "
                           "metadata_location{}) SELECT ?1, ?2, ?3, ?4{}{}",
                           has_views() ? ", iceberg_type" : "",
                           has_views() ? Format(", {}", KindLiteral(kind)) : "",
                           HasPlainTables() ? Format(" WHERE NOT {}", kHasPlainTable) : ""),
                    {NamespaceKey(name.space), name.name, metadata_file});
}

bool SqlStore::Rename(Kind kind, const TableName& from, const TableName& to) {
  if (from == to) {
    return Read(kind, from).has_value();
  }
  return !IsTaken(to) &&
         ChangesKey(
             "UPDATE iceberg_tables SET table_namespace = ?4, table_name = ?5" + WhereOne(kind),
             {NamespaceKey(from.space), from.name, NamespaceKey(to.space), to.name});
}

std::string SqlStore::HasPrefix(std::string_view column) const {
  return Format("substr({}, 1, {}(?2)) = ?2", column,
                database_->dialect() == SqlDialect::kMySql ? "char_length" : "length");
}

bool SqlStore::HasNamespace(const Namespace& space) {
  return !Run(Format("SELECT 1 FROM iceberg_namespace_properties WHERE catalog_name = ?1 AND "
                     "(namespace = ?3 OR {}) UNION ALL SELECT 1 FROM iceberg_tables WHERE "
                     "catalog_name = ?1 AND (table_namespace = ?3 OR {}) LIMIT 1",
                     HasPrefix("namespace"), HasPrefix("table_namespace")),
              {PrefixBelow(space), NamespaceKey(space)})
              .empty();
}

std::vector<std::string> SqlStore::LevelsBelow(const Namespace& parent) {
  std::vector<std::string> levels;
  for (const Row& row :
       Run(Format("SELECT namespace FROM iceberg_namespace_properties WHERE catalog_name = ?1 AND "
                  "{} UNION SELECT table_namespace FROM iceberg_tables WHERE catalog_name = ?1 "
                  "AND {}",
                  HasPrefix("namespace"), HasPrefix("table_namespace")),
           {PrefixBelow(parent)})) {
    if (const Namespace space = Split(row[0], '.');
        !row[0].empty() && space.size() > parent.size()) {
      levels.push_back(space[parent.size()]);
    }
  }
  return levels;
}

Properties SqlStore::PropertiesOf(const Namespace& space) {
  Properties properties;
  for (const Row& row : Run("SELECT property_key, property_value FROM iceberg_namespace_properties "
                            "WHERE catalog_name = ?1 AND namespace = ?2 AND property_key != ?3",
                            {NamespaceKey(space), kMarker})) {
    properties[row[0]] = row[1];
  }
  return properties;
}

bool SqlStore::AddNamespace(const Namespace& space) {
  return ChangesKey(kInsertProperty, {NamespaceKey(space), kMarker, "true"});
}

void SqlStore::SetProperties(const Namespace& space, Properties properties) {
  const std::string statement =
      Format("{} ON {} property_value = ?4", kInsertProperty,
             database_->dialect() == SqlDialect::kMySql
                 ? "DUPLICATE KEY UPDATE"
                 : "CONFLICT (catalog_name, namespace, property_key) DO UPDATE SET");
  properties[kMarker] = "true";
  for (const auto& [key, value] : properties) {
    Run(statement, {NamespaceKey(space), key, value});
  }
}

void ChangeStore(const SqlCatalogSettings& settings, std::string_view subject,
                 const std::function<void(SqlStore&)>& change,
                 const std::function<Effect(SqlStore&)>& look) {
  const auto transact = [&] {
    SqlStore store(settings, SqlStore::Access::kWrite);
    store.Begin();
    change(store);
    store.Commit();
  };
  ChangeOnce(subject, transact, [&] {
    SqlStore store(settings, SqlStore::Access::kRead);
    return look(store);
  });
}

bool DropEntry(const SqlCatalogSettings& settings, SqlStore::Kind kind, const TableName& name) {
  const auto before = SqlStore(settings, SqlStore::Access::kRead).Read(kind, name);
  if (!before) {
    return false;
  }
  bool existed = false;
  ChangeStore(
      settings, Format("The dropping of {}", name.name),
      [&](SqlStore& store) {
        existed |= store.Changes("DELETE FROM iceberg_tables" + store.WhereOne(kind),
                                 {NamespaceKey(name.space), name.name});
      },
      [&](SqlStore& store) { return EffectOfDrop(*before, store.Read(kind, name)); });
  return existed;
}

void RenameEntry(const SqlCatalogSettings& settings, SqlStore::Kind kind, const TableName& from,
                 const TableName& to, const std::function<void(SqlStore&)>& rename) {
  std::optional<std::string> moved;
  ChangeStore(
      settings, Format("The renaming of {}", from.name),
      [&](SqlStore& store) {
        rename(store);
        moved = store.Read(kind, to);
      },
      [&](SqlStore& store) {
        if (!moved) {
          return Effect::kNotMade;
        }
        if (store.Read(kind, to) == moved) {
          return Effect::kMade;
        }
        return store.Read(kind, from) == moved ? Effect::kNotMade : Effect::kCannotTell;
      });
}

}  // namespace calve::catalog
