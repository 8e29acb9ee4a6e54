#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "exec/scan/iceberg_tasks.h"
#include "exec/sink/row_marks.h"
#include "iceberg/table.h"
#include "session/session.h"

// The parts of a change to a table that can run on the session's cluster. Without a cluster, or for
// rows that must stay on the driver, these do nothing and say so, and the caller does the work.
namespace calve::session {

// Data files that tasks wrote. Destroying it deletes those that have not been taken.
class TaskFiles {
 public:
  explicit TaskFiles(std::shared_ptr<storage::Storage> storage) : storage_(std::move(storage)) {}
  TaskFiles(const TaskFiles&) = delete;
  TaskFiles& operator=(const TaskFiles&) = delete;
  ~TaskFiles();

  void Add(std::vector<iceberg::DataFile> files);
  std::vector<iceberg::DataFile> Take() { return std::exchange(files_, {}); }

 private:
  std::shared_ptr<storage::Storage> storage_;
  std::vector<iceberg::DataFile> files_;
};

// How much of a table's sort order a write must give.
enum class Sorting : uint8_t { kOfAllRows, kWithinFiles };

// `rows` and `target` are as for exec::MakeIcebergSink, and not yet sorted. The small files that
// several tasks leave in one partition are merged.
bool WriteAsTasks(Session& session, const ResultSet& rows, const iceberg::Table& target,
                  Sorting sorting, TaskFiles& written);

// As exec::MakeMarkingSink does, for a query of one scan of all the marks' files.
bool MarkAsTasks(Session& session, const ResultSet& rows, exec::RowMarks& marks);

// Files of a table that one task reads, to write new ones of at most that size.
struct RewriteTask {
  ResultSet rows;
  int64_t file_limit = 0;
};

// At most that many runs of about the same size.
std::vector<exec::ScanTasks> ShareOutFiles(const std::vector<iceberg::ScanTask>& files,
                                           int64_t count);

// The session must have a cluster. Each task sorts its own rows.
std::vector<iceberg::DataFile> RewriteAsTasks(Session& session, std::span<const RewriteTask> tasks,
                                              const iceberg::Table& target,
                                              const iceberg::SortOrder& order);

// For EXPLAIN, a line that says where the rows would be computed for a write. It is empty without
// a cluster. `target` may be null.
std::string DescribePlacement(Session& session, const ResultSet& rows, std::string_view work,
                              const iceberg::Table* target = nullptr);

}  // namespace calve::session
