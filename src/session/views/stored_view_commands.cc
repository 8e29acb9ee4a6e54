#include <utility>

#include "catalog/catalogs.h"
#include "catalog/names.h"
#include "catalog/views.h"
#include "common/strings.h"
#include "plan/python_function.h"
#include "session/analysis.h"
#include "session/commands.h"
#include "session/data_catalog/plain_statements.h"
#include "session/tables/table_source.h"
#include "session/tables/types.h"
#include "session/temporary_views.h"
#include "session/views/stored_views.h"
#include "sql/parser.h"

namespace calve::session {
namespace {

using plan::CreateMode;

catalog::Views& RequireViews(catalog::Catalog& catalog) {
  if (catalog.views() == nullptr) {
    throw Unsupported(Format("permanent views in the catalog {}, which has none", catalog.name()))
        .WithHint("Use CREATE TEMPORARY VIEW, or a SQLite catalog.");
  }
  return *catalog.views();
}

StoredView LoadStoredView(Session& session, const plan::Name& name) {
  if (session.views().Find(name) != nullptr) {
    throw Error("EXPECT_PERMANENT_VIEW_NOT_TEMP", "The temporary view {} has no properties.",
                plan::Quote(name));
  }
  const ResolvedTableName resolved = session.catalogs().ResolveTable(name);
  RequireViews(*resolved.catalog);
  if (std::optional<StoredView> view = FindStoredView(resolved)) {
    return *std::move(view);
  }
  if (resolved.catalog->FindTable(resolved.table) || IsPlainTable(session, name)) {
    throw Error("EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", "{} is a table, and not a view.",
                plan::Quote(name))
        .WithHint("Use ALTER TABLE.");
  }
  throw catalog::TableNotFound(resolved.table);
}

Error TemporaryReference(const plan::Name& view, std::string_view object) {
  return Error("INVALID_TEMP_OBJ_REFERENCE", "The view {} cannot use {}, which is temporary.",
               plan::Quote(view), object)
      .WithHint("Use CREATE TEMPORARY VIEW.");
}

// The columns of the text, which is all that a reader will have.
plan::Schema AnalyzeViewText(Session& session, const plan::Name& name, const std::string& text) {
  const plan::RelationPtr query = sql::ParseQuery(text);
  Analysis analysis(session);
  analyzer::Lookup lookup = analysis.lookup();
  lookup.find_view = [&](const plan::Name& other) -> std::optional<analyzer::View> {
    if (session.views().Find(other) != nullptr) {
      throw TemporaryReference(name, "the view " + plan::Quote(other));
    }
    return std::nullopt;
  };
  plan::Schema schema = analyzer::AnalyzeView(name, *query, lookup, analysis.environment()).schema;
  plan::Settings settings = analysis.environment().settings();
  if (const auto python = std::exchange(settings.python, nullptr);
      python && (!python->registered.empty() || !python->table_functions.empty())) {
    analysis.environment().set_settings(std::move(settings));
    try {
      analyzer::AnalyzeView(name, *query, lookup, analysis.environment());
    } catch (const Error&) {
      throw TemporaryReference(name, "a registered function");
    }
  }
  return schema;
}

iceberg::ViewDefinition DefinitionOfView(Session& session, const ResolvedTableName& name,
                                         const plan::CreateView& statement) {
  plan::Schema schema;
  try {
    schema = AnalyzeViewText(session, FullName(name), statement.text);
  } catch (const Error& error) {
    if (error.error_class() == "UNBOUND_SQL_PARAMETER") {
      throw Error("UNSUPPORTED_FEATURE.PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT",
                  "A view keeps the text of its query, which can have no parameter.");
    }
    // Its offset is in the query alone.
    throw Error(error.error_class(), "{}", error.message()).WithHint(error.hint());
  }
  std::vector<std::string> query_names;
  for (const plan::Field& column : schema) {
    query_names.push_back(column.name);
  }
  NameViewColumns(schema, statement.columns, statement.comments);

  const std::string current = session.catalogs().current_catalog();
  iceberg::ViewDefinition definition{
      .columns = ToIcebergFields(schema),
      .version = {.summary = {{"engine-name", "calve"}},
                  .representations = {{.dialect = "spark", .sql = statement.text}},
                  .default_catalog =
                      current == name.catalog->name() ? std::nullopt : std::optional(current),
                  .default_namespace = session.catalogs().current_namespace()},
      .properties = statement.properties};
  if (const auto location = definition.properties.extract("location")) {
    definition.location = location.mapped();
  }
  if (statement.comment) {
    definition.properties["comment"] = *statement.comment;
  }
  definition.properties["spark.query-column-names"] = Join(query_names, ",");
  definition.properties["create_engine_version"] = "Calve";
  definition.properties["engine_version"] = "Calve";
  return definition;
}

// ALTER VIEW ... AS
Result RedefineView(Session& session, const plan::CreateView& statement) {
  if (session.views().Find(statement.name) != nullptr) {
    return ExecuteCommand(session, plan::CreateTemporaryView{.name = statement.name.back(),
                                                             .global = statement.name.size() > 1,
                                                             .replace = true,
                                                             .query = statement.query});
  }
  const ResolvedTableName name = LoadStoredView(session, statement.name).name;
  // Spark has it for the views of its own catalog, and Iceberg does not.
  if (name.catalog->name() != catalog::kSessionCatalog) {
    throw Error("UNSUPPORTED_FEATURE.CATALOG_OPERATION",
                "An Iceberg catalog has no ALTER VIEW ... AS.")
        .WithHint("Use CREATE OR REPLACE VIEW.");
  }
  name.catalog->views()->Create(name.table, DefinitionOfView(session, name, statement), true);
  return {};
}

// In an Iceberg catalog, Spark has this one class for whatever is not a view.
void CheckIsAlterable(Session& session, const plan::Name& name) {
  const ResolvedTableName resolved = session.catalogs().ResolveTable(name);
  if (session.views().Find(name) == nullptr && resolved.catalog->views() != nullptr &&
      resolved.catalog->name() != catalog::kSessionCatalog && !FindStoredView(resolved)) {
    throw Error("UNSUPPORTED_FEATURE.CATALOG_OPERATION", "The catalog {} has no view {} to alter.",
                resolved.catalog->name(), plan::Quote(name));
  }
}

void CheckNotReserved(const std::string& key) {
  for (const char* reserved :
       {"provider", "location", "format-version", "spark.query-column-names"}) {
    if (key == reserved) {
      throw Error("INVALID_TABLE_PROPERTY", "The view property {} is reserved.", key);
    }
  }
}

}  // namespace

Result ExecuteCommand(Session& session, const plan::CreateView& statement) {
  if (statement.mode == CreateMode::kReplace) {
    return RedefineView(session, statement);
  }
  const ResolvedTableName name = session.catalogs().ResolveTable(statement.name);
  catalog::Views& views = RequireViews(*name.catalog);
  const bool if_not_exists = statement.mode == CreateMode::kCreateIfNotExists;
  try {
    views.Create(name.table, DefinitionOfView(session, name, statement),
                 statement.mode == CreateMode::kCreateOrReplace);
  } catch (const Error& error) {
    const bool exists = error.error_class() == "VIEW_ALREADY_EXISTS";
    if (exists && if_not_exists) {
      return {};
    }
    // Spark's own catalog has one class for both.
    if (exists && name.catalog->name() == catalog::kSessionCatalog) {
      throw catalog::TableExists(name.table).WithHint(error.hint());
    }
    throw;
  }
  return {};
}

Result ExecuteCommand(Session& session, const plan::AlterView& statement) {
  CheckIsAlterable(session, statement.name);
  const StoredView view = LoadStoredView(session, statement.name);
  for (const auto& [key, value] : statement.set) {
    CheckNotReserved(key);
  }
  for (const std::string& key : statement.unset) {
    CheckNotReserved(key);
    if (!statement.if_exists && !view.metadata.properties.contains(key)) {
      throw Error("UNSET_NONEXISTENT_PROPERTIES", "The view {} has no property {}.",
                  plan::Quote(statement.name), key);
    }
  }
  view.name.catalog->views()->UpdateProperties(view.name.table, statement.set, statement.unset);
  return {};
}

void RenameStoredView(Session& session, const plan::RenameTable& statement) {
  const auto [catalog, from] = LoadStoredView(session, statement.table).name;
  auto [to_catalog, to] =
      session.catalogs().ResolveTable(statement.new_name, catalog->name(), from.space);
  if (to_catalog != catalog) {
    throw Error("UNSUPPORTED_FEATURE.CATALOG_OPERATION",
                "A view cannot move from the catalog {} to {}.", catalog->name(),
                to_catalog->name());
  }
  if (to == from) {
    to.name = statement.new_name.back();  // Only the case may differ.
  }
  catalog->views()->Rename(from, to);
}

bool DropStoredView(Session& session, const plan::Name& name) {
  const auto [catalog, view] = session.catalogs().ResolveTable(name);
  if (catalog->views() == nullptr) {
    return false;
  }
  if (catalog->views()->Drop(view)) {
    return true;
  }
  if (catalog->name() == catalog::kSessionCatalog &&
      (IsPlainTable(session, name) || catalog->FindTable(view))) {
    throw Error("WRONG_COMMAND_FOR_OBJECT_TYPE", "{} is a table.", plan::Quote(name))
        .WithHint("Use DROP TABLE.");
  }
  return false;
}

}  // namespace calve::session
