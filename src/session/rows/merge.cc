#include <algorithm>
#include <optional>
#include <utility>

#include "common/log.h"
#include "exec/explain.h"
#include "exec/stored_rows.h"
#include "session/commands.h"
#include "session/rows/explain.h"
#include "session/rows/row_edit.h"
#include "session/rows/schema_merge.h"
#include "session/rows/source_keys.h"

namespace calve::session {
namespace {

namespace bound = plan::bound;
using iceberg::Filter;

// The source is run once, and stored. One inner join with it marks the rows on both sides that
// match; the NOT MATCHED clauses then scan each side without those. DuckDB has no hash join for an
// outer join whose condition is more than comparisons of the two sides, and has one for this.
class MergeRun {
 public:
  MergeRun(Session& session, plan::Merge statement)
      : session_(session), edit_(session, statement.target, RowCommand::kMerge) {
    EvolveSchema(statement);
    merge_ =
        AnalyzeMerge(statement, edit_.columns(), edit_.analysis().lookup(), edit_.environment());
    source_row_ = analyzer::MakeColumnRef(edit_.environment().NewColumn(), plan::TypeKind::kLong,
                                          false, "source row");
  }

  std::string Explain() {
    Plan(Filter::True());
    ClauseChoice pairs = Pairs(merge_.source.output.relation);
    const bound::Query marks = edit_.Marks(pairs);
    return edit_.Describe() + exec::Explain(marks, false) + edit_.DescribePlacement(marks) +
           edit_.DescribeRewrite(edit_.UnchangedRows());
  }

  Result Run() {
    if (session_.cluster() != nullptr) {
      Warn(
          "A merge finds and writes its new rows on the driver and not on Ray, because a join "
          "needs a shuffle.");
    }
    StoreSource();
    Plan(edit_.has_several_files()
             ? FilterBySourceKeys(session_, edit_.analysis(), merge_.condition,
                                  {ScanSource(), merge_.source.output.columns},
                                  edit_.NewConditionFilter())
             : Filter::True());
    ClauseChoice pairs = Pairs(ScanSource());
    if (const std::optional<analyzer::BoundClause> update = UpdateFromSource()) {
      MarkAndLookUp(pairs, *update);
    } else {
      MarkAndKeep(pairs, source_row_);
    }
    if (!merge_.not_matched_by_source.empty()) {
      ClauseChoice rows = Choice(edit_.ScanUnmatched(), merge_.not_matched_by_source);
      rows.DropOthers();
      MarkAndKeep(rows, nullptr);
    }
    const int64_t inserted = merge_.not_matched.empty() ? 0 : KeepInserted();
    if (merge_.matched.empty() && merge_.not_matched_by_source.empty()) {
      edit_.Write(std::move(new_rows_));
      return edit_.CommitAppend(inserted);
    }
    if (edit_.copies_on_write()) {
      new_rows_.insert(new_rows_.begin(), edit_.UnchangedRows());
    }
    edit_.Write(std::move(new_rows_));
    return edit_.Commit(inserted);
  }

 private:
  void EvolveSchema(plan::Merge& statement) {
    const bool is_load = BoolProperty(statement.target.options, kIngestMergeOption, false);
    statement.with_schema_evolution &=
        is_load || BoolProperty(edit_.transaction().table().metadata().properties,
                                "write.spark.auto-schema-evolution.enabled", true);
    if (statement.with_schema_evolution) {
      MergeSchema(edit_.transaction(),
                  AssignedSourceColumns(statement, edit_.qualifier(), edit_.analysis().lookup(),
                                        edit_.environment()),
                  is_load ? SchemaMerge::kIngest : SchemaMerge::kEvolution);
    }
  }

  void StoreSource() {
    const auto* scan = merge_.source.output.relation->as<bound::Scan>();
    if (scan != nullptr && exec::IsStored(*scan->source)) {
      source_ = *scan;
      return;
    }
    source_ = {Store(merge_.source), merge_.source.output.columns};
  }

  plan::SourcePtr Store(bound::Query query) {
    const std::unique_ptr<exec::RowStore> store = exec::MakeRowStore();
    session_.Run(edit_.analysis().ToResultSet(std::move(query)), *store);
    return store->TakeRows();
  }

  bound::RelationPtr ScanSource(iceberg::PositionSet left_out = {}) const {
    bound::Scan scan{exec::WithRowNumbers(source_.source, std::move(left_out)), source_.columns};
    scan.columns.push_back(source_row_->as<bound::ColumnRef>()->id);
    return bound::Make({std::move(scan)});
  }

  // A row matters if it may match, or if a NOT MATCHED BY SOURCE clause may take it.
  void Plan(Filter source_keys) {
    ConditionFilter translator = edit_.NewConditionFilter();
    const Filter may_match = translator.Translate(merge_.condition);
    Filter taken_alone = Filter::False();
    for (const analyzer::BoundClause& clause : merge_.not_matched_by_source) {
      taken_alone = Filter::Or(std::move(taken_alone), translator.Translate(clause.condition));
    }
    edit_.Plan(Filter::Or(may_match, taken_alone),
               Filter::Or(Filter::And(may_match, std::move(source_keys)), taken_alone));
  }

  ClauseChoice Choice(bound::RelationPtr rows, const analyzer::BoundClauses& clauses) {
    return {std::move(rows), edit_.WithLineage(clauses), edit_.environment()};
  }

  ClauseChoice Pairs(bound::RelationPtr source) {
    return Choice(
        bound::Make({bound::Join{
            .left = edit_.Scan(), .right = std::move(source), .condition = merge_.condition}}),
        merge_.matched);
  }

  // As in Spark, a row may match twice only where it makes no difference which match counts.
  bool MatchesOnce() const {
    const analyzer::BoundClauses& clauses = merge_.matched;
    return clauses.size() > 1 ||
           (clauses.size() == 1 &&
            (clauses[0].condition || clauses[0].action != plan::MergeAction::kDelete));
  }

  // Returns these values of each updated row, stored, or null if there are no values.
  plan::SourcePtr Mark(ClauseChoice& rows, const bound::Exprs& values,
                       const bound::ExprPtr& source_row) {
    const std::unique_ptr<exec::RowStore> store = values.empty() ? nullptr : exec::MakeRowStore();
    edit_.Mark(edit_.Marks(rows, values, source_row), {.updated_rows = store.get(),
                                                       .are_matches = source_row != nullptr,
                                                       .matches_once = MatchesOnce()});
    return store ? store->TakeRows() : nullptr;
  }

  // Stores the updated rows, so that they share data files with the other new ones.
  void MarkAndKeep(ClauseChoice& rows, const bound::ExprPtr& source_row) {
    if (plan::SourcePtr updated = Mark(rows, rows.Values(), source_row)) {
      new_rows_.push_back(edit_.analysis().Analyze({plan::Scan{std::move(updated)}}));
    }
  }

  // The one WHEN MATCHED clause that updates, less its condition, if it takes all of its values
  // from the source, as UPDATE SET * does.
  std::optional<analyzer::BoundClause> UpdateFromSource() const {
    analyzer::BoundClauses updates = merge_.matched;
    std::erase_if(updates, [](const auto& clause) { return clause.values.empty(); });
    const auto is_of_source = [&](const bound::ExprPtr& value) {
      return IsOfSource(*value, source_.columns);
    };
    if (updates.size() != 1 || !std::ranges::all_of(updates[0].values, is_of_source)) {
      return std::nullopt;
    }
    return analyzer::BoundClause{.values = std::move(updates[0].values)};
  }

  // Leaves the values out of the join, which then has far less to hold or spill. It lists each
  // update's source row, and the list is sorted so that one pass over the source finds them all.
  void MarkAndLookUp(ClauseChoice& pairs, const analyzer::BoundClause& update) {
    bound::Exprs listed{source_row_};
    if (bound::ExprPtr row_id = edit_.RowId()) {
      listed.push_back(std::move(row_id));
    }
    bound::Scan scan{Mark(pairs, listed, source_row_)};
    for (const bound::ExprPtr& column : listed) {
      scan.columns.push_back(column->as<bound::ColumnRef>()->id);
    }
    const bound::RelationPtr sorted =
        bound::Make({bound::Sort{bound::Make({scan}), {{source_row_, bound::SortOrder{}}}}});
    scan.source = exec::WithRowsLookedUp(Store({{sorted, scan.columns}, scan.source->schema()}),
                                         source_.source);
    scan.columns.append_range(source_.columns);
    ClauseChoice rows = Choice(bound::Make({std::move(scan)}), {update});
    new_rows_.push_back(rows.Select(rows.Values()));
  }

  // Returns how many there are.
  int64_t KeepInserted() {
    ClauseChoice rows =
        Choice(ScanSource(std::move(edit_.marks().matched_source)), merge_.not_matched);
    rows.DropOthers();
    exec::CountingSink count;
    session_.Run(edit_.analysis().ToResultSet(rows.Select({source_row_})), count);
    new_rows_.push_back(rows.Select(rows.Values()));
    return count.rows();
  }

  Session& session_;
  RowEdit edit_;
  analyzer::BoundMerge merge_;
  bound::Scan source_;
  bound::ExprPtr source_row_;
  std::vector<bound::Query> new_rows_;
};

}  // namespace

Result ExecuteCommand(Session& session, const plan::Merge& statement) {
  return MergeRun(session, statement).Run();
}

std::string ExplainRowChange(Session& session, const plan::Merge& statement) {
  return MergeRun(session, statement).Explain();
}

}  // namespace calve::session
