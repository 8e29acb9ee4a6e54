#include "catalog/catalogs.h"

#include <algorithm>
#include <set>
#include <utility>

#include "catalog/glue/glue_catalog.h"
#include "catalog/glue/settings.h"
#include "catalog/hadoop_catalog.h"
#include "catalog/hive/hive_catalog.h"
#include "catalog/hive/settings.h"
#include "catalog/names.h"
#include "catalog/rest/rest_catalog.h"
#include "catalog/rest/settings.h"
#include "catalog/sql_catalog.h"
#include "common/log.h"
#include "common/strings.h"
#include "storage/local_storage.h"
#include "storage/location.h"
#include "storage/routing.h"

namespace calve::catalog {
namespace {

constexpr std::string_view kPrefix = "spark.sql.catalog.";

using StoragePtr = std::shared_ptr<storage::Storage>;

std::string RequiredOption(const std::string& name, const Properties& options,
                           std::string_view key) {
  auto value = FindProperty(options, key);
  if (!value || value->empty()) {
    throw Error("INVALID_CATALOG_CONFIGURATION", "The catalog {} needs {}{}.{}.", name, kPrefix,
                name, key);
  }
  return *std::move(value);
}

std::shared_ptr<Catalog> MakeHadoop(const std::string& name, const Properties& options,
                                    StoragePtr storage) {
  return MakeHadoopCatalog(name, options, std::move(storage),
                           AbsoluteLocation(RequiredOption(name, options, "warehouse")));
}

std::shared_ptr<Catalog> MakeJdbc(const std::string& name, const Properties& options,
                                  StoragePtr storage) {
  const std::string uri = RequiredOption(name, options, "uri");
  constexpr std::string_view kSqlite = "jdbc:sqlite:";
  if (!uri.starts_with(kSqlite)) {
    return MakeServerSqlCatalog(name, options, std::move(storage), uri,
                                AbsoluteLocation(RequiredOption(name, options, "warehouse")));
  }
  std::string_view path = std::string_view(uri).substr(kSqlite.size());
  path = path.substr(0, path.find('?'));
  if (path.starts_with("file:")) {
    path.remove_prefix(5);
  }
  if (path.empty() || path.starts_with(':')) {
    throw Unsupported(Format("SQLite catalogs that are not in a file, such as {}", name));
  }
  return MakeSqlCatalog(
      name, options, std::move(storage),
      {.path = AbsoluteLocation(path),
       .stored_name = name,
       .warehouse = AbsoluteLocation(RequiredOption(name, options, "warehouse"))});
}

std::shared_ptr<Catalog> MakeGlue(const std::string& name, const Properties& options,
                                  StoragePtr storage) {
  return std::make_shared<GlueCatalog>(name, options, std::move(storage));
}

struct CatalogType {
  std::string_view type;
  std::string_view java_class;
  std::shared_ptr<Catalog> (*make)(const std::string&, const Properties&, StoragePtr);
};

constexpr CatalogType kTypes[] = {
    {"hadoop", "org.apache.iceberg.hadoop.HadoopCatalog", MakeHadoop},
    {"jdbc", "org.apache.iceberg.jdbc.JdbcCatalog", MakeJdbc},
};

Properties OptionsOf(std::string_view name, const Properties& configuration) {
  return PropertiesUnder(configuration, Format("{}{}.", kPrefix, name));
}

}  // namespace

std::vector<std::string> CatalogNames(const Properties& configuration) {
  std::set<std::string> names = {std::string(kSessionCatalog)};
  for (const auto& [key, value] : PropertiesUnder(configuration, kPrefix)) {
    names.insert(key.substr(0, key.find('.')));
  }
  return {names.begin(), names.end()};
}

std::shared_ptr<Catalog> MakeCatalog(std::string_view name, const Properties& configuration,
                                     std::string_view warehouse, StoragePtr storage) {
  if (!std::ranges::contains(CatalogNames(configuration), name)) {
    const std::optional<Properties> options = glue::ImplicitOptions(name);
    return options ? MakeGlue(std::string(name), *options, std::move(storage)) : nullptr;
  }
  const auto plugin = FindProperty(configuration, Format("{}{}", kPrefix, name));
  if (plugin && !plugin->starts_with("org.apache.iceberg.spark.")) {
    throw Unsupported(Format("the catalog plug-in {}, which {} uses", *plugin, name));
  }
  Properties options = OptionsOf(name, configuration);
  const auto type = FindProperty(options, "type");
  const auto java_class = FindProperty(options, "catalog-impl");
  if (type && java_class) {
    throw Error("INVALID_CATALOG_CONFIGURATION", "The catalog {} has both type and catalog-impl.",
                name);
  }
  storage = storage::StorageOfCatalog(std::move(storage), configuration, options);
  if (rest::IsRest(options)) {
    return MakeRestCatalog(std::string(name), options, std::move(storage));
  }
  if (glue::IsGlue(name, configuration)) {
    if (name == kSessionCatalog) {
      options.merge(glue::SessionDefaults(configuration, warehouse));
    }
    return MakeGlue(std::string(name), options, std::move(storage));
  }
  if (name == kSessionCatalog && !type && !java_class) {
    if (hive::NamesMetastore(options, configuration)) {
      Warn(Format("{0} is Calve's own catalog. {1}{0}.type=hive makes it the Hive metastore.", name,
                  kPrefix));
    }
    // SQLite needs a disk.
    if (storage::IsS3(warehouse)) {
      return MakeHadoopCatalog(std::string(name), options, std::move(storage),
                               storage::NormalLocation(warehouse));
    }
    const std::string folder = AbsoluteLocation(storage::LocalPath(warehouse).string());
    return MakeSqlCatalog(std::string(name), options, std::move(storage),
                          {storage::JoinLocation(folder, "catalog.db"), "default", folder, true});
  }
  const std::string wanted = java_class.value_or(AsciiLower(type.value_or("hive")));
  if (wanted == "hive" || wanted == "org.apache.iceberg.hive.HiveCatalog") {
    return std::make_shared<HiveCatalog>(std::string(name), options, configuration,
                                         std::move(storage));
  }
  for (const CatalogType& known : kTypes) {
    if (wanted == known.type || wanted == known.java_class) {
      return known.make(std::string(name), options, std::move(storage));
    }
  }
  throw Unsupported(Format("catalogs of type {}, such as {}", wanted, name))
      .WithHint(Format("{}{}.type can be glue, hadoop, hive, jdbc or rest.", kPrefix, name));
}

Namespace DefaultNamespace(std::string_view name, const Properties& configuration) {
  if (const auto space = FindProperty(OptionsOf(name, configuration), "default-namespace")) {
    return Split(*space, '.');
  }
  return name == kSessionCatalog ? Namespace{"default"} : Namespace{};
}

}  // namespace calve::catalog
