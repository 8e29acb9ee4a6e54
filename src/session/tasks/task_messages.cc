#include "session/tasks/task_messages.h"

#include <algorithm>
#include <charconv>

#include "common/log.h"
#include "common/strings.h"

namespace calve::session {

std::string WithLinesOfFile(std::string message, const Part& part, uint64_t lines_before) {
  if (!part.slice || part.slice->begin == 0) {
    return message;
  }
  constexpr std::string_view kLine = ", line ";
  const std::string name = NameOfSlice(part);
  for (size_t at = message.find(name); at != std::string::npos; at = message.find(name, at + 1)) {
    message.replace(at, name.size(), part.file_name);
    const size_t digits = at + part.file_name.size() + kLine.size();
    if (std::string_view(message).substr(digits - kLine.size()).starts_with(kLine)) {
      uint64_t line = 0;
      const char* end = std::from_chars(&message[digits], &message[message.size()], line).ptr;
      message.replace(digits, end - &message[digits], std::to_string(lines_before + line));
    }
  }
  return message;
}

void TaskWarnings::Add(const std::string& printed) {
  constexpr std::string_view kStart = "warning: ";
  for (const std::string& line : Split(printed, '\n')) {
    if (line.empty()) {
      continue;
    }
    Warning warning = Parse(line.starts_with(kStart) ? line.substr(kStart.size()) : line);
    const auto same = std::ranges::find(warnings_, warning.subject, &Warning::subject);
    if (same == warnings_.end()) {
      warnings_.push_back(std::move(warning));
    } else if (same->count) {
      *same->count += warning.count.value_or(0);
    }
  }
}

void TaskWarnings::Print() const {
  for (const Warning& warning : warnings_) {
    const std::string count = warning.count ? Format(": {}", *warning.count) : "";
    Warn(warning.subject + count + warning.example);
  }
}

// "SUBJECT: COUNT. For example, ..."
TaskWarnings::Warning TaskWarnings::Parse(std::string_view text) {
  const size_t example = std::min(text.find(". For example, "), text.size());
  Warning warning{.subject = std::string(text.substr(0, example)),
                  .example = std::string(text.substr(example))};
  const size_t colon = warning.subject.rfind(": ");
  int64_t count = 0;
  if (const char* end = text.data() + example;
      colon != std::string::npos && colon + 2 < example &&
      std::from_chars(text.data() + colon + 2, end, count).ptr == end) {
    warning.subject.resize(colon);
    warning.count = count;
  }
  return warning;
}

}  // namespace calve::session
