#pragma once

#include <vector>

#include "iceberg/data_file.h"
#include "iceberg/table_metadata.h"
#include "session/tasks/division.h"

namespace calve::session {

struct SmallFiles {
  // Each is for one task to merge, and has at least two files of each of its partitions.
  std::vector<std::vector<iceberg::DataFile>> groups;
  std::vector<iceberg::DataFile> others;
};

// Each task of a write leaves a file in each partition that it meets. This finds those that are
// worth writing again as fewer. A partition's files keep their order.
SmallFiles FindSmallFiles(std::vector<iceberg::DataFile> files, const iceberg::TableMetadata& table,
                          const Sizing& sizing);

}  // namespace calve::session
