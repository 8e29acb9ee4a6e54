#include "session/session.h"

#include <chrono>

#include "analyzer/write_alignment.h"
#include "common/strings.h"
#include "common/variant.h"
#include "exec/rows.h"
#include "plan/python_function.h"
#include "session/analysis.h"
#include "session/cache.h"
#include "session/commands.h"
#include "session/configuration.h"
#include "session/data_catalog/plain_statements.h"
#include "session/ddl/ddl.h"
#include "session/runs/tracking.h"
#include "session/tables/catalogs.h"
#include "session/temporary_views.h"
#include "storage/routing.h"

namespace calve::session {
namespace {

// Null if the statement changes no table.
const plan::Name* ChangedTable(const plan::Statement& statement) {
  return Match(
      statement.node, [](const plan::Insert& node) { return &node.table; },
      [](const plan::CreateTable& node) { return &node.table; },
      [](const plan::DropTable& node) { return &node.table; },
      [](const plan::RenameTable& node) { return &node.table; },
      [](const plan::TruncateTable& node) { return &node.table; },
      [](const plan::AlterTable& node) { return &node.table; },
      [](const plan::RefreshTable& node) { return &node.table; },
      [](const plan::RepairTable& node) { return &node.table; },
      [](const plan::CreateView& node) { return &node.name; },
      [](const plan::DropView& node) { return &node.name; },
      [](const plan::Delete& node) { return &node.target.table; },
      [](const plan::Update& node) { return &node.target.table; },
      [](const plan::Merge& node) { return &node.target.table; },
      [](const auto&) -> const plan::Name* { return nullptr; });
}

// Whether what it changes is dropped, renamed or made anew. A temporary view of that name would be
// changed in its place.
bool Redefines(const plan::Statement& statement, const TemporaryViews& views) {
  const auto replaces = [](plan::CreateMode mode) {
    return mode == plan::CreateMode::kReplace || mode == plan::CreateMode::kCreateOrReplace;
  };
  return Match(
      statement.node, [&](const plan::CreateTable& node) { return replaces(node.mode); },
      [&](const plan::CreateView& node) { return replaces(node.mode); },
      [&](const plan::DropTable& node) { return views.Find(node.table) == nullptr; },
      [&](const plan::RenameTable& node) { return views.Find(node.table) == nullptr; },
      [&](const plan::DropView& node) { return views.Find(node.name) == nullptr; },
      [](const auto&) { return false; });
}

std::shared_ptr<const plan::PythonSettings> CopyPythonSettings(const plan::PythonSettings* python,
                                                               const Properties& configuration) {
  if (python == nullptr) {
    return nullptr;
  }
  auto copy = std::make_shared<plan::PythonSettings>(*python);
  for (const auto& [key, value] : configuration) {
    if (key.starts_with("spark.sql.execution.") || key.starts_with("spark.sql.legacy.execution.") ||
        key.starts_with("spark.executorEnv.")) {
      copy->configuration.emplace(key, value);
    }
  }
  return copy;
}

}  // namespace

Session::Session(SessionOptions options)
    : initial_configuration_(std::move(options.configuration)),
      configuration_(initial_configuration_),
      storage_(storage::MakeSessionStorage(configuration_)),
      engine_({options.threads, options.memory_limit, storage_}),
      catalogs_(std::make_unique<Catalogs>(configuration_, std::move(options.warehouse), storage_)),
      views_(std::make_unique<TemporaryViews>()),
      cache_(std::make_unique<Cache>(*this)),
      cluster_(std::move(options.cluster)) {
  for (const auto& [key, value] : configuration_) {
    CheckSetting(key, value);
  }
  if (!options.python_worker.empty()) {
    python_ = std::make_unique<plan::PythonSettings>(std::move(options.python_worker));
  }
}

Session::~Session() = default;

plan::Settings Session::CurrentSettings() {
  const std::optional<std::string> zone = FindProperty(configuration_, kTimeZoneKey);
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return {
      .ansi = BoolProperty(configuration_, kAnsiKey, true),
      .time_zone = TimeZone::Named(zone ? *zone : TimeZone::SystemName()),
      .now_micros = std::chrono::duration_cast<std::chrono::microseconds>(now).count(),
      .current_catalog = catalogs_->current_catalog(),
      .current_namespace = catalogs_->current_namespace(),
      .most_recursion_levels = IntProperty(configuration_, "spark.sql.cteRecursionLevelLimit", 100),
      .most_recursion_rows =
          IntProperty(configuration_, "spark.sql.cteRecursionRowLimit", 1'000'000),
      .last_map_key_wins =
          EqualsIgnoreCase(FindProperty(configuration_, kMapKeyPolicyKey).value_or(""), "last_win"),
      .python = CopyPythonSettings(python_.get(), configuration_)};
}

Result Session::Execute(const plan::Statement& statement) {
  engine_.CheckInterrupt();
  return Match(
      statement.node,
      [&](const plan::Query& query) { return Result{.rows = Analyze(*query.relation)}; },
      [&](const plan::Use& use) {
        catalogs_->Use(use);
        return Result{};
      },
      [&](const auto& command) {
        return TrackStatement(*this, statement, [&] {
          const Cache::Change change(*cache_, ChangedTable(statement),
                                     Redefines(statement, *views_));
          return ExecuteOnPlainTable(*this, statement) ? Result{} : ExecuteCommand(*this, command);
        });
      });
}

ResultSet Session::Analyze(const plan::Relation& relation) {
  Analysis analysis(*this);
  return analysis.ToResultSet(analysis.Analyze(relation));
}

void Session::Run(const ResultSet& rows, exec::Sink& sink) {
  engine_.Run(rows.query, rows.settings, sink, progress_);
  TrackQuery(*this, rows.settings);
}

void Session::ReadText(const ResultSet& rows, const std::function<void(TextRow)>& consume) {
  const auto evaluate = [&](const plan::bound::Expr& expr) {
    return engine_.Evaluate(expr, rows.settings);
  };
  analyzer::Environment environment(rows.settings, evaluate, rows.next_column);
  const auto sink = exec::MakeRowSink([&](plan::Row row) {
    TextRow texts;
    texts.reserve(row.size());
    for (plan::Value& value : row) {
      texts.push_back(value.is_null()
                          ? std::nullopt
                          : std::optional(std::get<std::string>(std::move(value.data))));
    }
    consume(std::move(texts));
  });
  Run({analyzer::ColumnsAsText(rows.query, environment), rows.settings}, *sink);
}

Result Session::Listing(plan::Schema schema, std::vector<plan::Row> rows) {
  const plan::Scan scan{exec::MakeRowSource("Listing", std::move(schema), std::move(rows))};
  return {.rows = Analyze({scan})};
}

}  // namespace calve::session
