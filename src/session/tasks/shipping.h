#pragma once

#include "iceberg/table.h"
#include "session/tasks/task.h"

// How a task reaches what the driver reaches.
namespace calve::session {

// Cheap to copy, however long the table's history is.
iceberg::Table WithoutHistory(const iceberg::Table& table);

// It cannot commit.
iceberg::Table OpenShippedTable(const ShippedTable& table);

// The driver's folder, and those of its variables that say where S3 and databases are and how to
// log in. Where the driver has none of them, a node's own apply.
TaskProcess DescribeThisProcess();
// Call it before any other thread starts.
void AdoptProcess(const TaskProcess& process);

}  // namespace calve::session
