#pragma once

#include <memory>
#include <mutex>

#include "exec/engine.h"
#include "session/session.h"
#include "session/tasks/slice_storage.h"
#include "session/tasks/task.h"

namespace calve::session {

// One attempt at a task, on a node.
class TaskRun {
 public:
  explicit TaskRun(Task task);

  exec::Engine& engine() { return engine_; }

  // Throws an error that another attempt might not meet. Any other is in the result.
  const TaskResult& Run();
  // Removes the files that it wrote, for a result that has not reached Ray.
  void Discard();

 private:
  void CheckInput();
  plan::bound::RelationPtr OpenShare();
  plan::SourcePtr Open(CsvShare& share);
  plan::SourcePtr Open(TextShare& share);
  plan::SourcePtr Open(ParquetShare& share);
  formats::RejectHandler KeepRejects();
  ResultSet BuildQuery();
  void Write(const ResultSet& rows, const MarksOutput& output);
  void Write(const ResultSet& rows, const TableOutput& output);
  void Write(const ResultSet& rows, const PiecesOutput& output);
  void WriteText(const ResultSet& rows, const exec::FolderLayout& layout,
                 const exec::TextFormat& format);
  void NoteCounts();

  Task task_;
  std::shared_ptr<SliceStorage> storage_;
  exec::Engine engine_;
  plan::SourcePtr source_;
  std::mutex rejects_mutex_;
  TaskResult result_;
};

}  // namespace calve::session
