#include "session/runs/state_folder.h"

#include <cctype>
#include <map>
#include <utility>

#include "catalog/catalogs.h"
#include "catalog/names.h"
#include "catalog/rest/settings.h"
#include "common/error.h"
#include "session/tables/catalogs.h"
#include "storage/routing.h"

namespace calve::session {
namespace {

// One file name, whatever the text, and another for each other text.
std::string EscapeName(std::string_view name) {
  std::string escaped;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = byte >= 0x80 || std::isalnum(byte) != 0 || letter == '-' ||
                          letter == '_' || (letter == '.' && !escaped.empty());
    escaped += is_plain ? std::string(1, letter) : Format("%{:02X}", byte);
  }
  return escaped;
}

// The options of each configured catalog, by its warehouse.
std::map<std::string, Properties> CatalogsByWarehouse(const Properties& configuration) {
  std::map<std::string, Properties> catalogs;
  for (const std::string& name : catalog::CatalogNames(configuration)) {
    Properties options = PropertiesUnder(configuration, Format("spark.sql.catalog.{}.", name));
    const std::string warehouse = FindProperty(options, "warehouse").value_or("");
    if (!warehouse.empty() && !catalog::rest::HasNamedWarehouse(options)) {
      catalogs.emplace(catalog::AbsoluteLocation(warehouse), std::move(options));
    }
  }
  return catalogs;
}

}  // namespace

std::string StateFolder::FolderOf(std::string_view section, std::string_view name) const {
  return Format("{}/{}/{}", location, section, EscapeName(name));
}

StateFolder FindStateFolder(Session& session) {
  const auto catalogs = CatalogsByWarehouse(session.configuration());
  std::string parent = FindProperty(session.configuration(), "calve.state.dir").value_or("");
  if (parent.empty()) {
    parent = catalogs.size() == 1 ? catalogs.begin()->first : session.catalogs().warehouse();
  }
  parent = catalog::AbsoluteLocation(parent);
  // Not the session's own storage, which a run's record outlives.
  std::shared_ptr<storage::Storage> storage = storage::MakeStorage(session.configuration());
  for (const auto& [warehouse, options] : catalogs) {
    if ((parent + "/").starts_with(warehouse + "/")) {
      storage = storage::StorageOfCatalog(std::move(storage), session.configuration(), options);
    }
  }
  return {std::move(storage), storage::JoinLocation(parent, kStateFolderName)};
}

}  // namespace calve::session
