#pragma once

#include <memory>
#include <string>
#include <vector>

#include "session/tasks/division.h"

namespace calve::session {

// Rows that any number of tasks can compute, each from a part of one source.
struct Fragment {
  DivisiblePtr source;
  std::shared_ptr<const Pipeline> pipeline;
};

// One for each input of a UNION ALL, in order, or else just one.
OnTasks<std::vector<Fragment>> FindFragments(Session& session, const ResultSet& rows);

// With a cluster, tells the user that these rows do not go to it, unless the statement spells them
// out.
void WarnOfDriver(Session& session, const ResultSet& rows, const std::string& reason);

}  // namespace calve::session
