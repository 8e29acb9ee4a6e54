#pragma once

#include <cstddef>

#include "iceberg/scan.h"

namespace calve::iceberg {

// The plan that PlanScan makes, with the manifests read on up to that many threads.
ScanPlan PlanScanOnThreads(const Table& table, const Snapshot* snapshot, const Schema& schema,
                           const Filter& filter, size_t threads);

}  // namespace calve::iceberg
