#include "catalog/hive/entry.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "catalog/glue/iceberg_entry.h"
#include "common/strings.h"
#include "iceberg/json.h"
#include "iceberg/metadata_file.h"
#include "iceberg/retry.h"

namespace calve::catalog::hive {
namespace {

namespace table_field {
constexpr int16_t kName = 1;
constexpr int16_t kDatabase = 2;
constexpr int16_t kOwner = 3;
constexpr int16_t kCreateTime = 4;
constexpr int16_t kLastAccessTime = 5;
constexpr int16_t kRetention = 6;
constexpr int16_t kStorage = 7;
constexpr int16_t kPartitionKeys = 8;
constexpr int16_t kParameters = 9;
constexpr int16_t kType = 12;
}  // namespace table_field

namespace storage_field {
constexpr int16_t kColumns = 1;
constexpr int16_t kLocation = 2;
constexpr int16_t kInputFormat = 3;
constexpr int16_t kOutputFormat = 4;
constexpr int16_t kSerde = 7;
}  // namespace storage_field

namespace database_field {
constexpr int16_t kDescription = 2;
constexpr int16_t kLocation = 3;
constexpr int16_t kParameters = 4;
constexpr int16_t kOwner = 6;
constexpr int16_t kOwnerType = 7;
}  // namespace database_field

constexpr std::string_view kTableOwnerKey = "hive.metastore.table.owner";
constexpr std::string_view kForHiveKey = "engine.hive.enabled";

Value HiveColumns(const iceberg::Schema& schema, const std::vector<Value>& old) {
  std::vector<Value> columns;
  for (const iceberg::Field& field : schema.fields) {
    // The metastore folds their names.
    const auto before = std::ranges::find_if(
        old, [&](const Value& column) { return EqualsIgnoreCase(column[1].text(), field.name); });
    Value& column = columns.emplace_back(before != old.end() ? *before : Value());
    column.Set(1, Value::Text(field.name));
    column.Set(2, Value::Text(glue::HiveType(field.type)));
    if (field.doc) {
      column.Set(3, Value::Text(glue::AsComment(*field.doc)));
    }
  }
  return Value::List(WireType::kStruct, std::move(columns));
}

// Nothing leaves an entry as it is, so that Hive goes on reading a table that it has made.
std::optional<bool> IsForHive(const Properties& old_properties, const Properties& properties,
                              const Settings& settings) {
  if (const auto value = FindProperty(properties, kForHiveKey)) {
    return EqualsIgnoreCase(*value, "true");
  }
  return old_properties.contains(kForHiveKey) ? settings.is_for_hive.value_or(false)
                                              : settings.is_for_hive;
}

void SetFormats(Value& storage, Properties& parameters, bool is_for_hive) {
  const std::string prefix =
      is_for_hive ? "org.apache.iceberg.mr.hive.HiveIceberg" : "org.apache.hadoop.mapred.File";
  storage.Set(storage_field::kInputFormat, Value::Text(prefix + "InputFormat"));
  storage.Set(storage_field::kOutputFormat, Value::Text(prefix + "OutputFormat"));
  Value serde = storage[storage_field::kSerde];
  serde.Set(2, Value::Text(is_for_hive ? prefix + "SerDe"
                                       : "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"));
  serde.Set(3, Value::TextMap(serde[3].text_map()));
  storage.Set(storage_field::kSerde, std::move(serde));
  parameters.erase("storage_handler");
  if (is_for_hive) {
    parameters["storage_handler"] = prefix + "StorageHandler";
  }
}

std::string AsParameterText(const iceberg::Json& json) {
  return json.dump(-1, ' ', false, iceberg::Json::error_handler_t::replace);
}

// What other engines may show without reading the metadata file.
Properties DescriptionsOf(const iceberg::TableMetadata& table) {
  Properties described = {{"current-schema", iceberg::SchemaJson(table.schema())}};
  if (const iceberg::Snapshot* snapshot = table.current_snapshot()) {
    described["current-snapshot-id"] = std::to_string(snapshot->snapshot_id);
    described["current-snapshot-timestamp-ms"] = std::to_string(snapshot->timestamp_ms);
    described["current-snapshot-summary"] = AsParameterText(snapshot->summary);
  }
  if (!table.spec().fields.empty()) {
    described["default-partition-spec"] =
        Format(R"({{"spec-id":{},"fields":{}}})", table.default_spec_id,
               iceberg::PartitionFieldsJson(table.spec()));
  }
  if (!table.sort_order().fields.empty()) {
    described["default-sort-order"] = AsParameterText(iceberg::SortOrderToJson(table.sort_order()));
  }
  return described;
}

void SetDescriptions(Properties& parameters, const iceberg::TableMetadata& table, int64_t longest) {
  for (const char* key :
       {"current-schema", "current-snapshot-id", "current-snapshot-timestamp-ms",
        "current-snapshot-summary", "default-partition-spec", "default-sort-order"}) {
    parameters.erase(key);
  }
  for (auto& [key, value] : DescriptionsOf(table)) {
    if (std::ssize(value) <= longest) {
      parameters[key] = std::move(value);
    }
  }
  parameters["snapshot-count"] = std::to_string(table.snapshots.size());
  constexpr auto kStatistics =
      std::to_array<std::pair<const char*, const char*>>({{"numFiles", "total-data-files"},
                                                          {"numRows", "total-records"},
                                                          {"totalSize", "total-files-size"}});
  const iceberg::Snapshot* snapshot = table.current_snapshot();
  for (const auto& [key, total] : kStatistics) {
    parameters.erase(key);
    if (const auto count = snapshot != nullptr ? snapshot->SummaryCount(total) : std::nullopt) {
      parameters[key] = std::to_string(*count);
    }
  }
}

void CopyProperties(Properties& parameters, const Properties& old_properties,
                    const Properties& properties, int64_t longest) {
  // Without EXTERNAL, the metastore would take the table's folder for its own.
  const auto is_copied = [](const std::string& key) {
    return key != "EXTERNAL" && key != kTableOwnerKey;
  };
  const auto parameter_of = [](const std::string& key) {
    return key == "gc.enabled" ? "external.table.purge" : key;
  };
  for (const auto& [key, value] : old_properties) {
    if (is_copied(key)) {
      parameters.erase(parameter_of(key));
    }
  }
  // Such a value, as a wide table's name mapping is, would fail the commit.
  const int64_t room = longest > 0 ? longest : Settings().longest_parameter;
  for (const auto& [key, value] : properties) {
    if (is_copied(key) && std::ssize(value) <= room) {
      parameters[parameter_of(key)] = value;
    }
  }
}

void MoveToField(Properties& properties, std::string_view key, Value& database, int16_t id) {
  if (const auto found = properties.find(key); found != properties.end()) {
    database.Set(id, Value::Text(found->second));
    properties.erase(found);
  }
}

}  // namespace

std::string NameOfEntry(const Value& entry) { return entry[table_field::kName].text(); }

Properties ParametersOf(const Value& entry) { return entry[table_field::kParameters].text_map(); }

bool IsIceberg(const Value& entry) {
  return EqualsIgnoreCase(FindProperty(ParametersOf(entry), "table_type").value_or(""), "iceberg");
}

bool IsView(const Value& entry) { return entry[table_field::kType].text().ends_with("_VIEW"); }

bool IsManaged(const Value& entry) {
  return entry[table_field::kType].text() == "MANAGED_TABLE" ||
         EqualsIgnoreCase(ParametersOf(entry)["TRANSLATED_TO_EXTERNAL"], "true");
}

std::optional<std::string> MetadataLocationOf(const Value& entry) {
  auto location = FindProperty(ParametersOf(entry), "metadata_location");
  return IsIceberg(entry) && location != "" ? location : std::nullopt;
}

Value BlankEntry(const std::string& database, const std::string& name, const std::string& owner) {
  const Value now = Value::I32(static_cast<int32_t>(iceberg::NowMillis() / 1000));
  return Value::Struct({{table_field::kName, Value::Text(name)},
                        {table_field::kDatabase, Value::Text(database)},
                        {table_field::kOwner, Value::Text(owner)},
                        {table_field::kCreateTime, now},
                        {table_field::kLastAccessTime, now},
                        {table_field::kRetention, Value::I32(INT32_MAX)},
                        {table_field::kPartitionKeys, Value::List(WireType::kStruct, {})},
                        {table_field::kParameters, Value::TextMap({{"EXTERNAL", "TRUE"}})},
                        {table_field::kType, Value::Text("EXTERNAL_TABLE")}});
}

Value Renamed(Value entry, const std::string& database, const std::string& name) {
  entry.Set(table_field::kDatabase, Value::Text(database));
  entry.Set(table_field::kName, Value::Text(name));
  return entry;
}

Value NextEntry(Value entry, const Properties& old_properties, const iceberg::TableMetadata& next,
                const Settings& settings) {
  const bool is_new = !entry.Has(table_field::kStorage);
  const std::optional<std::string> previous = MetadataLocationOf(entry);
  Properties parameters = ParametersOf(entry);
  CopyProperties(parameters, old_properties, next.properties, settings.longest_parameter);
  SetDescriptions(parameters, next, settings.longest_parameter);
  parameters["uuid"] = next.table_uuid;
  parameters["table_type"] = "ICEBERG";
  parameters["metadata_location"] = next.metadata_file;
  if (previous) {
    parameters["previous_metadata_location"] = *previous;
  }
  if (!settings.keeps_hive_statistics) {
    parameters.erase("COLUMN_STATS_ACCURATE");
    parameters["DO_NOT_UPDATE_STATS"] = "true";
  }

  Value storage = entry[table_field::kStorage];
  storage.Set(storage_field::kColumns,
              HiveColumns(next.schema(), storage[storage_field::kColumns].elements()));
  storage.Set(storage_field::kLocation, Value::Text(next.location));
  if (const auto is_for_hive = IsForHive(old_properties, next.properties, settings);
      is_for_hive || is_new) {
    SetFormats(storage, parameters, is_for_hive.value_or(false));
  }
  entry.Set(table_field::kStorage, std::move(storage));
  entry.Set(table_field::kParameters, Value::TextMap(parameters));
  if (const auto owner = FindProperty(next.properties, kTableOwnerKey); owner && is_new) {
    entry.Set(table_field::kOwner, Value::Text(*owner));
  }
  return entry;
}

Properties PropertiesOfDatabase(const Value& database) {
  Properties properties = database[database_field::kParameters].text_map();
  if (database.Has(database_field::kLocation)) {
    properties["location"] = database[database_field::kLocation].text();
  }
  if (!database[database_field::kDescription].text().empty()) {
    properties["comment"] = database[database_field::kDescription].text();
  }
  if (database.Has(database_field::kOwner)) {
    properties.emplace("owner", database[database_field::kOwner].text());
  }
  return properties;
}

Value WithProperties(Value database, Properties properties) {
  database.Erase(database_field::kDescription);
  MoveToField(properties, "comment", database, database_field::kDescription);
  MoveToField(properties, "location", database, database_field::kLocation);
  MoveToField(properties, "hive.metastore.database.owner", database, database_field::kOwner);
  if (database.Has(database_field::kOwner) && !database.Has(database_field::kOwnerType)) {
    constexpr int kUser = 1;
    database.Set(database_field::kOwnerType, Value::I32(kUser));
  }
  database.Set(database_field::kParameters, Value::TextMap(properties));
  return database;
}

}  // namespace calve::catalog::hive
