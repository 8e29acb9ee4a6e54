#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace calve::cli {

// `calve run` is written in Python, flags included. This replaces the process with it, so that
// signals and the exit status are the job's own. `words` start at "run".
[[noreturn]] void BecomeJobRunner(std::span<char* const> words);

// Replaces the process with calve-server, which lies beside it: to load gRPC would slow the start
// of every other command. `words` follow "serve".
[[noreturn]] void BecomeServer(std::span<char* const> words);

// The command that starts a worker for Python functions under this interpreter.
std::vector<std::string> PythonWorkerCommand(const std::string& python);

// The command that starts the process which speaks to Ray. It takes the Python of a job, then that
// of PYSPARK_PYTHON, then Calve's own.
std::vector<std::string> RayBridgeCommand(const std::optional<std::string>& python);

}  // namespace calve::cli
