#include "exec/explain.h"

#include <chrono>

#include "common/error.h"
#include "session/commands.h"
#include "session/rows/explain.h"
#include "session/tasks/table_tasks.h"
#include "session/write.h"
#include "session/write_options.h"
#include "session/write_target.h"

namespace calve::session {
namespace {

// The rows that the statement reads.
ResultSet AnalyzeRows(Session& session, const plan::Explain& explain, std::string& heading) {
  const plan::Statement& statement = *explain.statement;
  if (const auto* query = std::get_if<plan::Query>(&statement.node)) {
    return session.Analyze(*query->relation);
  }
  if (explain.analyze) {
    throw Unsupported("EXPLAIN ANALYZE of anything but a query");
  }
  if (const auto* insert = std::get_if<plan::Insert>(&statement.node)) {
    heading =
        Format("{} {}\n", insert->mode == plan::WriteMode::kAppend ? "Append to" : "Overwrite",
               plan::Quote(insert->table));
    return AnalyzeInsert(session, *insert);
  }
  const auto* create = std::get_if<plan::CreateTable>(&statement.node);
  if (create == nullptr || !create->query) {
    throw Unsupported("EXPLAIN of a statement that reads no rows");
  }
  heading = Format("Create {}\n", plan::Quote(create->table));
  return session.Analyze(*create->query);
}

std::optional<std::string> ExplainIfRowChange(Session& session, const plan::Statement& statement) {
  return std::visit(
      [&](const auto& node) -> std::optional<std::string> {
        if constexpr (requires { ExplainRowChange(session, node); }) {
          return ExplainRowChange(session, node);
        }
        return std::nullopt;
      },
      statement.node);
}

// A query's rows go to its client, but the same rows can be exported.
std::string PlacementOf(Session& session, const plan::Statement& statement, const ResultSet& rows) {
  if (session.cluster() == nullptr) {
    return "";
  }
  if (std::holds_alternative<plan::Query>(statement.node)) {
    return "Ray: a query runs on the driver, because its rows go there\n" +
           DescribePlacement(session, rows, "an export of it");
  }
  std::optional<iceberg::Table> target;
  if (const auto* insert = std::get_if<plan::Insert>(&statement.node)) {
    target = WithWriteOptions(ResolveWriteTarget(session, insert->table, insert->options).table,
                              insert->options);
  }
  return DescribePlacement(session, rows, "the write", target ? &*target : nullptr);
}

Result PlanText(Session& session, std::string text) {
  return session.Listing({{"plan", plan::TypeKind::kString}}, {{{std::move(text)}}});
}

}  // namespace

Result ExecuteCommand(Session& session, const plan::Explain& statement) {
  if (auto change =
          statement.analyze ? std::nullopt : ExplainIfRowChange(session, *statement.statement)) {
    return PlanText(session, *std::move(change));
  }
  std::string text;
  const ResultSet rows = AnalyzeRows(session, statement, text);
  if (statement.analyze) {
    const auto start = std::chrono::steady_clock::now();
    exec::CountingSink sink;
    session.Run(rows, sink);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    text = Format("{} rows in {:.3f} s\n", sink.rows(), elapsed.count());
  }
  text += exec::Explain(rows.query, statement.analyze);
  text += PlacementOf(session, *statement.statement, rows);
  return PlanText(session, std::move(text));
}

}  // namespace calve::session
