#include "exec/running_plan.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include <duckdb/execution/operator/set/physical_recursive_cte.hpp>

namespace calve::exec {

// By now no task runs, and a worker has only to let go of its last one.
RunningPlan::~RunningPlan() {
  for (const duckdb::shared_ptr<duckdb::Pipeline>& pipeline : pipelines_) {
    while (pipeline.use_count() > 1) {
      std::this_thread::sleep_for(std::chrono::microseconds(10));
    }
  }
}

void RunningPlan::Keep(duckdb::MetaPipeline& root) {
  duckdb::vector<duckdb::shared_ptr<duckdb::Pipeline>> found;
  root.GetPipelines(found, /*recursive=*/true);
  for (const duckdb::shared_ptr<duckdb::Pipeline>& pipeline : found) {
    if (std::ranges::contains(pipelines_, pipeline)) {
      continue;
    }
    pipelines_.push_back(pipeline);
    // A recursive query's step has pipelines of its own.
    if (auto* source = dynamic_cast<duckdb::PhysicalRecursiveCTE*>(pipeline->GetSource().get())) {
      Keep(*source->recursive_meta_pipeline);
    }
  }
}

}  // namespace calve::exec
