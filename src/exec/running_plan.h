#pragma once

#include <memory>

#include <duckdb.hpp>
#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/parallel/meta_pipeline.hpp>

namespace calve::exec {

// Keeps a query's plan and pipelines, to destroy them on its own thread once the query has ended.
//
// DuckDB ends a query while a worker may still hold a pipeline. That worker would then destroy a
// source's state after the plan, and after whatever else the state refers to.
class RunningPlan {
 public:
  RunningPlan() = default;
  RunningPlan(const RunningPlan&) = delete;
  RunningPlan& operator=(const RunningPlan&) = delete;
  ~RunningPlan();

  void Keep(std::unique_ptr<duckdb::PhysicalPlan> plan) { plan_ = std::move(plan); }
  void Keep(duckdb::MetaPipeline& root);

 private:
  std::unique_ptr<duckdb::PhysicalPlan> plan_;
  duckdb::vector<duckdb::shared_ptr<duckdb::Pipeline>> pipelines_;
};

}  // namespace calve::exec
