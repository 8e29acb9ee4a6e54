#include "catalog/glue/iceberg_entry.h"

#include <algorithm>
#include <set>

#include "common/format.h"
#include "common/strings.h"

namespace calve::catalog::glue {
namespace {

constexpr const char* kFieldId = "iceberg.field.id";
constexpr size_t kLongestComment = 255;
constexpr size_t kLongestDescription = 2048;

// At most this many bytes, and so characters however they are counted, and no part of one.
std::string Shortened(std::string_view text, size_t most) {
  size_t end = std::min(text.size(), most);
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) {
    --end;
  }
  return std::string(text.substr(0, end));
}

// By its id, which a rename keeps, or else by its name, which the service folds.
const Column* FindOldColumn(const std::vector<Column>& columns, const iceberg::Field& field) {
  auto found = std::ranges::find_if(columns, [&](const Column& column) {
    return FindProperty(column.parameters, kFieldId) == std::to_string(field.id);
  });
  if (found == columns.end()) {
    found = std::ranges::find_if(
        columns, [&](const Column& column) { return EqualsIgnoreCase(column.name, field.name); });
  }
  return found == columns.end() ? nullptr : &*found;
}

Column ColumnOf(const iceberg::Field& field, bool is_current, const std::vector<Column>& old) {
  const Column* before = FindOldColumn(old, field);
  Column column = before != nullptr ? *before : Column();
  column.name = field.name;
  column.type = HiveType(field.type);
  if (field.doc) {
    column.comment = AsComment(*field.doc);
  }
  column.parameters[kFieldId] = std::to_string(field.id);
  column.parameters["iceberg.field.optional"] = field.required ? "false" : "true";
  column.parameters["iceberg.field.current"] = is_current ? "true" : "false";
  return column;
}

// The current columns, and then those that only older schemas have.
std::vector<Column> ColumnsOf(const iceberg::TableMetadata& metadata,
                              const std::vector<Column>& old) {
  std::vector<Column> columns;
  std::set<std::string> names;
  const auto add = [&](const iceberg::Schema& schema, bool is_current) {
    for (const iceberg::Field& field : schema.fields) {
      if (names.insert(FoldCase(field.name)).second) {
        columns.push_back(ColumnOf(field, is_current, old));
      }
    }
  };
  add(metadata.schema(), true);
  for (const iceberg::Schema& schema : metadata.schemas) {
    add(schema, false);
  }
  return columns;
}

std::vector<std::string> AdditionalLocationsOf(const Properties& properties) {
  std::set<std::string> locations;
  for (const char* key : {"write.data.path", "write.metadata.path", "write.object-storage.path",
                          "write.folder-storage.path"}) {
    if (const auto location = FindProperty(properties, key)) {
      locations.insert(*location);
    }
  }
  return {locations.begin(), locations.end()};
}

}  // namespace

std::string HiveType(const iceberg::Type& type) {
  using enum iceberg::TypeKind;
  std::vector<std::string> children;
  children.reserve(type.fields.size());
  for (const iceberg::Field& field : type.fields) {
    children.push_back((type.kind == kStruct ? field.name + ":" : "") + HiveType(field.type));
  }
  switch (type.kind) {
    case kLong:
      return "bigint";
    case kTime:
    case kUuid:
      return "string";
    case kTimestampTz:
      return "timestamp";
    case kFixed:
      return "binary";
    case kDecimal:
      return Format("decimal({},{})", type.precision, type.scale);
    case kStruct:
      return Format("struct<{}>", Join(children, ","));
    case kList:
      return Format("array<{}>", Join(children, ","));
    case kMap:
      return Format("map<{}>", Join(children, ","));
    default:
      return type.ToString();
  }
}

bool IsIceberg(const TableEntry& entry) {
  return EqualsIgnoreCase(FindProperty(entry.parameters, "table_type").value_or(""), "iceberg");
}

std::optional<std::string> MetadataLocationOf(const TableEntry& entry) {
  auto location = FindProperty(entry.parameters, "metadata_location");
  return IsIceberg(entry) && location != "" ? location : std::nullopt;
}

TableEntry NextEntry(const TableEntry& old, const iceberg::TableMetadata& metadata) {
  TableEntry entry{.database = old.database,
                   .name = old.name,
                   .description = old.description,
                   .parameters = old.parameters,
                   .storage = {.location = metadata.location,
                               .additional_locations = AdditionalLocationsOf(metadata.properties),
                               .columns = ColumnsOf(metadata, old.storage.columns)},
                   .version_id = old.version_id};
  if (const auto comment = FindProperty(metadata.properties, "comment")) {
    entry.description = Shortened(*comment, kLongestDescription);
  }
  if (const auto previous = MetadataLocationOf(old)) {
    entry.parameters["previous_metadata_location"] = *previous;
  }
  entry.parameters["table_type"] = "ICEBERG";
  entry.parameters["metadata_location"] = metadata.metadata_file;
  return entry;
}

std::string AsComment(std::string_view text) {
  std::string comment = Shortened(text, kLongestComment);
  std::ranges::replace_if(
      comment, [](unsigned char symbol) { return symbol < ' ' && symbol != '\t'; }, ' ');
  return comment;
}

}  // namespace calve::catalog::glue
