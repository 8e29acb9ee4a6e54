#pragma once

#include <functional>
#include <set>
#include <vector>

#include "iceberg/filter.h"
#include "iceberg/manifest.h"

namespace calve::iceberg {

struct FileTest {
  // The only fields whose metrics it looks at. It may be shown a file without the others.
  std::set<FieldId> fields;
  std::function<bool(const DataFile&)> passes;
};

struct FoundFiles {
  // Whole, and in the manifest's order.
  std::vector<DataFile> passing;
  int64_t live_files = 0;
};

// The live files that pass. Quicker than ReadManifest when few do, since metrics are most of an
// entry.
FoundFiles SearchManifest(storage::Storage& storage, const TableMetadata& table,
                          const ManifestFile& manifest, const FileTest& test);

// The fields that the filter's predicates test.
std::set<FieldId> FieldsTestedBy(const Filter& filter);

}  // namespace calve::iceberg
