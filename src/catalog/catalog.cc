#include "catalog/catalog.h"

#include <utility>

#include "catalog/names.h"
#include "common/strings.h"
#include "iceberg/metadata_file.h"

namespace calve::catalog {

Catalog::Catalog(std::string name, Properties options, std::shared_ptr<storage::Storage> storage)
    : name_(std::move(name)), options_(std::move(options)), storage_(std::move(storage)) {}

std::string Catalog::FullName(const TableName& table) const {
  return Format("{}.{}{}{}", name_, Join(table.space, "."), table.space.empty() ? "" : ".",
                table.name);
}

void Catalog::ApplyCatalogProperties(iceberg::TableDefinition& definition) const {
  Properties properties = PropertiesUnder(options_, "table-override.");
  properties.merge(definition.properties);
  properties.merge(PropertiesUnder(options_, "table-default."));
  definition.properties = std::move(properties);
}

std::optional<iceberg::Table> Catalog::FindTable(const TableName& table) {
  auto operations = Operations(table);
  auto metadata = operations->Load();
  if (metadata == nullptr) {
    return std::nullopt;
  }
  return iceberg::Table(FullName(table), std::move(metadata), storage_, std::move(operations));
}

iceberg::Table Catalog::LoadTable(const TableName& table) {
  if (auto found = FindTable(table)) {
    return *std::move(found);
  }
  throw MissingTable(table);
}

Error Catalog::MissingTable(const TableName& table) {
  return TableNotFound(table).WithHint(
      FindNamespace(table.space) ? SuggestName(table.name, ListTables(table.space)) : "");
}

iceberg::Transaction Catalog::StageCreate(const TableName& table,
                                          iceberg::TableDefinition definition) {
  if (FindTable(table)) {
    throw TableExists(table);
  }
  ApplyCatalogProperties(definition);
  definition.location = TableLocation(table, AbsoluteLocation(definition.location));
  return iceberg::Transaction::Create(StageTable(table, definition));
}

iceberg::Table Catalog::StageTable(const TableName& table,
                                   const iceberg::TableDefinition& definition) {
  auto metadata = std::make_shared<iceberg::TableMetadata>(iceberg::NewTableMetadata(definition));
  return {FullName(table), std::move(metadata), storage_, Operations(table)};
}

iceberg::Transaction Catalog::StageReplace(const TableName& table,
                                           iceberg::TableDefinition definition, bool or_create) {
  auto existing = or_create ? FindTable(table) : LoadTable(table);
  if (!existing) {
    return StageCreate(table, std::move(definition));
  }
  ApplyCatalogProperties(definition);
  if (!definition.location.empty()) {
    definition.location = TableLocation(table, AbsoluteLocation(definition.location));
  }
  return iceberg::Transaction::Replace(*std::move(existing), std::move(definition));
}

iceberg::Table Catalog::RegisterTable(const TableName& table, const std::string& metadata_file) {
  const auto metadata = iceberg::ReadMetadataFile(*storage_, AbsoluteLocation(metadata_file));
  if (FindTable(table) || !Register(table, *metadata)) {
    throw TableExists(table);
  }
  // To read it again could fail a statement that has taken effect.
  return {FullName(table), metadata, storage_, Operations(table)};
}

}  // namespace calve::catalog
