#include "iceberg/metadata_file.h"

#include <algorithm>
#include <utility>

#include "common/strings.h"
#include "iceberg/compression.h"
#include "iceberg/history_text.h"
#include "iceberg/json.h"
#include "iceberg/metadata_json.h"
#include "iceberg/metadata_reader.h"
#include "storage/whole_files.h"

namespace calve::iceberg {
namespace {

constexpr SnapshotId kNoSnapshot = -1;

Properties PropertiesFromJson(Json json) {
  Properties properties;
  for (const auto& [key, value] : json.items()) {
    properties.emplace_hint(
        properties.end(), key,
        value.is_string() ? std::move(value.get_ref<std::string&>()) : value.dump());
  }
  return properties;
}

Json PropertiesToJson(const Properties& properties) {
  Json json = Json::object();
  for (const auto& [key, value] : properties) {
    json[key] = value;
  }
  return json;
}

template <typename Value>
void SetIfPresent(Json& json, const char* key, const std::optional<Value>& value) {
  if (value) {
    json[key] = *value;
  }
}

Snapshot SnapshotFromJson(Json json) {
  JsonMembers members(std::move(json));
  Snapshot snapshot{.snapshot_id = members.Required<int64_t>("snapshot-id"),
                    .parent_id = members.Optional<int64_t>("parent-snapshot-id"),
                    .sequence_number = members.Optional<int64_t>("sequence-number").value_or(0),
                    .timestamp_ms = members.Required<int64_t>("timestamp-ms"),
                    .summary = PropertiesFromJson(members.Take("summary")),
                    .schema_id = members.Optional<int32_t>("schema-id"),
                    .manifest_list = members.Optional<std::string>("manifest-list").value_or(""),
                    .first_row_id = members.Optional<int64_t>("first-row-id"),
                    .added_rows = members.Optional<int64_t>("added-rows")};
  if (snapshot.manifest_list.empty()) {
    snapshot.manifests = members.Required<std::vector<std::string>>("manifests");
  }
  if (auto operation = snapshot.summary.extract("operation")) {
    snapshot.operation = operation.mapped();
  }
  snapshot.unknown_json = members.Rest();
  return snapshot;
}

SnapshotRef RefFromJson(Json json) {
  JsonMembers members(std::move(json));
  return {.snapshot_id = members.Required<int64_t>("snapshot-id"),
          .is_tag = AsciiLower(members.Required<std::string>("type")) == "tag",
          .min_snapshots_to_keep = members.Optional<int32_t>("min-snapshots-to-keep"),
          .max_snapshot_age_ms = members.Optional<int64_t>("max-snapshot-age-ms"),
          .max_ref_age_ms = members.Optional<int64_t>("max-ref-age-ms"),
          .unknown_json = members.Rest()};
}

// Format v1 may have one "schema" and one "partition-spec" in place of the lists.
void ReadDefinition(JsonMembers& members, TableMetadata& table) {
  Json only_schema = members.Take("schema");
  for (Json& schema : members.TakeArray("schemas")) {
    table.schemas.push_back(SchemaFromJson(std::move(schema)));
  }
  if (table.schemas.empty()) {
    table.schemas.push_back(SchemaFromJson(std::move(only_schema)));
    table.current_schema_id =
        members.Optional<int32_t>("current-schema-id").value_or(table.schemas[0].schema_id);
  } else {
    table.current_schema_id = members.Required<int32_t>("current-schema-id");
  }

  Json::array_t only_spec = members.TakeArray("partition-spec");
  for (Json& json : members.TakeArray("partition-specs")) {
    JsonMembers spec(std::move(json));
    table.specs.push_back({.spec_id = spec.Required<int32_t>("spec-id"),
                           .fields = PartitionFieldsFromJson(spec.TakeArray("fields")),
                           .unknown_json = spec.Rest()});
  }
  if (table.specs.empty()) {
    table.specs.push_back({.fields = PartitionFieldsFromJson(std::move(only_spec))});
  }
  table.default_spec_id = members.Optional<int32_t>("default-spec-id").value_or(0);
  table.last_partition_id = members.Optional<int32_t>("last-partition-id").value_or(0);
  table.last_partition_id = std::max(table.last_partition_id, kFirstPartitionFieldId - 1);
  for (const PartitionSpec& spec : table.specs) {
    for (const PartitionField& field : spec.fields) {
      table.last_partition_id = std::max(table.last_partition_id, field.field_id);
    }
  }

  for (Json& order : members.TakeArray("sort-orders")) {
    table.sort_orders.push_back(SortOrderFromJson(std::move(order)));
  }
  table.default_sort_order_id = members.Optional<int32_t>("default-sort-order-id").value_or(0);
  if (table.default_sort_order_id == 0 &&
      !std::ranges::contains(table.sort_orders, 0, &SortOrder::order_id)) {
    table.sort_orders.emplace_back();
  }
}

void ReadHistory(JsonMembers& members, TableMetadata& table) {
  for (Json& snapshot : members.TakeArray("snapshots")) {
    table.snapshots.push_back(SnapshotFromJson(std::move(snapshot)));
  }
  const Json refs = members.Take("refs");
  for (const auto& [name, ref] : refs.items()) {
    table.refs[name] = RefFromJson(ref);
  }
  const auto current = members.Optional<int64_t>("current-snapshot-id").value_or(kNoSnapshot);
  if (current != kNoSnapshot) {
    const SnapshotRef& main =
        table.refs.try_emplace(std::string(kMainBranch), SnapshotRef{current}).first->second;
    if (main.snapshot_id != current) {
      throw Error("INVALID_TABLE_METADATA", "The current snapshot is not that of the main branch.");
    }
  }
  for (const auto& [name, ref] : table.refs) {
    if (table.SnapshotById(ref.snapshot_id) == nullptr) {
      throw Error("INVALID_TABLE_METADATA", "Snapshot {}, to which {} refers, is missing.",
                  ref.snapshot_id, name);
    }
  }
  for (Json& json : members.TakeArray("snapshot-log")) {
    JsonMembers entry(std::move(json));
    table.snapshot_log.push_back(
        {entry.Required<int64_t>("timestamp-ms"), entry.Required<int64_t>("snapshot-id")});
  }
  for (Json& json : members.TakeArray("metadata-log")) {
    JsonMembers entry(std::move(json));
    table.metadata_log.push_back(
        {entry.Required<int64_t>("timestamp-ms"), entry.Required<std::string>("metadata-file")});
  }
}

void WriteDefinition(const TableMetadata& table, Json& json) {
  if (table.format_version == 1) {
    json["schema"] = SchemaToJson(table.schema());
    json["partition-spec"] = PartitionFieldsToJson(table.spec().fields);
  }
  json["last-column-id"] = table.last_column_id;
  json["current-schema-id"] = table.current_schema_id;
  for (const Schema& schema : table.schemas) {
    json["schemas"].push_back(SchemaToJson(schema));
  }
  json["last-partition-id"] = table.last_partition_id;
  json["default-spec-id"] = table.default_spec_id;
  for (const PartitionSpec& spec : table.specs) {
    Json& item = json["partition-specs"].emplace_back(ObjectWith(spec.unknown_json));
    item["spec-id"] = spec.spec_id;
    item["fields"] = PartitionFieldsToJson(spec.fields);
  }
  json["default-sort-order-id"] = table.default_sort_order_id;
  for (const SortOrder& order : table.sort_orders) {
    json["sort-orders"].push_back(SortOrderToJson(order));
  }
}

void WriteHistory(const TableMetadata& table, Json& json) {
  const Snapshot* current = table.current_snapshot();
  const Json none = table.format_version >= 3 ? Json() : Json(kNoSnapshot);
  json["current-snapshot-id"] = current != nullptr ? Json(current->snapshot_id) : none;
  json["refs"] = Json::object();
  for (const auto& [name, ref] : table.refs) {
    json["refs"][name] = RefToJson(ref);
  }
  json["metadata-log"] = Json::array();
  for (const MetadataLogEntry& entry : table.metadata_log) {
    Json& item = json["metadata-log"].emplace_back();
    item["timestamp-ms"] = entry.timestamp_ms;
    item["metadata-file"] = entry.metadata_file;
  }
}

// All but what TextWithHistory adds.
Json MetadataToJson(const TableMetadata& table) {
  Json json = ObjectWith(table.unknown_json);
  json["format-version"] = table.format_version;
  json["table-uuid"] = table.table_uuid;
  json["location"] = table.location;
  if (table.format_version > 1) {
    json["last-sequence-number"] = table.last_sequence_number;
  }
  if (table.format_version >= 3) {
    json["next-row-id"] = table.next_row_id;
  }
  json["last-updated-ms"] = table.last_updated_ms;
  json["properties"] = PropertiesToJson(table.properties);
  WriteDefinition(table, json);
  WriteHistory(table, json);
  return json;
}

bool IsCompressed(std::string_view location) {
  return location.ends_with(".gz.metadata.json") || location.ends_with(".metadata.json.gz");
}

TableMetadataPtr ParseMetadataFile(const std::string& location, const std::string& contents) {
  try {
    TableMetadata table =
        MetadataFromJson(ParseJson(IsCompressed(location) ? Gunzip(contents) : contents));
    table.metadata_file = location;
    return std::make_shared<const TableMetadata>(std::move(table));
  } catch (const Json::exception& error) {
    throw Error("INVALID_TABLE_METADATA", "Cannot read {}: {}.", location, error.what());
  } catch (const Error& error) {
    throw Error(error.error_class(), "Cannot read {}: {}", location, error.message());
  }
}

}  // namespace

Json SnapshotToJson(const Snapshot& snapshot, int32_t format_version) {
  return ParseJson(SnapshotText(snapshot, format_version));
}

Json RefToJson(const SnapshotRef& ref) {
  Json json = ObjectWith(ref.unknown_json);
  json["snapshot-id"] = ref.snapshot_id;
  json["type"] = ref.is_tag ? "tag" : "branch";
  SetIfPresent(json, "min-snapshots-to-keep", ref.min_snapshots_to_keep);
  SetIfPresent(json, "max-snapshot-age-ms", ref.max_snapshot_age_ms);
  SetIfPresent(json, "max-ref-age-ms", ref.max_ref_age_ms);
  return json;
}

TableMetadata MetadataFromJson(Json json) {
  JsonMembers members(std::move(json));
  TableMetadata table{.format_version = members.Required<int32_t>("format-version")};
  if (table.format_version < 1 || table.format_version > 3) {
    throw Unsupported(Format("Iceberg format version {}", table.format_version));
  }
  table.table_uuid = members.Optional<std::string>("table-uuid").value_or("");
  table.location = members.Required<std::string>("location");
  table.location.erase(table.location.find_last_not_of('/') + 1);
  table.last_sequence_number = table.format_version == 1
                                   ? members.Optional<int64_t>("last-sequence-number").value_or(0)
                                   : members.Required<int64_t>("last-sequence-number");
  if (table.format_version >= 3) {
    table.next_row_id = members.Required<int64_t>("next-row-id");
  }
  table.last_updated_ms = members.Required<int64_t>("last-updated-ms");
  table.last_column_id = members.Required<int32_t>("last-column-id");
  table.properties = PropertiesFromJson(members.Take("properties"));
  ReadDefinition(members, table);
  ReadHistory(members, table);
  table.unknown_json = members.Rest();
  return table;
}

TableMetadataPtr ReadMetadataFile(storage::Storage& storage, const std::string& location) {
  return ParseMetadataFile(location, storage.ReadAll(location));
}

TableMetadataPtr MetadataReader::Read(storage::Storage& storage, const std::string& location) {
  std::string contents = storage.ReadAll(location);
  const std::scoped_lock lock(mutex_);
  if (metadata_ == nullptr || metadata_->metadata_file != location || contents != contents_) {
    metadata_ = ParseMetadataFile(location, contents);
    contents_ = std::move(contents);
  }
  return metadata_;
}

std::string MetadataFileContents(const TableMetadata& table) {
  const std::string text = TextWithHistory(MetadataToJson(table), table);
  if (text.size() > storage::kMaxWholeFileBytes) {
    throw Error("METADATA_TOO_LARGE", "The metadata of the table at {} would pass {} MiB.",
                table.location, storage::kMaxWholeFileBytes >> 20)
        .WithHint("Expire its old snapshots.");
  }
  return IsCompressed(table.metadata_file) ? Gzip(text) : text;
}

std::string_view MetadataFileSuffix(const Properties& properties) {
  const std::string codec =
      AsciiLower(FindProperty(properties, "write.metadata.compression-codec").value_or("none"));
  if (codec != "none" && codec != "gzip") {
    throw Error("INVALID_TABLE_PROPERTY",
                "write.metadata.compression-codec is '{}', and must be none or gzip.", codec);
  }
  return codec == "gzip" ? ".gz.metadata.json" : ".metadata.json";
}

std::string SchemaJson(const Schema& schema) { return JsonText(SchemaToJson(schema)); }

std::string PartitionFieldsJson(const PartitionSpec& spec) {
  return JsonText(PartitionFieldsToJson(spec.fields));
}

}  // namespace calve::iceberg
