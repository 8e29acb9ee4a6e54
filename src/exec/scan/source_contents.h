#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exec/files/partitions.h"
#include "exec/scan/iceberg_tasks.h"

// What the sources of Parquet files read, so that other processes can each read a part of it.
namespace calve::exec {

struct ParquetTimeRules {
  // Otherwise they are refused.
  bool drops_int96_nanoseconds = false;
  // For a file that Spark did not write.
  bool presumes_legacy_calendar = false;
};

struct ListedParquetFile {
  std::string location;
  uint64_t size = 0;
  // A guess, if the footer has not been read.
  uint64_t row_count = 0;
};

struct ParquetListing {
  std::shared_ptr<storage::Storage> storage;
  std::vector<ListedParquetFile> files;
  Partitions partitions;
  ParquetTimeRules time_rules;
};

// Null unless the source is from parquet_source.h.
const ParquetListing* FindParquetListing(const plan::Source& source);
// `schema` has the partition columns too.
plan::SourcePtr MakeListedParquetSource(plan::Schema schema, ParquetListing listing);

struct IcebergContents {
  iceberg::Table table;
  iceberg::Schema schema;
  std::vector<MetadataColumn> metadata;
  // What is read unless there are `tasks`. Null for a table that has no snapshot.
  const iceberg::Snapshot* snapshot = nullptr;
  ScanTasks tasks;
  PositionSets left_out;
};

std::optional<IcebergContents> FindIcebergContents(const plan::Source& source);

// Undoes plan::FileNaming::WithFileName for one of these sources. Any other stays as it is.
plan::SourcePtr WithoutFileName(const plan::SourcePtr& source);

}  // namespace calve::exec
