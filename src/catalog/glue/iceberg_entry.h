#pragma once

#include <optional>
#include <string>

#include "catalog/glue/entries.h"
#include "iceberg/table_metadata.h"

// How an Iceberg table appears in Glue.
namespace calve::catalog::glue {

// As Hive's metastore, and so Glue, spells it.
std::string HiveType(const iceberg::Type& type);

bool IsIceberg(const TableEntry& entry);

// Nothing for any other table, or if the entry has lost it.
std::optional<std::string> MetadataLocationOf(const TableEntry& entry);

// The entry that follows `old` and points at `metadata`. For a new table, `old` has only its names.
// As in Java, it is made afresh but for the old parameters, description and comments.
TableEntry NextEntry(const TableEntry& old, const iceberg::TableMetadata& metadata);

// Text that the service takes as a column's comment: one line of at most 255 characters.
std::string AsComment(std::string_view text);

}  // namespace calve::catalog::glue
