#pragma once

#include <string>

#include "iceberg/json.h"
#include "iceberg/table_metadata.h"

// Every commit writes a table's whole history again. It is most of the metadata, so it goes
// straight to text, without a tree of JSON values.
namespace calve::iceberg {

// These all refuse text that is not UTF-8.
std::string JsonText(const Json& json);
std::string SnapshotText(const Snapshot& snapshot, int32_t format_version);
// The object `rest`, with the members "snapshots" and "snapshot-log" added.
std::string TextWithHistory(const Json& rest, const TableMetadata& table);

}  // namespace calve::iceberg
