#include <charconv>
#include <utility>

#include "common/uuid.h"
#include "iceberg/compression.h"
#include "iceberg/json.h"
#include "iceberg/metadata_file.h"
#include "iceberg/metadata_json.h"
#include "iceberg/view_metadata.h"

namespace calve::iceberg {
namespace {

constexpr int32_t kViewFormatVersion = 1;

bool IsGzippedViewFile(std::string_view location) {
  return location.ends_with(".gz.metadata.json") || location.ends_with(".metadata.json.gz");
}

ViewRepresentation RepresentationFromJson(Json json) {
  if (json.value("type", "") != "sql") {
    return {.unknown_json = json.dump()};
  }
  JsonMembers members(std::move(json));
  members.Take("type");
  return {.dialect = members.Required<std::string>("dialect"),
          .sql = members.Required<std::string>("sql"),
          .unknown_json = members.Rest()};
}

ViewVersion ViewVersionFromJson(Json json) {
  JsonMembers members(std::move(json));
  ViewVersion version{
      .version_id = members.Required<int32_t>("version-id"),
      .schema_id = members.Required<int32_t>("schema-id"),
      .timestamp_ms = members.Required<int64_t>("timestamp-ms"),
      .summary = members.Optional<Properties>("summary").value_or(Properties()),
      .default_catalog = members.Optional<std::string>("default-catalog"),
      .default_namespace = members.Required<std::vector<std::string>>("default-namespace")};
  for (Json& item : members.TakeArray("representations")) {
    version.representations.push_back(RepresentationFromJson(std::move(item)));
  }
  version.unknown_json = members.Rest();
  return version;
}

std::string ViewText(const ViewMetadata& view) {
  Json json = ObjectWith(view.unknown_json);
  json["view-uuid"] = view.view_uuid;
  json["format-version"] = kViewFormatVersion;
  json["location"] = view.location;
  json["properties"] = view.properties;
  json["current-version-id"] = view.current_version_id;
  for (const Schema& schema : view.schemas) {
    json["schemas"].push_back(SchemaToJson(schema));
  }
  for (const ViewVersion& version : view.versions) {
    json["versions"].push_back(ViewVersionToJson(version));
  }
  json["version-log"] = Json::array();
  for (const ViewLogEntry& entry : view.version_log) {
    Json& item = json["version-log"].emplace_back();
    item["timestamp-ms"] = entry.timestamp_ms;
    item["version-id"] = entry.version_id;
  }
  try {
    return json.dump();
  } catch (const Json::exception& error) {
    throw Error("INVALID_UTF8_STRING", "A view's names and properties must be UTF-8: {}.",
                error.what());
  }
}

}  // namespace

ViewMetadata ViewFromJson(Json json) {
  JsonMembers members(std::move(json));
  ViewMetadata view{.view_uuid = members.Required<std::string>("view-uuid")};
  if (const auto format = members.Required<int32_t>("format-version");
      format != kViewFormatVersion) {
    throw Unsupported(Format("views of format version {}", format));
  }
  view.location = members.Required<std::string>("location");
  view.current_version_id = members.Required<int32_t>("current-version-id");
  view.properties = members.Optional<Properties>("properties").value_or(Properties());
  for (Json& item : members.TakeArray("schemas")) {
    view.schemas.push_back(SchemaFromJson(std::move(item)));
  }
  for (Json& item : members.TakeArray("versions")) {
    view.versions.push_back(ViewVersionFromJson(std::move(item)));
  }
  for (Json& item : members.TakeArray("version-log")) {
    JsonMembers entry(std::move(item));
    view.version_log.push_back(
        {entry.Required<int64_t>("timestamp-ms"), entry.Required<int32_t>("version-id")});
  }
  view.unknown_json = members.Rest();
  return view;
}

Json ViewVersionToJson(const ViewVersion& version) {
  Json json = ObjectWith(version.unknown_json);
  json["version-id"] = version.version_id;
  json["schema-id"] = version.schema_id;
  json["timestamp-ms"] = version.timestamp_ms;
  json["summary"] = version.summary;
  if (version.default_catalog) {
    json["default-catalog"] = *version.default_catalog;
  }
  json["default-namespace"] = version.default_namespace;
  json["representations"] = Json::array();
  for (const ViewRepresentation& representation : version.representations) {
    Json& item = json["representations"].emplace_back(ObjectWith(representation.unknown_json));
    if (!item.contains("type")) {
      item["type"] = "sql";
      item["sql"] = representation.sql;
      item["dialect"] = representation.dialect;
    }
  }
  return json;
}

ViewMetadata ReadViewFile(storage::Storage& storage, const std::string& location) {
  const std::string contents = storage.ReadAll(location);
  try {
    ViewMetadata view =
        ViewFromJson(ParseJson(IsGzippedViewFile(location) ? Gunzip(contents) : contents));
    view.schema();
    view.metadata_file = location;
    return view;
  } catch (const Json::exception& error) {
    throw Error("INVALID_VIEW_METADATA", "Cannot read {}: {}.", location, error.what());
  } catch (const Error& error) {
    const bool is_malformed = error.error_class() == "INVALID_TABLE_METADATA";
    throw Error(is_malformed ? "INVALID_VIEW_METADATA" : error.error_class(), "Cannot read {}: {}",
                location, error.message());
  }
}

void WriteNextViewFile(storage::Storage& storage, ViewMetadata& view) {
  int32_t previous = -1;
  const std::string_view name = storage::FileName(view.metadata_file);
  std::from_chars(name.begin(), name.end(), previous);
  // Unlike a table's, a view's file is compressed by default.
  Properties properties = view.properties;
  properties.emplace("write.metadata.compression-codec", "gzip");
  const std::string location =
      storage::JoinLocation(FindProperty(properties, "write.metadata.path")
                                .value_or(storage::JoinLocation(view.location, "metadata")),
                            Format("{:05}-{}{}", int64_t{previous} + 1, FormatUuid(RandomUuid()),
                                   MetadataFileSuffix(properties)));
  const std::string text = ViewText(view);
  storage.WriteAll(location, IsGzippedViewFile(location) ? Gzip(text) : text);
  view.metadata_file = location;
}

}  // namespace calve::iceberg
