#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/row_changes.h"
#include "exec/scan/iceberg_tasks.h"
#include "exec/sink/iceberg_sink.h"
#include "exec/sink/row_marks.h"
#include "session/analysis.h"
#include "session/rows/clause_choice.h"
#include "session/rows/condition_filter.h"
#include "session/tasks/table_tasks.h"
#include "session/write_target.h"

namespace calve::session {

enum class RowCommand : uint8_t { kDelete, kUpdate, kMerge };

// A table's columns, as the expressions of a statement that changes it see them.
analyzer::ChangedTable DescribeColumns(const iceberg::Table& table, const plan::Name& qualifier,
                                       analyzer::Environment& environment);

// One DELETE, UPDATE or MERGE on its way through a table. It plans the files to read, marks the
// positions that change, writes files, and commits. Copy-on-write then replaces each file that has
// a mark, and merge-on-read records the marks in delete files.
class RowEdit {
 public:
  RowEdit(Session& session, const plan::Target& target, RowCommand command);

  Analysis& analysis() { return analysis_; }
  analyzer::Environment& environment() { return analysis_.environment(); }
  // Any change to the schema goes in before the first call of `columns`.
  iceberg::Transaction& transaction() { return transaction_; }
  const plan::Name& qualifier() const { return qualifier_; }
  const analyzer::ChangedTable& columns();
  ConditionFilter NewConditionFilter();
  bool copies_on_write() const { return !merges_on_read_; }
  // Whether a narrower filter could spare reading a file.
  bool has_several_files() const;

  // Finds the files that may match `wanted`. A conflict is another writer's change to `read`.
  void Plan(iceberg::Filter read, const iceberg::Filter& wanted);
  // Takes those whose rows all match out of the plan, to be removed unread. Returns whether no
  // other file is left.
  bool DropWholeFiles(const iceberg::Filter& deleted);
  // For EXPLAIN, after Plan.
  std::string Describe() const;
  // Where the query for Mark runs, and that for Write. Both are empty without a cluster.
  std::string DescribePlacement(const plan::bound::Query& marks);
  std::string DescribeRewrite(const plan::bound::Query& rows);

  // The rows of the planned files.
  plan::bound::RelationPtr Scan();
  // Those that no source row has matched. It takes the marks of the matches.
  plan::bound::RelationPtr ScanUnmatched();
  // The rows of the files that have changed positions: all of them, or those that stay as they are.
  plan::bound::RelationPtr ScanChangedFiles(bool without_changed_rows);

  // The rows to write have the table's columns and then, in format v3, their lineage. These give
  // that of a row that stays as it is, and add it to the clauses' values.
  plan::bound::Exprs UnchangedRow();
  analyzer::BoundClauses WithLineage(analyzer::BoundClauses clauses);
  // The column that an updated row keeps of its lineage. Null before format v3.
  plan::bound::ExprPtr RowId();
  // What copy-on-write must write again of the files that change.
  plan::bound::Query UnchangedRows();

  // The query for the marking sink, over a scan's rows. A match has its source row's number.
  plan::bound::Query Marks(ClauseChoice& choice, plan::bound::Exprs values = {},
                           const plan::bound::ExprPtr& source_row = nullptr);
  void Mark(const plan::bound::Query& query, exec::MarkOptions options = {});
  exec::RowMarks& marks() { return marks_; }

  // Call one of these at most, once. The first also writes the updated rows that it marks.
  void MarkAndWrite(const plan::bound::Query& query);
  void Write(std::vector<plan::bound::Query> parts);

  // Call one of these, once. The second is for a DELETE of whole files only, and the third for a
  // MERGE that can only insert. As in Spark, neither of those conflicts with other writers.
  Result Commit(int64_t inserted = 0);
  Result CommitWholeFiles(iceberg::Filter deleted);
  Result CommitAppend(int64_t inserted);

 private:
  using Positions = std::vector<iceberg::PositionSet>;

  plan::SourcePtr OpenTasks(exec::ScanTasks tasks, std::shared_ptr<const Positions> left_out) const;
  plan::bound::RelationPtr ScanOf(exec::ScanTasks tasks,
                                  std::shared_ptr<const Positions> left_out = nullptr);
  plan::bound::ExprPtr Metadata(exec::MetadataColumn column);
  ResultSet StartWriting(plan::bound::Query rows);
  bool WriteOnCluster(const plan::bound::Query& rows);
  std::vector<iceberg::DataFile> TakeDataFiles();
  void CountFiles(const std::vector<iceberg::DataFile>& added);
  Result Finish(int64_t inserted);

  Session& session_;
  RowCommand command_;
  WriteTarget target_;
  plan::Name qualifier_;
  Properties write_options_;
  iceberg::Transaction transaction_;
  Analysis analysis_;
  bool merges_on_read_ = false;

  std::optional<analyzer::ChangedTable> columns_;
  plan::bound::ExprPtr task_column_;
  iceberg::Filter read_;
  iceberg::ScanCounts counts_;
  std::shared_ptr<std::vector<iceberg::ScanTask>> tasks_;
  std::vector<iceberg::DataFile> dropped_;
  exec::RowMarks marks_;
  std::unique_ptr<exec::IcebergSink> sink_;
  TaskFiles task_files_{target_.table.storage()};
  WriteSummary summary_;
};

}  // namespace calve::session
