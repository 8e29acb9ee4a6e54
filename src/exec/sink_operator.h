#pragma once

#include <duckdb.hpp>

#include "exec/running_plan.h"
#include "exec/sink.h"

namespace calve::exec {

// The root of a physical plan, which feeds the plan's rows to the sink's writers. The plan moves
// from the statement into `running`.
duckdb::PhysicalOperator& MakeSinkOperator(duckdb::ClientContext& client,
                                           duckdb::PreparedStatementData& statement, Sink& sink,
                                           bool ordered, RunningPlan& running);

}  // namespace calve::exec
