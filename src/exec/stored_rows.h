#pragma once

#include <memory>

#include "exec/sink.h"
#include "iceberg/position_set.h"
#include "plan/source.h"

namespace calve::exec {

// Keeps a query's rows in their order. Once they fill half of the engine's memory limit, the rest
// go to disk. The engine spills the others too, if it needs their room.
class RowStore : public Sink {
 public:
  // After Finish.
  virtual plan::SourcePtr TakeRows() = 0;
};

std::unique_ptr<RowStore> MakeRowStore();

// Whether a RowStore gave it, so that each scan reads the same rows, and cheaply.
bool IsStored(const plan::Source& source);
// Such rows with one more column, a BIGINT that counts them from 0, less those of these numbers.
plan::SourcePtr WithRowNumbers(const plan::SourcePtr& stored, iceberg::PositionSet left_out = {});
// Each row of `list`, followed by the row of `stored` whose number is in its first column. Both are
// stored. It is quick only if the numbers ascend.
plan::SourcePtr WithRowsLookedUp(const plan::SourcePtr& list, const plan::SourcePtr& stored);

}  // namespace calve::exec
