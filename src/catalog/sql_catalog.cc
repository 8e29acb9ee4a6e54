#include "catalog/sql_catalog.h"

#include <set>
#include <utility>

#include "catalog/metastore_operations.h"
#include "catalog/names.h"
#include "catalog/sql_plain_tables.h"
#include "catalog/sql_server.h"
#include "catalog/sql_store.h"
#include "catalog/sql_views.h"
#include "common/strings.h"
#include "iceberg/cleanup.h"

namespace calve::catalog {
namespace {

constexpr std::string_view kDefaultNamespace = "default";

using enum SqlStore::Access;
using enum SqlStore::Kind;

class SqlPointer : public MetadataPointer {
 public:
  SqlPointer(SqlCatalogSettings settings, TableName table)
      : settings_(std::move(settings)), table_(std::move(table)) {}

  std::optional<std::string> Read() override {
    return SqlStore(settings_, kRead).Read(kTable, table_);
  }

  SwapOutcome Swap(const std::optional<std::string>& expected,
                   const iceberg::TableMetadata& next) override {
    return SqlStore(settings_, kWrite).Swap(kTable, table_, expected, next.metadata_file);
  }

 private:
  SqlCatalogSettings settings_;
  TableName table_;
};

class SqlCatalog : public Catalog {
 public:
  SqlCatalog(std::string name, Properties options, std::shared_ptr<storage::Storage> storage,
             SqlCatalogSettings settings)
      : Catalog(std::move(name), std::move(options), std::move(storage)),
        settings_(std::move(settings)),
        views_(MakeSqlViews(*this, settings_, this->options(), this->storage(),
                            [this](const TableName& view) { return DefaultFolder(view); })),
        plain_tables_(*this, settings_) {}

  bool needs_namespaces() const override { return settings_.needs_namespace; }
  Views* views() override { return views_.get(); }
  PlainTables* plain_tables() override {
    return settings_.server == nullptr ? &plain_tables_ : nullptr;
  }

  std::vector<Namespace> ListNamespaces(const Namespace& parent) override {
    SqlStore store(settings_, kRead);
    Require(store, parent);
    return Children(store, parent);
  }

  std::optional<Properties> FindNamespace(const Namespace& space) override {
    SqlStore store(settings_, kRead);
    if (!Exists(store, space)) {
      return std::nullopt;
    }
    Properties properties = store.PropertiesOf(space);
    properties.emplace("location", FolderOf(settings_.warehouse, space));
    if (IsDefault(space)) {
      properties.emplace("comment", "default database");
    }
    return properties;
  }

  void CreateNamespace(const Namespace& space, const Properties& properties) override {
    CheckName(space);
    bool was_added = false;
    const auto create = [&](SqlStore& store) {
      if (Exists(store, space) || !store.AddNamespace(space)) {
        throw NamespaceExists(space);
      }
      was_added = true;
      store.SetProperties(space, properties);
    };
    ChangeStore(settings_, Format("The creation of {}", NamespaceKey(space)), create,
                [&](SqlStore& store) { return MadeIf(was_added && Exists(store, space)); });
  }

  void AlterNamespace(const Namespace& space, const Properties& set,
                      const std::vector<std::string>& unset) override {
    const auto alter = [&](SqlStore& store) {
      Require(store, space);
      for (const std::string& key : unset) {
        store.Run(
            "DELETE FROM iceberg_namespace_properties WHERE catalog_name = ?1 AND "
            "namespace = ?2 AND property_key = ?3",
            {NamespaceKey(space), key});
      }
      store.SetProperties(space, set);
    };
    ChangeStore(settings_, Format("The change to {}", NamespaceKey(space)), alter,
                [](SqlStore&) { return Effect::kNotMade; });
  }

  void DropNamespace(const Namespace& space) override {
    if (IsDefault(space)) {
      throw Error("UNSUPPORTED_FEATURE.DROP_DATABASE", "The default database cannot be dropped.");
    }
    bool existed = false;
    const auto drop = [&](SqlStore& store) {
      Require(store, space);
      existed = true;
      const auto contents =
          store.Run("SELECT 1 FROM iceberg_tables WHERE catalog_name = ?1 AND table_namespace = ?2",
                    {NamespaceKey(space)});
      if (!contents.empty() || !SqlPlainTables::List(store, space).empty() ||
          !Children(store, space).empty()) {
        throw NamespaceNotEmpty(space);
      }
      store.Run(
          "DELETE FROM iceberg_namespace_properties WHERE catalog_name = ?1 AND namespace = ?2",
          {NamespaceKey(space)});
    };
    ChangeStore(settings_, Format("The dropping of {}", NamespaceKey(space)), drop,
                [&](SqlStore& store) { return MadeIf(existed && !Exists(store, space)); });
  }

  std::vector<std::string> ListTables(const Namespace& space) override {
    SqlStore store(settings_, kRead);
    Require(store, space);
    std::set<std::string> names;
    names.insert_range(store.List(kTable, space));
    names.insert_range(SqlPlainTables::List(store, space));
    return {names.begin(), names.end()};
  }

  void RenameTable(const TableName& from, const TableName& to) override {
    if (plain_tables_.Find(from)) {
      throw MissingTable(from);
    }
    RenameEntry(settings_, kTable, from, to, [&](SqlStore& store) {
      if (!store.Read(kTable, from)) {
        throw TableNotFound(from);
      }
      Require(store, to.space);
      if (!store.Rename(kTable, from, to)) {
        throw TableExists(to);
      }
    });
  }

  bool DropTable(const TableName& table, bool purge) override {
    if (!SqlPointer(settings_, table).Read()) {
      return plain_tables_.Drop(table, *storage());
    }
    const auto files = purge ? iceberg::FilesToPurge(LoadTable(table)) : std::set<std::string>();
    if (!DropEntry(settings_, kTable, table)) {
      return false;
    }
    iceberg::DeleteQuietly(*storage(), std::vector<std::string>(files.begin(), files.end()));
    return true;
  }

 private:
  std::shared_ptr<iceberg::TableOperations> Operations(const TableName& table) override {
    return std::make_shared<MetastoreOperations>(storage(),
                                                 std::make_shared<SqlPointer>(settings_, table));
  }

  std::string TableLocation(const TableName& table, const std::string& requested) override {
    CheckName(table.space);
    if (SqlStore store(settings_, kRead); store.IsTaken(table) && !store.Read(kTable, table)) {
      throw TableExists(table).WithHint("It is not an Iceberg table.");
    }
    if (settings_.needs_namespace && !FindNamespace(table.space)) {
      throw NamespaceNotFound(table.space).WithHint("With jdbc.strict-mode, create it first.");
    }
    return requested.empty() ? DefaultFolder(table) : requested;
  }

  std::string DefaultFolder(const TableName& table) {
    CheckName(table.space);
    const auto space = FindNamespace(table.space);
    return space ? FolderOf(AbsoluteLocation(space->at("location")), TableName{{}, table.name})
                 : FolderOf(settings_.warehouse, table);
  }

  bool Register(const TableName& table, const iceberg::TableMetadata& metadata) override {
    CheckName(table.space);
    if (settings_.needs_namespace) {
      TableLocation(table, metadata.location);
    }
    SqlPointer pointer(settings_, table);
    return RegisterThrough(pointer, table.name, metadata);
  }

  Error MissingTable(const TableName& table) override {
    if (plain_tables_.Find(table)) {
      return Unsupported(Format("this on {}.{}, which is not an Iceberg table",
                                NamespaceKey(table.space), table.name));
    }
    return SqlStore(settings_, kRead).Read(kView, table)
               ? TableNotFound(table).WithHint("It is a view, and this needs a table.")
               : Catalog::MissingTable(table);
  }

  void CheckName(const Namespace& space) const {
    FolderOf(settings_.warehouse, space);
    if (!space.empty() && Split(NamespaceKey(space), '.') != space) {
      throw Error("INVALID_SCHEMA_OR_RELATION_NAME",
                  "A dot separates the levels of a schema's name, so none can be in one: {}.",
                  NamespaceKey(space));
    }
  }

  bool IsDefault(const Namespace& space) const {
    return settings_.has_default_namespace && NamespaceKey(space) == kDefaultNamespace;
  }

  bool Exists(SqlStore& store, const Namespace& space) const {
    const std::string key = NamespaceKey(space);
    return space.empty() || IsDefault(space) ||
           (!key.empty() && Split(key, '.') == space && store.HasNamespace(space));
  }

  std::vector<Namespace> Children(SqlStore& store, const Namespace& parent) const {
    std::set<std::string> levels;
    levels.insert_range(store.LevelsBelow(parent));
    if (parent.empty() && settings_.has_default_namespace) {
      levels.emplace(kDefaultNamespace);
    }
    std::vector<Namespace> children;
    for (const std::string& level : levels) {
      children.emplace_back(parent).push_back(level);
    }
    return children;
  }

  void Require(SqlStore& store, const Namespace& space) const {
    if (!Exists(store, space)) {
      throw NamespaceNotFound(space);
    }
  }

  SqlCatalogSettings settings_;
  std::unique_ptr<Views> views_;
  SqlPlainTables plain_tables_;
};

}  // namespace

std::string SqlCatalogSettings::place() const { return server != nullptr ? NameOf(*server) : path; }

std::shared_ptr<Catalog> MakeSqlCatalog(std::string name, Properties options,
                                        std::shared_ptr<storage::Storage> storage,
                                        SqlCatalogSettings settings) {
  settings.may_upgrade =
      EqualsIgnoreCase(FindProperty(options, "jdbc.schema-version").value_or(""), "V1");
  return std::make_shared<SqlCatalog>(std::move(name), std::move(options), std::move(storage),
                                      std::move(settings));
}

std::shared_ptr<Catalog> MakeServerSqlCatalog(const std::string& name, const Properties& options,
                                              std::shared_ptr<storage::Storage> storage,
                                              const std::string& uri, std::string warehouse) {
  return MakeSqlCatalog(name, options, std::move(storage),
                        {.stored_name = name,
                         .warehouse = std::move(warehouse),
                         .server = MakeSqlServer(uri, options),
                         .creates_tables = BoolProperty(options, "jdbc.init-catalog-tables", true),
                         .needs_namespace = BoolProperty(options, "jdbc.strict-mode", false)});
}

}  // namespace calve::catalog
