#pragma once

#include "exec/stored_reader.h"
#include "plan/source.h"

namespace calve::exec {

plan::SourcePtr MakeStoredSource(StoredRows rows);

}  // namespace calve::exec
