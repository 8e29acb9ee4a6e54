#include "session/tasks/fragments.h"

#include <algorithm>
#include <ranges>

#include "analyzer/scope.h"
#include "common/log.h"
#include "common/variant.h"
#include "exec/stored_rows.h"
#include "plan/bound_walk.h"

namespace calve::session {
namespace {

namespace bound = plan::bound;

using Obstacle = std::optional<std::string>;

constexpr const char* kPythonObstacle = "a Python function runs in the driver's own workers";

Obstacle ObstacleInNode(const bound::Expr& expr) {
  return Match(
      expr.node, [](const bound::Window&) -> Obstacle { return "a window needs a shuffle"; },
      [](const bound::Subquery&) -> Obstacle { return "a subquery needs a shuffle"; },
      [](const bound::Call& call) -> Obstacle {
        if (call.python) {
          return kPythonObstacle;
        }
        if (call.name.starts_with("seeded ")) {
          return "a sample, or a random function with a seed, needs all rows in order";
        }
        return call.name == "monotonically_increasing_id"
                   ? Obstacle("monotonically_increasing_id needs all rows in order")
                   : std::nullopt;
      },
      [](const auto&) { return Obstacle(); });
}

Obstacle ObstacleInRelation(const bound::Relation& relation) {
  Obstacle obstacle = Match(
      relation.node, [](const bound::Group&) -> Obstacle { return "grouping needs a shuffle"; },
      [](const bound::Sort&) -> Obstacle { return "a sort needs a shuffle"; },
      [](const bound::Join&) -> Obstacle { return "a join needs a shuffle"; },
      [](const bound::Limit&) -> Obstacle { return "a limit needs all rows in one place"; },
      [](const bound::Values&) -> Obstacle { return "its rows are in the driver's memory"; },
      [](const bound::PythonMap&) -> Obstacle { return kPythonObstacle; },
      [](const bound::SetOperation& node) {
        return node.kind == plan::SetKind::kUnion && node.all
                   ? std::nullopt
                   : Obstacle("UNION, INTERSECT and EXCEPT need a shuffle");
      },
      [](const auto&) { return Obstacle(); });
  for (const bound::ExprPtr& expr : PartsOf(relation).exprs) {
    AnyPart(*expr, [&](const bound::Expr& part) {
      obstacle = obstacle ? obstacle : ObstacleInNode(part);
      return obstacle.has_value();
    });
  }
  return obstacle;
}

// Walks down from the output, with the steps so far from last to first.
class FragmentFinder {
 public:
  FragmentFinder(Session& session, const ResultSet& rows) : session_(session), rows_(rows) {}

  OnTasks<std::vector<Fragment>> Find() && {
    const Pipeline above{.outputs = rows_.query.output.columns, .schema = rows_.schema()};
    if (Obstacle obstacle = Walk(rows_.query.output.relation.get(), above)) {
      return std::unexpected(*std::move(obstacle));
    }
    return std::move(fragments_);
  }

 private:
  Obstacle Walk(const bound::Relation* relation, Pipeline pipeline) {
    while (true) {
      if (Obstacle obstacle = ObstacleInRelation(*relation)) {
        return obstacle;
      }
      if (const auto* compute = relation->as<bound::Compute>()) {
        pipeline.steps.emplace_back(ComputeStep{compute->columns});
        relation = compute->input.get();
      } else if (const auto* filter = relation->as<bound::Filter>()) {
        pipeline.steps.emplace_back(FilterStep{filter->condition});
        relation = filter->input.get();
      } else if (const auto* unnest = relation->as<bound::Unnest>()) {
        pipeline.steps.emplace_back(UnnestStep{unnest->array, unnest->outer, unnest->element});
        relation = unnest->input.get();
      } else if (const auto* all = relation->as<bound::SetOperation>()) {
        return WalkUnion(*all, pipeline);
      } else {
        return AddSource(*relation, std::move(pipeline));
      }
    }
  }

  Obstacle WalkUnion(const bound::SetOperation& all, const Pipeline& above) {
    for (const bound::Output& input : all.inputs) {
      ComputeStep renaming;
      for (const auto& [id, own] : std::views::zip(all.columns, input.columns)) {
        const plan::DataType type = TypeOfColumn(*input.relation, own).value_or(plan::DataType());
        renaming.columns.push_back({id, analyzer::MakeColumnRef(own, type, true, "")});
      }
      Pipeline pipeline = above;
      pipeline.steps.emplace_back(std::move(renaming));
      if (Obstacle obstacle = Walk(input.relation.get(), std::move(pipeline))) {
        return obstacle;
      }
    }
    return std::nullopt;
  }

  // Nothing if it comes from a relation that no fragment can hold.
  static std::optional<plan::DataType> TypeOfColumn(const bound::Relation& relation,
                                                    bound::ColumnId id) {
    using Found = std::optional<plan::DataType>;
    const auto place_in = [&](const std::vector<bound::ColumnId>& columns) {
      return std::ranges::find(columns, id) - columns.begin();
    };
    return Match(
        relation.node, [](const bound::Range&) { return Found(plan::TypeKind::kLong); },
        [&](const bound::Scan& scan) {
          return Found(scan.source->schema().at(place_in(scan.columns)).type);
        },
        [&](const bound::Filter& filter) { return TypeOfColumn(*filter.input, id); },
        [&](const bound::Compute& compute) {
          const auto found = std::ranges::find(compute.columns, id, &bound::Assignment::id);
          return found != compute.columns.end() ? found->expr->type
                                                : TypeOfColumn(*compute.input, id);
        },
        [&](const bound::Unnest& unnest) {
          return id == unnest.element ? unnest.array->type.element()
                                      : TypeOfColumn(*unnest.input, id);
        },
        [&](const bound::SetOperation& all) {
          const bound::Output& first = all.inputs.front();
          return TypeOfColumn(*first.relation, first.columns.at(place_in(all.columns)));
        },
        [](const auto&) { return Found(); });
  }

  Obstacle AddSource(const bound::Relation& relation, Pipeline pipeline) {
    std::ranges::reverse(pipeline.steps);
    OnTasks<DivisiblePtr> source = std::unexpected("it reads a common table more than once");
    if (const auto* range = relation.as<bound::Range>()) {
      source = DivideRange(*range);
    } else if (const auto* scan = relation.as<bound::Scan>()) {
      pipeline.inputs = scan->columns;
      source = DivideScan(*scan, pipeline);
    }
    if (!source) {
      return source.error();
    }
    fragments_.push_back({*source, std::make_shared<const Pipeline>(std::move(pipeline))});
    return std::nullopt;
  }

  OnTasks<DivisiblePtr> DivideScan(const bound::Scan& scan, const Pipeline& pipeline) {
    bound::Exprs conditions;
    for (const auto& step : pipeline.steps) {
      if (const auto* filter = std::get_if<FilterStep>(&step)) {
        conditions.push_back(filter->condition);
      }
    }
    OnTasks<DivisiblePtr> found = DivideDatabase(scan.source);
    if (found == nullptr) {
      found = DivideFiles(session_, scan.source);
    }
    if (found == nullptr) {
      found = DivideTable(session_, rows_.settings, scan, conditions);
    }
    if (found == nullptr) {
      return std::unexpected(exec::IsStored(*scan.source)
                                 ? "its rows are cached on the driver"
                                 : Format("only the driver can read {}", scan.source->Describe()));
    }
    return found;
  }

  Session& session_;
  const ResultSet& rows_;
  std::vector<Fragment> fragments_;
};

}  // namespace

OnTasks<std::vector<Fragment>> FindFragments(Session& session, const ResultSet& rows) {
  return FragmentFinder(session, rows).Find();
}

void WarnOfDriver(Session& session, const ResultSet& rows, const std::string& reason) {
  const auto is_source = [](const bound::Relation& relation) {
    return relation.as<bound::Scan>() != nullptr || relation.as<bound::Range>() != nullptr;
  };
  if (session.cluster() != nullptr && AnyRelation(*rows.query.output.relation, is_source)) {
    Warn(Format("This runs on the driver and not on Ray, because {}.", reason));
  }
}

}  // namespace calve::session
