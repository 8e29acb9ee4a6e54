#pragma once

#include "iceberg/json.h"
#include "iceberg/table_metadata.h"

// A REST catalog takes no new version, but updates, which it applies to whatever version is current
// if that meets some requirements. A null `base` stands for a table that does not exist.
namespace calve::catalog::rest {

// The updates that turn `base` into `next`.
iceberg::Json::array_t UpdatesBetween(const iceberg::TableMetadata* base,
                                      const iceberg::TableMetadata& next);

// They assert all of `base` that `next` may depend on and that the API can express, which is more
// than Java's client asserts. A failed one costs only a retry, which validates the change anew.
iceberg::Json::array_t RequirementsOf(const iceberg::TableMetadata* base,
                                      const iceberg::TableMetadata& next);

// Whether `current` has the new table's UUID or a new snapshot, which only this commit can give it.
bool ProvesCommit(const iceberg::TableMetadata& current, const iceberg::TableMetadata* base,
                  const iceberg::TableMetadata& next);

// Whether `current` has all that the commit would have changed, whoever changed it.
bool ShowsChanges(const iceberg::TableMetadata& current, const iceberg::TableMetadata& base,
                  const iceberg::TableMetadata& next);

// "set-properties" and "remove-properties", for a table or a view. Other keys are left to whoever
// else changes them meanwhile.
void AddPropertyUpdates(const Properties& base, const Properties& next,
                        iceberg::Json::array_t& updates);

iceberg::Json SpecToJson(const iceberg::PartitionSpec& spec);

}  // namespace calve::catalog::rest
