#pragma once

#include "iceberg/json.h"
#include "iceberg/table_metadata.h"
#include "iceberg/view_metadata.h"

// The parts of metadata files that a catalog server also sends and takes. They throw as those of
// json.h do.
namespace calve::iceberg {

// metadata_file.cc.
TableMetadata MetadataFromJson(Json json);
Json SnapshotToJson(const Snapshot& snapshot, int32_t format_version);
Json RefToJson(const SnapshotRef& ref);

// view_file.cc.
ViewMetadata ViewFromJson(Json json);
Json ViewVersionToJson(const ViewVersion& version);

}  // namespace calve::iceberg
