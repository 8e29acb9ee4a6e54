#include "exec/lower/filter_order.h"

#include <algorithm>
#include <limits>

#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_aggregate.hpp>

#include "exec/lower/parse_tree.h"

namespace calve::exec {
namespace {

constexpr const char* kMark = "calve_filter_term";

using Term = duckdb::unique_ptr<duckdb::Expression>;

duckdb::BoundFunctionExpression* AsMark(const Term& term) {
  if (term->GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) {
    return nullptr;
  }
  auto& call = term->Cast<duckdb::BoundFunctionExpression>();
  return call.function.name == kMark ? &call : nullptr;
}

int64_t PlaceOf(const Term& term) {
  if (const auto* mark = AsMark(term)) {
    return mark->children[1]->Cast<duckdb::BoundConstantExpression>().value.GetValue<int64_t>();
  }
  return term->CanThrow() ? std::numeric_limits<int64_t>::max() : -1;
}

void RestoreOrder(duckdb::OptimizerExtensionInput& input,
                  duckdb::unique_ptr<duckdb::LogicalOperator>& node) {
  if (node->type == duckdb::LogicalOperatorType::LOGICAL_FILTER) {
    std::ranges::stable_sort(node->expressions, {}, PlaceOf);
  }
  for (auto& child : node->children) {
    RestoreOrder(input, child);
  }
}

using duckdb::BoundColumnRefExpression;
using duckdb::LogicalOperatorType;

// The aggregate below a projection that only lists its columns, or null.
const duckdb::LogicalAggregate* AggregateListedBy(const duckdb::LogicalOperator& node) {
  const auto is_column = [](const Term& term) {
    return term->GetExpressionClass() == duckdb::ExpressionClass::BOUND_COLUMN_REF;
  };
  return node.type == LogicalOperatorType::LOGICAL_PROJECTION &&
                 node.children[0]->type == LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY &&
                 std::ranges::all_of(node.expressions, is_column)
             ? &node.children[0]->Cast<duckdb::LogicalAggregate>()
             : nullptr;
}

// The filter's terms over the aggregate's own columns. None if a term that can throw uses only
// keys: DuckDB would take it below the aggregate, to rows that an earlier term excludes.
duckdb::vector<Term> TermsOverAggregate(const duckdb::LogicalOperator& filter,
                                        const duckdb::LogicalAggregate& aggregate) {
  const auto& listed = filter.children[0]->expressions;
  duckdb::vector<Term> terms;
  for (const Term& term : filter.expressions) {
    bool uses_result = false;
    duckdb::ExpressionIterator::VisitExpressionMutable<BoundColumnRefExpression>(
        terms.emplace_back(term->Copy()), [&](BoundColumnRefExpression& column, Term& /*place*/) {
          column.binding =
              listed[column.binding.column_index]->Cast<BoundColumnRefExpression>().binding;
          uses_result |= column.binding.table_index == aggregate.aggregate_index;
        });
    if (term->IsVolatile() || (term->CanThrow() && !uses_result)) {
      return {};
    }
  }
  return terms;
}

// DuckDB moves no term that can throw below a projection, and there expects it to keep every row.
// It then builds a join's table from the wrong side. So a HAVING goes onto its aggregate first.
void LowerHaving(duckdb::OptimizerExtensionInput& input,
                 duckdb::unique_ptr<duckdb::LogicalOperator>& node) {
  for (auto& child : node->children) {
    LowerHaving(input, child);
  }
  const bool may_throw = node->type == LogicalOperatorType::LOGICAL_FILTER &&
                         !node->HasProjectionMap() &&
                         std::ranges::any_of(node->expressions, AsMark);
  const auto* aggregate = may_throw ? AggregateListedBy(*node->children[0]) : nullptr;
  if (aggregate == nullptr) {
    return;
  }
  if (auto terms = TermsOverAggregate(*node, *aggregate); !terms.empty()) {
    auto projection = std::move(node->children[0]);
    node->expressions = std::move(terms);
    node->children[0] = std::move(projection->children[0]);
    projection->children[0] = std::move(node);
    node = std::move(projection);
  }
}

void PassThrough(duckdb::DataChunk& arguments, duckdb::ExpressionState& /*state*/,
                 duckdb::Vector& result) {
  result.Reference(arguments.data[0]);
}

}  // namespace

void RegisterFilterOrder(duckdb::DatabaseInstance& database) {
  duckdb::ScalarFunction mark(kMark, {duckdb::LogicalType::BOOLEAN, duckdb::LogicalType::BIGINT},
                              duckdb::LogicalType::BOOLEAN, PassThrough);
  // This also stops the filter from reordering its terms while it runs.
  mark.SetFallible();
  duckdb::ExtensionLoader(database, "calve").RegisterFunction(std::move(mark));

  duckdb::OptimizerExtension pass;
  pass.pre_optimize_function = LowerHaving;
  pass.optimize_function = RestoreOrder;
  duckdb::OptimizerExtension::Register(duckdb::DBConfig::GetConfig(database), std::move(pass));
}

ParsedExpr MarkFilterTerm(ParsedExpr term, int64_t place) {
  return tree::Function(kMark, std::move(term), tree::Constant(duckdb::Value::BIGINT(place)));
}

}  // namespace calve::exec
