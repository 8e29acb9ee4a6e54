#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "session/tasks/division.h"

namespace calve::session {

// A task's message as one process would have put it: with lines counted from the top of the file.
std::string WithLinesOfFile(std::string message, const Part& part, uint64_t lines_before);

// The warnings of many tasks, as those of one process. Those that count something add up, and
// keep the first example.
class TaskWarnings {
 public:
  // All that a task printed.
  void Add(const std::string& printed);
  void Print() const;

 private:
  struct Warning {
    std::string subject;
    std::optional<int64_t> count;
    std::string example;
  };

  static Warning Parse(std::string_view text);

  std::vector<Warning> warnings_;
};

}  // namespace calve::session
