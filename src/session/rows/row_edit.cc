#include "session/rows/row_edit.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>

#include "common/error.h"
#include "common/strings.h"
#include "exec/scan/iceberg_defaults.h"
#include "exec/scan/iceberg_types.h"
#include "exec/sink/delete_writer.h"
#include "exec/sink/row_lineage.h"
#include "iceberg/file_evaluator.h"
#include "session/commit.h"
#include "session/rows/delete_files.h"
#include "session/sorting.h"
#include "session/tasks/fragments.h"
#include "session/temporary_views.h"
#include "session/write_options.h"

namespace calve::session {
namespace {

namespace bound = plan::bound;
using exec::MetadataColumn;

// Every scan has these after the table's columns. A statement can name all but the last.
constexpr std::array kMetadata{MetadataColumn::kSpecId, MetadataColumn::kPartition,
                               MetadataColumn::kFile,   MetadataColumn::kPosition,
                               MetadataColumn::kRowId,  MetadataColumn::kLastUpdated,
                               MetadataColumn::kTask};

constexpr const char* kWritesAsItMarks = "merge-on-read writes the new rows as it finds the old";

std::string_view NameOf(RowCommand command) {
  constexpr std::array<std::string_view, 3> kNames{"delete", "update", "merge"};
  return kNames[std::to_underlying(command)];
}

WriteTarget ResolveTable(Session& session, const plan::Target& target) {
  if (session.views().Find(target.table) != nullptr) {
    throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                "{} is a temporary view, and its rows cannot be changed.",
                plan::Quote(target.table));
  }
  return ResolveWriteTarget(session, target.table, target.options);
}

bool MergesOnRead(const iceberg::Table& table, RowCommand command) {
  const std::string key = Format("write.{}.mode", NameOf(command));
  const std::string mode = FindProperty(table.metadata().properties, key).value_or("copy-on-write");
  if (!EqualsIgnoreCase(mode, "copy-on-write") && !EqualsIgnoreCase(mode, "merge-on-read")) {
    throw Error("INVALID_TABLE_PROPERTY",
                "The property {} of {} must be copy-on-write or merge-on-read, not '{}'.", key,
                table.name(), mode);
  }
  return EqualsIgnoreCase(mode, "merge-on-read");
}

iceberg::Isolation IsolationOf(const iceberg::Table& table, RowCommand command) {
  const std::string key = Format("write.{}.isolation-level", NameOf(command));
  return ParseIsolation(key,
                        FindProperty(table.metadata().properties, key).value_or("serializable"));
}

analyzer::Column NewColumn(const plan::Field& field, const plan::Name& qualifier,
                           analyzer::Environment& environment) {
  return {field.name, qualifier,
          analyzer::MakeColumnRef(environment.NewColumn(), field.type, field.nullable, field.name)};
}

bound::Query UnionOf(std::vector<bound::Query> parts, analyzer::Environment& environment) {
  if (parts.size() == 1) {
    return std::move(parts.front());
  }
  bound::SetOperation all{.all = true};
  std::ranges::transform(parts, std::back_inserter(all.inputs), &bound::Query::output);
  all.columns.resize(parts.front().schema.size());
  std::ranges::generate(all.columns, [&] { return environment.NewColumn(); });
  return {{bound::Make({all}), all.columns}, parts.front().schema};
}

}  // namespace

analyzer::ChangedTable DescribeColumns(const iceberg::Table& table, const plan::Name& qualifier,
                                       analyzer::Environment& environment) {
  const iceberg::Schema& schema = table.metadata().schema();
  analyzer::ChangedTable described{.name = table.name(), .defaults = exec::WriteDefaults(schema)};
  for (const plan::Field& field : exec::ToSparkSchema(schema)) {
    described.columns.push_back(NewColumn(field, qualifier, environment));
  }
  return described;
}

RowEdit::RowEdit(Session& session, const plan::Target& target, RowCommand command)
    : session_(session),
      command_(command),
      target_(ResolveTable(session, target)),
      qualifier_(target.alias.empty() ? target_.full_name : plan::Name{target.alias}),
      write_options_(target.options),
      transaction_(target_.table),
      analysis_(session),
      merges_on_read_(MergesOnRead(target_.table, command)),
      tasks_(std::make_shared<std::vector<iceberg::ScanTask>>()),
      summary_{.table = target_.table.name()} {
  iceberg::CheckNotEncrypted(target_.table);
  target_.options.isolation = IsolationOf(target_.table, command);
}

plan::SourcePtr RowEdit::OpenTasks(exec::ScanTasks tasks,
                                   std::shared_ptr<const Positions> left_out) const {
  const iceberg::Table& table = transaction_.table();
  return exec::MakeIcebergTaskSource(table, std::move(tasks), table.metadata().schema(),
                                     {std::from_range, kMetadata}, std::move(left_out));
}

const analyzer::ChangedTable& RowEdit::columns() {
  if (!columns_) {
    columns_ = DescribeColumns(transaction_.table(), qualifier_, environment());
    const plan::SourcePtr nothing = OpenTasks(tasks_, nullptr);
    for (const plan::Field& field : std::span(nothing->schema()).last(kMetadata.size())) {
      columns_->metadata.push_back(NewColumn(field, qualifier_, environment()));
      columns_->metadata.back().is_metadata = true;
    }
    task_column_ = columns_->metadata.back().expr;
    columns_->metadata.pop_back();
  }
  return *columns_;
}

bound::ExprPtr RowEdit::Metadata(MetadataColumn column) {
  return columns().metadata.at(std::ranges::find(kMetadata, column) - kMetadata.begin()).expr;
}

ConditionFilter RowEdit::NewConditionFilter() {
  return {transaction_.table().metadata().schema(), columns(), environment()};
}

bool RowEdit::has_several_files() const {
  const iceberg::Snapshot* snapshot = target_.snapshot();
  return snapshot != nullptr && snapshot->SummaryCount("total-data-files").value_or(2) > 1;
}

void RowEdit::Plan(iceberg::Filter read, const iceberg::Filter& wanted) {
  iceberg::ScanPlan plan =
      PlanScan(target_.table, target_.snapshot(), transaction_.table().metadata().schema(), wanted);
  read_ = std::move(read);
  counts_ = plan.counts;
  tasks_ = std::make_shared<std::vector<iceberg::ScanTask>>(std::move(plan.tasks));
  marks_ = exec::RowMarks(tasks_->size());
}

bool RowEdit::DropWholeFiles(const iceberg::Filter& deleted) {
  const iceberg::TableMetadata& metadata = target_.table.metadata();
  const iceberg::FileEvaluator evaluator(metadata, metadata.schema(), deleted);
  std::erase_if(*tasks_, [&](const iceberg::ScanTask& task) {
    if (!evaluator.MustMatch(task.file)) {
      return false;
    }
    dropped_.push_back(task.file);
    summary_.rows_deleted += task.file.record_count;
    for (const iceberg::DeleteFilePtr& deletes : task.deletes) {
      summary_.rows_deleted -= ReferencedDataFile(*deletes) ? deletes->record_count : 0;
    }
    return true;
  });
  marks_ = exec::RowMarks(tasks_->size());
  return tasks_->empty();
}

std::string RowEdit::Describe() const {
  constexpr std::array<std::string_view, 3> kVerbs{"Delete from", "Update", "Merge into"};
  return Format("{} {}, {}: of {} data files, {} to read and {} to remove unread\n",
                kVerbs[std::to_underlying(command_)], target_.table.name(),
                merges_on_read_ ? "merge-on-read" : "copy-on-write", counts_.files, tasks_->size(),
                dropped_.size());
}

std::string RowEdit::DescribePlacement(const bound::Query& marks) {
  if (session_.cluster() == nullptr) {
    return "";
  }
  if (merges_on_read_ && command_ == RowCommand::kUpdate) {
    return Format("Ray: the update runs on the driver, because {}\n", kWritesAsItMarks);
  }
  return session::DescribePlacement(session_, analysis_.ToResultSet(marks), "finding the rows");
}

std::string RowEdit::DescribeRewrite(const bound::Query& rows) {
  return merges_on_read_ ? ""
                         : session::DescribePlacement(session_, analysis_.ToResultSet(rows),
                                                      "rewriting the files");
}

bound::RelationPtr RowEdit::ScanOf(exec::ScanTasks tasks,
                                   std::shared_ptr<const Positions> left_out) {
  bound::Scan scan{OpenTasks(std::move(tasks), std::move(left_out))};
  for (const std::vector<analyzer::Column>* part : {&columns().columns, &columns().metadata}) {
    std::ranges::transform(*part, std::back_inserter(scan.columns), &analyzer::Column::id);
  }
  scan.columns.push_back(task_column_->as<bound::ColumnRef>()->id);
  return bound::Make({std::move(scan)});
}

bound::RelationPtr RowEdit::Scan() { return ScanOf(tasks_); }

bound::RelationPtr RowEdit::ScanUnmatched() {
  return ScanOf(tasks_, std::make_shared<Positions>(std::move(marks_.matched)));
}

bound::RelationPtr RowEdit::ScanChangedFiles(bool without_changed_rows) {
  auto tasks = std::make_shared<std::vector<iceberg::ScanTask>>();
  auto left_out = std::make_shared<Positions>();
  for (const auto& [task, changed] : std::views::zip(*tasks_, marks_.changed)) {
    if (changed.empty() || (without_changed_rows && changed.size() == task.file.record_count)) {
      continue;
    }
    tasks->push_back(task);
    if (without_changed_rows) {
      left_out->emplace_back().Add(changed);
    }
  }
  return ScanOf(std::move(tasks), without_changed_rows ? std::move(left_out) : nullptr);
}

bound::Exprs RowEdit::UnchangedRow() {
  bound::Exprs values;
  std::ranges::transform(columns().columns, std::back_inserter(values), &analyzer::Column::expr);
  if (exec::HasRowLineage(target_.table)) {
    values.push_back(Metadata(MetadataColumn::kRowId));
    values.push_back(Metadata(MetadataColumn::kLastUpdated));
  }
  return values;
}

analyzer::BoundClauses RowEdit::WithLineage(analyzer::BoundClauses clauses) {
  const bound::ExprPtr inherited = bound::MakeConstant({}, plan::TypeKind::kLong, "NULL");
  for (analyzer::BoundClause& clause : clauses) {
    if (exec::HasRowLineage(target_.table) && clause.action != plan::MergeAction::kDelete) {
      const bool is_new = clause.action == plan::MergeAction::kInsert;
      clause.values.push_back(is_new ? inherited : Metadata(MetadataColumn::kRowId));
      clause.values.push_back(inherited);
    }
  }
  return clauses;
}

bound::ExprPtr RowEdit::RowId() {
  return exec::HasRowLineage(target_.table) ? Metadata(MetadataColumn::kRowId) : nullptr;
}

bound::Query RowEdit::UnchangedRows() {
  return ClauseChoice(ScanChangedFiles(/*without_changed_rows=*/true), {}, environment())
      .Select(UnchangedRow());
}

bound::Query RowEdit::Marks(ClauseChoice& choice, bound::Exprs values,
                            const bound::ExprPtr& source_row) {
  values.append_range(std::array{WithText(choice.Fate(), "fate"), task_column_,
                                 Metadata(MetadataColumn::kPosition)});
  if (source_row) {
    values.push_back(source_row);
  }
  return choice.Select(values);
}

void RowEdit::Mark(const bound::Query& query, exec::MarkOptions options) {
  if (merges_on_read_) {
    // It refuses what it cannot write, before any file exists.
    exec::MakeDeleteWriter(target_.table);
  }
  const ResultSet rows = analysis_.ToResultSet(query);
  if (command_ == RowCommand::kMerge || options.updated_rows != nullptr ||
      !MarkAsTasks(session_, rows, marks_)) {
    session_.Run(rows, *exec::MakeMarkingSink(marks_, options));
  }
}

ResultSet RowEdit::StartWriting(bound::Query rows) {
  const iceberg::Table table = WithWriteOptions(transaction_.table(), write_options_);
  iceberg::CheckWritable(table);
  sink_ = exec::MakeIcebergSink(exec::WithLineageColumns(table));
  return SortRows(analysis_.ToResultSet(std::move(rows)), table.metadata(),
                  table.metadata().sort_order());
}

void RowEdit::MarkAndWrite(const bound::Query& query) {
  const ResultSet rows = StartWriting(query);
  WarnOfDriver(session_, rows, kWritesAsItMarks);
  Mark(rows.query, {.updated_rows = sink_.get()});
}

// Of a MERGE, only the rows that stay as they are can go there.
bool RowEdit::WriteOnCluster(const bound::Query& rows) {
  if (session_.cluster() == nullptr) {
    return false;
  }
  const ResultSet result = analysis_.ToResultSet(rows);
  if (command_ == RowCommand::kMerge && !FindFragments(session_, result)) {
    return false;
  }
  const iceberg::Table table = WithWriteOptions(transaction_.table(), write_options_);
  iceberg::CheckWritable(table);
  return WriteAsTasks(session_, result, exec::WithLineageColumns(table), Sorting::kWithinFiles,
                      task_files_);
}

void RowEdit::Write(std::vector<bound::Query> parts) {
  std::erase_if(parts, [&](const bound::Query& part) { return WriteOnCluster(part); });
  if (!parts.empty()) {
    const ResultSet rows = StartWriting(UnionOf(std::move(parts), environment()));
    session_.Run(rows, *sink_);
  }
}

std::vector<iceberg::DataFile> RowEdit::TakeDataFiles() {
  if (sink_) {
    task_files_.Add(sink_->TakeFiles());
  }
  std::vector<iceberg::DataFile> files = task_files_.Take();
  NoteSortOrder(files, transaction_.table().metadata().sort_order());
  return files;
}

Result RowEdit::Commit(int64_t inserted) {
  using Kind = iceberg::RowChange::Kind;
  iceberg::RowChange change{.rows_read = read_};
  if (merges_on_read_) {
    change.kind = command_ == RowCommand::kDelete ? Kind::kDeltaOfDelete : Kind::kDeltaOfUpdate;
    WriteDeleteFiles(session_, target_.table, *tasks_, marks_.changed, change);
  } else {
    for (const auto& [task, changed] : std::views::zip(*tasks_, marks_.changed)) {
      if (!changed.empty()) {
        change.removed.push_back(task.file);
      }
    }
  }
  for (iceberg::DataFile& file : dropped_) {
    // If another writer moves its rows to a new file, they would outlive this delete.
    change.referenced.push_back(file.path);
    change.removed.push_back(std::move(file));
  }
  change.added.append_range(TakeDataFiles());
  CountFiles(change.added);
  transaction_.ChangeRows(std::move(change), target_.options);
  return Finish(inserted);
}

Result RowEdit::CommitWholeFiles(iceberg::Filter deleted) {
  target_.options.isolation = iceberg::Isolation::kNone;
  transaction_.Overwrite(std::move(deleted), {}, target_.options);
  return Finish(0);
}

Result RowEdit::CommitAppend(int64_t inserted) {
  std::vector<iceberg::DataFile> files = TakeDataFiles();
  CountFiles(files);
  transaction_.Append(std::move(files), target_.options);
  return Finish(inserted);
}

void RowEdit::CountFiles(const std::vector<iceberg::DataFile>& added) {
  // Deletion vectors share a file.
  std::set<std::string_view> paths;
  for (const iceberg::DataFile& file : added) {
    if (paths.insert(file.path).second) {
      ++summary_.files;
      summary_.bytes += file.file_size;
    }
  }
}

Result RowEdit::Finish(int64_t inserted) {
  summary_.rows = inserted + marks_.updated;
  summary_.rows_updated = marks_.updated;
  summary_.rows_deleted += marks_.deleted;
  const iceberg::Table committed = CommitRows(session_, transaction_);
  for (const iceberg::SnapshotId id : transaction_.snapshot_ids()) {
    if (committed.metadata().SnapshotById(id) != nullptr) {
      summary_.snapshot_id = id;
    }
  }
  return {.written = summary_};
}

}  // namespace calve::session
