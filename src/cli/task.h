#pragma once

namespace calve::cli {

// `calve task`, which python/calve/on_ray/node.py starts for each attempt at a task.
//
// Standard input has the task's size in 8 bytes, and the task. The result is all of standard
// output. One more byte of input then says that the result was received, and that its files are to
// stay. If the input ends before that byte, the task stops and removes them.
int RunTaskCommand();

}  // namespace calve::cli
