#include "exec/explain.h"
#include "session/commands.h"
#include "session/rows/explain.h"
#include "session/rows/row_edit.h"

namespace calve::session {
namespace {

namespace bound = plan::bound;

// The rows that the clause takes.
ClauseChoice Taken(RowEdit& edit, analyzer::BoundClause clause) {
  bound::RelationPtr rows = edit.Scan();
  if (clause.condition) {
    rows = bound::Make({bound::Filter{rows, std::exchange(clause.condition, nullptr)}});
  }
  return {rows, edit.WithLineage({std::move(clause)}), edit.environment()};
}

bound::Query PositionsOf(RowEdit& edit, const analyzer::BoundClause& clause) {
  ClauseChoice rows = Taken(edit, clause);
  return edit.Marks(rows);
}

// All the rows of the files that change, as the update leaves them.
bound::Query UpdatedFiles(RowEdit& edit, const analyzer::BoundClause& clause) {
  ClauseChoice rows(edit.ScanChangedFiles(/*without_changed_rows=*/false),
                    edit.WithLineage({clause}), edit.environment());
  return rows.Select(rows.Values(edit.UnchangedRow()));
}

struct PlannedDelete {
  analyzer::BoundClause clause;
  iceberg::Filter filter;
  bool is_of_whole_files = false;
};

PlannedDelete Plan(RowEdit& edit, const plan::Delete& statement) {
  PlannedDelete planned{
      AnalyzeDelete(statement, edit.columns(), edit.analysis().lookup(), edit.environment())};
  ConditionFilter translator = edit.NewConditionFilter();
  planned.filter = translator.Translate(planned.clause.condition);
  edit.Plan(planned.filter, planned.filter);
  planned.is_of_whole_files = translator.is_exact() && edit.DropWholeFiles(planned.filter);
  return planned;
}

analyzer::BoundClause Plan(RowEdit& edit, const plan::Update& statement) {
  analyzer::BoundClause clause =
      AnalyzeUpdate(statement, edit.columns(), edit.analysis().lookup(), edit.environment());
  const iceberg::Filter filter = edit.NewConditionFilter().Translate(clause.condition);
  edit.Plan(filter, filter);
  return clause;
}

}  // namespace

Result ExecuteCommand(Session& session, const plan::Delete& statement) {
  RowEdit edit(session, statement.target, RowCommand::kDelete);
  const PlannedDelete planned = Plan(edit, statement);
  if (planned.filter == iceberg::Filter::False()) {
    return {};
  }
  if (planned.is_of_whole_files) {
    return edit.CommitWholeFiles(planned.filter);
  }
  edit.Mark(PositionsOf(edit, planned.clause));
  if (edit.copies_on_write()) {
    edit.Write({edit.UnchangedRows()});
  }
  return edit.Commit();
}

Result ExecuteCommand(Session& session, const plan::Update& statement) {
  RowEdit edit(session, statement.target, RowCommand::kUpdate);
  const analyzer::BoundClause clause = Plan(edit, statement);
  if (!edit.copies_on_write()) {
    ClauseChoice rows = Taken(edit, clause);
    edit.MarkAndWrite(edit.Marks(rows, rows.Values()));
    return edit.Commit();
  }
  // The condition's columns alone tell which files change. Their rows are then updated in passing,
  // so that none is held and each keeps its place.
  edit.Mark(PositionsOf(edit, clause));
  edit.Write({UpdatedFiles(edit, clause)});
  return edit.Commit();
}

std::string ExplainRowChange(Session& session, const plan::Delete& statement) {
  RowEdit edit(session, statement.target, RowCommand::kDelete);
  const PlannedDelete planned = Plan(edit, statement);
  if (planned.is_of_whole_files) {
    return edit.Describe();
  }
  const bound::Query positions = PositionsOf(edit, planned.clause);
  return edit.Describe() + exec::Explain(positions, false) + edit.DescribePlacement(positions) +
         edit.DescribeRewrite(edit.UnchangedRows());
}

std::string ExplainRowChange(Session& session, const plan::Update& statement) {
  RowEdit edit(session, statement.target, RowCommand::kUpdate);
  const analyzer::BoundClause clause = Plan(edit, statement);
  const bound::Query positions = PositionsOf(edit, clause);
  return edit.Describe() + exec::Explain(positions, false) + edit.DescribePlacement(positions) +
         edit.DescribeRewrite(UpdatedFiles(edit, clause));
}

}  // namespace calve::session
