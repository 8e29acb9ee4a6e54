#pragma once

#include <optional>
#include <string>

#include "catalog/hive/settings.h"
#include "catalog/hive/thrift.h"
#include "common/properties.h"
#include "iceberg/table_metadata.h"

// How Iceberg's tables and namespaces appear in a Hive metastore. An entry is Hive's struct Table,
// and a database its struct Database.
namespace calve::catalog::hive {

std::string NameOfEntry(const Value& entry);
Properties ParametersOf(const Value& entry);
bool IsIceberg(const Value& entry);
bool IsView(const Value& entry);
// Whether a rename would make the metastore move its folder.
bool IsManaged(const Value& entry);
// Nothing for any other table, or if the entry has lost it.
std::optional<std::string> MetadataLocationOf(const Value& entry);

// A new one, which NextEntry completes.
Value BlankEntry(const std::string& database, const std::string& name, const std::string& owner);
Value Renamed(Value entry, const std::string& database, const std::string& name);

// The entry once it points at `next`. `old_properties` are those of the version that it points at
// now. All that Iceberg does not define stays as it is.
Value NextEntry(Value entry, const Properties& old_properties, const iceberg::TableMetadata& next,
                const Settings& settings);

// With `location`, `comment` and `owner`.
Properties PropertiesOfDatabase(const Value& database);
Value WithProperties(Value database, Properties properties);

}  // namespace calve::catalog::hive
