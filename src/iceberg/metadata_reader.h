#pragma once

#include <mutex>
#include <string>

#include "iceberg/table_metadata.h"
#include "storage/storage.h"

namespace calve::iceberg {

// For a catalog in which one name can come to hold other metadata, so that each load must read
// the file. It is parsed again only if its bytes differ from the last one's. Safe between threads.
class MetadataReader {
 public:
  // As ReadMetadataFile.
  TableMetadataPtr Read(storage::Storage& storage, const std::string& location);

 private:
  std::mutex mutex_;
  std::string contents_;
  TableMetadataPtr metadata_;
};

}  // namespace calve::iceberg
