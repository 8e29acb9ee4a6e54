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

// Only the rows of these numbers, or all the others.
struct RowChoice {
  iceberg::PositionSet numbers;
  bool are_wanted = false;
};

// Stored rows with one more column, a BIGINT that counts them from 0.
plan::SourcePtr WithRowNumbers(const plan::SourcePtr& stored, RowChoice choice = {});

}  // namespace calve::exec
