#include "cli/run.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include <unistd.h>

#include "common/error.h"

namespace calve::cli {
namespace {

std::filesystem::path OwnFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

// A wheel has the programs in calve/_native/bin, and a clone in build/bin.
std::filesystem::path BootstrapScript() {
  const std::filesystem::path programs = OwnFolder().parent_path();
  const std::filesystem::path root = programs.parent_path();
  return (programs.filename() == "_native" ? root : root / "python" / "calve") / "_bootstrap.py";
}

[[noreturn]] void Become(std::vector<std::string> start, std::span<char* const> words) {
  std::vector<char*> command;
  command.reserve(start.size() + words.size() + 1);
  for (std::string& word : start) {
    command.push_back(word.data());
  }
  command.insert(command.end(), words.begin(), words.end());
  command.push_back(nullptr);
  execv(command.front(), command.data());
  const std::string cause = std::generic_category().message(errno);
  throw Error("CANNOT_START_PROGRAM", "Cannot start {}: {}.", start.front(), cause);
}

}  // namespace

// Only a clone's build/bin/calve comes here: the command that a wheel installs starts in Python.
void BecomeJobRunner(std::span<char* const> words) {
  Become({CALVE_PYTHON, BootstrapScript()}, words);
}

void BecomeServer(std::span<char* const> words) { Become({OwnFolder() / "calve-server"}, words); }

std::vector<std::string> PythonWorkerCommand(const std::string& python) {
  return {python, BootstrapScript(), "worker"};
}

std::vector<std::string> RayBridgeCommand(const std::optional<std::string>& python) {
  std::string chosen = CALVE_PYTHON;
  // The command that a wheel installs sets the first.
  for (const char* name : {"_CALVE_PYTHON", "PYSPARK_PYTHON"}) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it.
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') {
      chosen = value;
    }
  }
  return {python.value_or(chosen), BootstrapScript(), "ray", OwnFolder() / "calve"};
}

}  // namespace calve::cli
