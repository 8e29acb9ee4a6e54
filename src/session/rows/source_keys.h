#pragma once

#include <span>

#include "iceberg/filter.h"
#include "session/analysis.h"
#include "session/rows/condition_filter.h"

namespace calve::session {

// Whether it uses no column but these of a MERGE's source, and no subquery, which might use others.
bool IsOfSource(const plan::bound::Expr& expr, std::span<const plan::bound::ColumnId> source);

// Matches every row of the table that a MERGE's condition can pair with a row of the source, going
// by the values that the source has for the fields that the condition equates. It reads the source
// more than once.
iceberg::Filter FilterBySourceKeys(Session& session, Analysis& analysis,
                                   const plan::bound::ExprPtr& condition,
                                   const plan::bound::Output& source, const ConditionFilter& table);

}  // namespace calve::session
