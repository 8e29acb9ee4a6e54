#include "session/rows/source_keys.h"

#include <algorithm>
#include <utility>

#include "analyzer/functions/coercion.h"
#include "analyzer/relation_builder.h"
#include "exec/rows.h"

namespace calve::session {
namespace {

namespace bound = plan::bound;
using iceberg::Filter;
using iceberg::FilterOp;
using plan::TypeKind;

// Past this many distinct values, only the lowest and the highest are used.
constexpr int64_t kMostListedValues = 200'000;

struct Key {
  Term term;
  // Over the source's columns, and of the term's type.
  bound::ExprPtr value;
  bool matches_null = false;
};

void CollectConjuncts(const bound::ExprPtr& condition, bound::Exprs& conjuncts) {
  const auto* connective = condition->as<bound::Connective>();
  if (connective == nullptr || !connective->is_and) {
    conjuncts.push_back(condition);
    return;
  }
  for (const bound::ExprPtr& term : condition->children) {
    CollectConjuncts(term, conjuncts);
  }
}

class KeyFinder {
 public:
  KeyFinder(Session& session, Analysis& analysis, const bound::Output& source,
            const ConditionFilter& table)
      : session_(session), analysis_(analysis), source_(source), table_(table) {}

  Filter Find(const bound::ExprPtr& condition) {
    bound::Exprs conjuncts;
    CollectConjuncts(condition, conjuncts);
    analyzer::RelationBuilder rows(source_.relation, analysis_.environment());
    std::vector<Key> keys;
    for (const bound::ExprPtr& conjunct : conjuncts) {
      if (IsOfSource(*conjunct, source_.columns)) {
        rows.Filter(conjunct);
      } else if (std::optional<Key> key = KeyOf(*conjunct)) {
        keys.push_back(*std::move(key));
      }
    }
    Filter filter = Filter::True();
    for (const Key& key : keys) {
      Filter values = ValuesOf(key, rows.Build());
      if (key.matches_null && HasNull(key, rows.Build())) {
        values =
            Filter::Or(std::move(values), Filter::Predicate(FilterOp::kIsNull, key.term.field->id));
      }
      filter = Filter::And(std::move(filter), std::move(values));
    }
    return filter;
  }

 private:
  std::optional<Key> KeyOf(const bound::Expr& conjunct) {
    const auto* call = conjunct.as<bound::Call>();
    if (call == nullptr || (call->name != "=" && call->name != "<=>")) {
      return std::nullopt;
    }
    const size_t side = IsOfSource(*conjunct.children[0], source_.columns) ? 0 : 1;
    const bound::ExprPtr& value = conjunct.children[side];
    const std::optional<Term> term = table_.TermOf(*conjunct.children[1 - side]);
    if (!term || value->foldable || !IsOfSource(*value, source_.columns)) {
      return std::nullopt;
    }
    // A value that this rounds or nulls has no match, so it can only add to the files read.
    return Key{*term, Cast(value, term->type, analyzer::CastKind::kTry, analysis_.environment()),
               call->name == "<=>"};
  }

  void Read(bound::Group group, const std::function<void(plan::Row)>& consume) {
    bound::Query query;
    for (const auto& [id, expr] : group.keys.empty() ? group.aggregates : group.keys) {
      query.output.columns.push_back(id);
      query.schema.push_back({"", expr->type});
    }
    query.output.relation = bound::Make({std::move(group)});
    session_.Run(analysis_.ToResultSet(std::move(query)), *exec::MakeRowSink(consume));
  }

  bound::Assignment Aggregate(std::string name, bound::Exprs arguments, plan::DataType type) {
    return {analysis_.environment().NewColumn(),
            bound::Make({.node = bound::Aggregate{std::move(name)},
                         .children = std::move(arguments),
                         .type = std::move(type)})};
  }

  plan::Row Summarize(const bound::RelationPtr& rows, std::vector<bound::Assignment> aggregates) {
    plan::Row summary;
    Read({.input = rows, .aggregates = std::move(aggregates)},
         [&](plan::Row row) { summary = std::move(row); });
    return summary;
  }

  bool HasNull(const Key& key, const bound::RelationPtr& rows) {
    const plan::Row counts = Summarize(rows, {Aggregate("count_star", {}, TypeKind::kLong),
                                              Aggregate("count", {key.value}, TypeKind::kLong)});
    return counts[0] != counts[1];
  }

  Filter ValuesOf(const Key& key, const bound::RelationPtr& rows) {
    const plan::Row summary =
        Summarize(rows, {Aggregate("approx_count_distinct", {key.value}, TypeKind::kLong),
                         Aggregate("min", {key.value}, key.term.type),
                         Aggregate("max", {key.value}, key.term.type)});
    if (summary[1].is_null()) {
      return Filter::False();
    }
    if (summary[0].integer() <= kMostListedValues) {
      return ListOf(key, rows);
    }
    return Filter::And(Bound(FilterOp::kGreaterOrEqual, key.term, summary[1]),
                       Bound(FilterOp::kLessOrEqual, key.term, summary[2]));
  }

  static Filter Bound(FilterOp op, const Term& term, const plan::Value& value) {
    const std::optional<iceberg::Literal> literal = ToLiteralOf(term, value);
    return literal ? Filter::Predicate(op, term.field->id, {*literal}) : Filter::True();
  }

  Filter ListOf(const Key& key, const bound::RelationPtr& rows) {
    std::vector<iceberg::Literal> values;
    Read({.input = rows, .keys = {{analysis_.environment().NewColumn(), key.value}}},
         [&](const plan::Row& row) {
           if (auto literal = ToLiteralOf(key.term, row[0]); literal && !literal->is_null()) {
             values.push_back(*std::move(literal));
           }
         });
    return Filter::Predicate(FilterOp::kIn, key.term.field->id, std::move(values));
  }

  Session& session_;
  Analysis& analysis_;
  const bound::Output& source_;
  const ConditionFilter& table_;
};

}  // namespace

bool IsOfSource(const bound::Expr& expr, std::span<const bound::ColumnId> source) {
  return !AnyPart(expr, [&](const bound::Expr& part) {
    const auto* column = part.as<bound::ColumnRef>();
    return part.as<bound::Subquery>() != nullptr ||
           (column != nullptr && !std::ranges::contains(source, column->id));
  });
}

Filter FilterBySourceKeys(Session& session, Analysis& analysis, const bound::ExprPtr& condition,
                          const bound::Output& source, const ConditionFilter& table) {
  return KeyFinder(session, analysis, source, table).Find(condition);
}

}  // namespace calve::session
