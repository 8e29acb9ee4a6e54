#include <algorithm>
#include <utility>

#include "analyzer/functions/functions.h"
#include "catalog/catalogs.h"
#include "catalog/hive/hive_catalog.h"
#include "catalog/names.h"
#include "catalog/views.h"
#include "common/error.h"
#include "common/strings.h"
#include "common/user.h"
#include "session/ddl/ddl.h"
#include "session/ddl/spelling.h"
#include "session/tables/catalogs.h"
#include "session/temporary_views.h"

namespace calve::session {
namespace {

ResolvedNamespace ResolveNamed(Session& session, const plan::Name& name) {
  ResolvedNamespace resolved = session.catalogs().ResolveNamespace(name);
  if (resolved.space.empty()) {
    throw Error("INVALID_SCHEMA_OR_RELATION_NAME", "{} is a catalog, and not a schema.",
                plan::Quote(name));
  }
  return resolved;
}

Properties WithAbsoluteLocation(Properties properties) {
  if (const auto location = properties.find("location"); location != properties.end()) {
    if (location->second.empty()) {
      throw Error("INVALID_EMPTY_LOCATION", "A schema's location cannot be empty.");
    }
    location->second = catalog::AbsoluteLocation(location->second);
  }
  return properties;
}

std::vector<std::string> ViewNames(catalog::Catalog& catalog, const catalog::Namespace& space) {
  return catalog.views() != nullptr && catalog.FindNamespace(space) ? catalog.views()->List(space)
                                                                    : std::vector<std::string>();
}

void DropContents(catalog::Catalog& catalog, const catalog::Namespace& space) {
  if (auto* hive = dynamic_cast<catalog::HiveCatalog*>(&catalog)) {
    hive->CheckAllIceberg(space);
  }
  for (const catalog::Namespace& child : catalog.ListNamespaces(space)) {
    DropContents(catalog, child);
  }
  for (const std::string& table : catalog.ListTables(space)) {
    catalog.DropTable({space, table}, false);
  }
  for (const std::string& view : ViewNames(catalog, space)) {
    catalog.views()->Drop({space, view});
  }
  // One that existed only through its contents is gone already.
  if (catalog.FindNamespace(space)) {
    catalog.DropNamespace(space);
  }
}

// `*` is any text, and `.` any byte.
bool MatchesGlob(std::string_view text, std::string_view glob) {
  std::vector<bool> matches_prefix(text.size() + 1);
  matches_prefix[0] = true;
  for (const char symbol : glob) {
    std::vector<bool> next(text.size() + 1);
    next[0] = symbol == '*' && matches_prefix[0];
    for (size_t i = 1; i <= text.size(); ++i) {
      next[i] = symbol == '*' ? matches_prefix[i] || next[i - 1]
                              : matches_prefix[i - 1] && (symbol == '.' || symbol == text[i - 1]);
    }
    matches_prefix = std::move(next);
  }
  return matches_prefix.back();
}

// Spark's LIKE for listings: globs separated by `|`, in any letter case.
bool IsListed(const plan::Show& statement, const std::string& name) {
  return std::ranges::any_of(
      Split(FoldCase(Trim(statement.pattern.value_or("*"))), '|'),
      [&](const std::string& glob) { return MatchesGlob(FoldCase(name), glob); });
}

Result ListNames(Session& session, const plan::Show& statement, const std::string& column,
                 const std::vector<std::string>& names) {
  std::vector<plan::Row> rows;
  for (const std::string& name : names) {
    if (IsListed(statement, name)) {
      rows.push_back(TextValues({name}));
    }
  }
  return session.Listing({{column, plan::TypeKind::kString, false}}, std::move(rows));
}

Result ListNamespaces(Session& session, const plan::Show& statement) {
  Catalogs& catalogs = session.catalogs();
  const auto [catalog, parent] = catalogs.ResolveNamespace(statement.parent);
  std::vector<std::string> names;
  std::ranges::transform(catalog->ListNamespaces(statement.parent.empty() ? plan::Name() : parent),
                         std::back_inserter(names), DottedName);
  return ListNames(session, statement, "namespace", names);
}

// Views are listed as views anywhere, and as tables in the session catalog.
Result ListRelations(Session& session, const plan::Show& statement) {
  const bool tables = statement.listing == plan::Listing::kTables;
  std::vector<plan::Row> rows;
  const auto add = [&](const std::string& space, const std::vector<std::string>& names,
                       bool temporary) {
    for (const std::string& name : names) {
      if (IsListed(statement, name)) {
        rows.push_back({{space}, {name}, {temporary}});
      }
    }
  };
  bool with_views = true;
  if (statement.parent.size() == 1 && EqualsIgnoreCase(statement.parent[0], kGlobalViewNamespace)) {
    add(std::string(kGlobalViewNamespace), session.views().Names(true), true);
  } else if (tables) {
    const auto [catalog, space] = session.catalogs().ResolveNamespace(statement.parent);
    add(DottedName(space), catalog->ListTables(space), false);
    with_views = catalog->name() == catalog::kSessionCatalog;
    if (with_views) {
      add(DottedName(space), ViewNames(*catalog, space), false);
    }
  } else if (const auto [catalog, space] = session.catalogs().ResolveNamespace(statement.parent);
             catalog->views() != nullptr) {
    add(DottedName(space), catalog->views()->List(space), false);
  }
  if (with_views) {
    add("", session.views().Names(false), true);
  }
  plan::Schema schema = TextColumns({"namespace", tables ? "tableName" : "viewName"}, 2);
  schema.push_back({"isTemporary", plan::TypeKind::kBoolean, false});
  return session.Listing(std::move(schema), std::move(rows));
}

}  // namespace

Result ExecuteCommand(Session& session, const plan::CreateNamespace& statement) {
  const auto [catalog, space] = ResolveNamed(session, statement.name);
  if (statement.if_not_exists && catalog->FindNamespace(space)) {
    return {};
  }
  Properties properties = WithAbsoluteLocation(statement.properties);
  properties["owner"] = CurrentUser();
  try {
    catalog->CreateNamespace(space, properties);
  } catch (const Error& error) {
    // Another process may have just created it.
    if (!statement.if_not_exists || error.error_class() != "SCHEMA_ALREADY_EXISTS") {
      throw;
    }
  }
  return {};
}

Result ExecuteCommand(Session& session, const plan::AlterNamespace& statement) {
  const auto [catalog, space] = ResolveNamed(session, statement.name);
  catalog->AlterNamespace(space, WithAbsoluteLocation(statement.set), statement.unset);
  return {};
}

Result ExecuteCommand(Session& session, const plan::DropNamespace& statement) {
  const auto [catalog, space] = ResolveNamed(session, statement.name);
  if (statement.if_exists && !catalog->FindNamespace(space)) {
    return {};
  }
  // Iceberg's own catalogs ignore CASCADE, and refuse a namespace that is not empty.
  if (statement.cascade && catalog->name() == catalog::kSessionCatalog &&
      space != plan::Name{"default"}) {
    DropContents(*catalog, space);
  } else {
    catalog->DropNamespace(space);
  }
  return {};
}

Result ExecuteCommand(Session& session, const plan::DescribeNamespace& statement) {
  const auto [catalog, space] = ResolveNamed(session, statement.name);
  auto properties = catalog->FindNamespace(space);
  if (!properties) {
    throw catalog::NamespaceNotFound(space);
  }
  std::vector<plan::Row> rows = {TextValues({"Catalog Name", catalog->name()}),
                                 TextValues({"Namespace Name", DottedName(space)})};
  for (const char* label : {"Comment", "Location", "Owner"}) {
    if (const auto property = properties->extract(AsciiLower(label))) {
      rows.push_back(TextValues({label, property.mapped()}));
    }
  }
  if (statement.extended) {
    std::vector<std::string> pairs;
    for (const auto& [key, value] : Redacted(*properties)) {
      pairs.push_back(Format("({},{})", key, value));
    }
    rows.push_back(
        TextValues({"Properties", pairs.empty() ? "" : Format("({})", Join(pairs, ", "))}));
  }
  return session.Listing(TextColumns({"info_name", "info_value"}, 1), std::move(rows));
}

Result ExecuteCommand(Session& session, const plan::Show& statement) {
  switch (statement.listing) {
    case plan::Listing::kCatalogs:
      return ListNames(session, statement, "catalog",
                       catalog::CatalogNames(session.configuration()));
    case plan::Listing::kNamespaces:
      return ListNamespaces(session, statement);
    case plan::Listing::kFunctions:
      return ListNames(session, statement, "function", analyzer::FunctionNames());
    default:
      return ListRelations(session, statement);
  }
}

Result ExecuteCommand(Session& session, const plan::ShowCurrentNamespace&) {
  const Catalogs& catalogs = session.catalogs();
  return session.Listing(
      TextColumns({"catalog", "namespace"}, 2),
      {TextValues({catalogs.current_catalog(), DottedName(catalogs.current_namespace())})});
}

}  // namespace calve::session
