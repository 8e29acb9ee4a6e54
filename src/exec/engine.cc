#include "exec/engine.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include <duckdb.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/prepared_statement_data.hpp>
#include <duckdb/parallel/task_scheduler.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/expression_binder/constant_binder.hpp>
#include <duckdb/storage/buffer_manager.hpp>
#include <unistd.h>

#include "common/container_memory.h"
#include "common/temporary_folder.h"
#include "common/uuid.h"
#include "exec/duck_error.h"
#include "exec/execution_error.h"
#include "exec/functions/call_lowering.h"
#include "exec/lower/filter_order.h"
#include "exec/lower/lowering.h"
#include "exec/lower/source_function.h"
#include "exec/scan/file_system.h"
#include "exec/scan/runtime_filters.h"
#include "exec/sink_operator.h"
#include "exec/types.h"
#include "storage/buffer_limit.h"

namespace calve::exec {
namespace {

// The rest is for what the engine does not count: code, metadata, and a job's Python.
uint64_t DefaultMemoryLimit() {
  const uint64_t machine = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  const uint64_t total = std::min(machine, ContainerMemoryLimit().value_or(machine));
  constexpr uint64_t kLeastRest = 192 << 20;
  return total - std::clamp(kLeastRest, total / 4, total / 4 * 3);
}

void Configure(duckdb::DBConfig& config, const EngineOptions& options, uint64_t memory_limit) {
  config.options.maximum_memory = memory_limit;
  // The allocator cannot make a large buffer of the blocks that were freed for it. Before one of
  // this size it returns them to the system, or the process would hold both.
  idx_t& large_buffer = config.options.allocator_bulk_deallocation_flush_threshold;
  large_buffer = std::min<idx_t>(large_buffer, memory_limit / 64);
  if (options.threads) {
    config.options.maximum_threads = *options.threads;
  }
  // DuckDB makes this folder when it first spills, and removes it when it closes.
  config.options.temporary_directory =
      TemporaryFolder() / ("calve-spill-" + FormatUuid(RandomUuid()));
  // These two copy parts of a plan by serializing them, which Calve's sources do not allow.
  config.options.disabled_optimizers = {duckdb::OptimizerType::COMMON_SUBPLAN,
                                        duckdb::OptimizerType::WINDOW_SELF_JOIN};
  config.SetOptionByName("autoinstall_known_extensions", false);
  config.SetOptionByName("autoload_known_extensions", false);
  config.SetOptionByName("disable_database_invalidation", true);
  // The parser and the analyzer have limits of their own, with errors that name them.
  config.SetOptionByName("max_expression_depth", duckdb::Value::UBIGINT(1'000'000));
}

// DuckDB computes a part that occurs twice once, for every row, even if it is within a coalesce.
void ShareSubexpressions(duckdb::ClientContext& client, bool allowed) {
  auto& disabled = duckdb::DBConfig::GetConfig(client).options.disabled_optimizers;
  disabled.erase(duckdb::OptimizerType::COMMON_SUBEXPRESSIONS);
  if (!allowed) {
    disabled.insert(duckdb::OptimizerType::COMMON_SUBEXPRESSIONS);
  }
}

void CheckType(const duckdb::LogicalType& actual, const plan::DataType& expected) {
  if (actual != ToDuckType(expected)) {
    throw InternalError(
        Format("A value of type {} was lowered as {}", expected.ToString(), actual.ToString()));
  }
}

// How long a thread that has found no task for `idle` waits before it looks again. A task can wait
// minutes for a client, so the pause grows, but stays a small share of the time gone.
std::chrono::microseconds PauseAfter(std::chrono::microseconds idle) {
  using std::chrono::microseconds;
  constexpr microseconds kShortest(10);
  constexpr microseconds kUsual(500);
  constexpr microseconds kLongest(100'000);
  return idle < kUsual ? std::max(idle, kShortest) : std::clamp(idle / 64, kUsual, kLongest);
}

void Report(duckdb::ClientContext& client, const ProgressHandler& progress) {
  try {
    if (progress && client.GetQueryProgress().GetPercentage() >= 0) {
      progress(client.GetQueryProgress().GetPercentage() / 100);
    }
  } catch (...) {
    // The query must end before its plan does.
    client.CancelTransaction();
    throw;
  }
}

// Runs `action`, and turns an exception of DuckDB's into an Error.
template <typename Action>
auto Translated(const Action& action) {
  try {
    return action();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& exception) {
    throw FromDuckError(duckdb::ErrorData(exception));
  }
}

}  // namespace

class Engine::State {
 public:
  explicit State(EngineOptions options)
      : options_(std::move(options)),
        memory_limit_(options_.memory_limit ? *options_.memory_limit : DefaultMemoryLimit()) {
    storage::FitBuffersTo(memory_limit_);
  }

  void Run(const plan::bound::Query& query, const plan::Settings& settings, Sink& sink,
           const ProgressHandler& progress) {
    LeaveRoomForTransfers();
    const Context context = MakeContext(settings);
    Lowering lowering(context);
    auto statement = lowering.LowerQuery(query.output);
    ShareSubexpressions(context.client, lowering.may_share_subexpressions());
    const bool ordered = IsOrdered(*query.output.relation);

    std::optional<RunningPlan> running(std::in_place);
    duckdb::ClientConfig& config = duckdb::ClientConfig::GetConfig(context.client);
    config.enable_progress_bar = progress != nullptr;
    config.get_result_collector = [&](duckdb::ClientContext& client,
                                      duckdb::PreparedStatementData& data) -> auto& {
      for (size_t i = 0; i < query.schema.size(); ++i) {
        CheckType(data.types[i], query.schema[i].type);
      }
      return MakeSinkOperator(client, data, sink, ordered, *running);
    };

    context.client.ClearInterrupt();
    CheckInterrupt();
    sink.Start(context, query.schema, ordered);
    Drive(*context.client.PendingQuery(std::move(statement), /*query_parameters=*/false), progress);
    running.reset();
    lowering.python().Finish();
    CheckInterrupt();
    sink.Finish();
    CheckInterrupt();
  }

  plan::Value Evaluate(const plan::bound::Expr& expr, const plan::Settings& settings) {
    const Context context = MakeContext(settings);
    Lowering lowering(context);
    ParsedExpr parsed = lowering.LowerConstant(expr);
    duckdb::Value value;
    context.client.RunFunctionInTransaction([&] {
      const auto binder = duckdb::Binder::CreateBinder(context.client);
      const auto bound = duckdb::ConstantBinder(*binder, context.client, "constant").Bind(parsed);
      CheckType(bound->return_type, expr.type);
      value = duckdb::ExpressionExecutor::EvaluateScalar(context.client, *bound, true);
    });
    return FromDuckValue(value, expr.type);
  }

  Context MakeContext(const plan::Settings& settings) {
    if (!connection_) {
      Open();
    }
    duckdb::ClientContext& client = *connection_->context;
    return {.client = client,
            .settings = settings,
            .storage = options_.storage,
            .threads = duckdb::TaskScheduler::GetScheduler(client).NumberOfThreads(),
            .memory_limit = duckdb::BufferManager::GetBufferManager(client).GetMaxMemory()};
  }

  void SetInterrupted(bool interrupted) noexcept {
    interrupted_ = interrupted;
    if (duckdb::ClientContext* client = client_.load()) {
      client->interrupted = interrupted;
    }
  }

  void CheckInterrupt() const {
    if (interrupted_) {
      throw Canceled();
    }
  }

 private:
  void Open() {
    duckdb::DBConfig config;
    Configure(config, options_, memory_limit_);
    database_.emplace(nullptr, &config);
    RegisterFileSystem(*database_->instance);
    RegisterFunctions(*database_->instance);
    RegisterSourceFunction(*database_->instance);
    RegisterPythonFunctions(*database_->instance);
    RegisterFilterOrder(*database_->instance);
    RegisterRuntimeFilterCheck(*database_->instance);
    connection_.emplace(*database_);
    duckdb::ClientConfig& client_config = duckdb::ClientConfig::GetConfig(*connection_->context);
    client_config.print_progress_bar = false;
    client_config.wait_time = 0;
    client_ = connection_->context.get();
  }

  // A query's buckets are open before it runs, since its tables and files have been looked up.
  void LeaveRoomForTransfers() {
    if (!connection_) {
      Open();
    }
    const uint64_t limit = memory_limit_ - std::min(storage::BufferBytesInUse(), memory_limit_ / 4);
    duckdb::BufferManager& manager = duckdb::BufferManager::GetBufferManager(*connection_->context);
    if (manager.GetMaxMemory() != limit) {
      manager.SetMemoryLimit(limit);
    }
  }

  // Works on the query beside DuckDB's own threads, until none of them is in it.
  void Drive(duckdb::PendingQueryResult& pending, const ProgressHandler& progress) {
    using Status = duckdb::PendingExecutionResult;
    duckdb::ClientContext& client = *connection_->context;
    std::chrono::microseconds idle(0);
    while (!pending.HasError()) {
      // Starting a query clears DuckDB's own flag.
      if (interrupted_) {
        client.Interrupt();
      }
      const Status status = pending.ExecuteTask();
      if (duckdb::PendingQueryResult::IsResultReady(status)) {
        break;
      }
      // DuckDB's own WaitForTask returns at once while other threads hold the tasks, and spinning
      // would take a core from them, or from a database server.
      if (status == Status::RESULT_NOT_READY) {
        idle = {};
      } else {
        const std::chrono::microseconds pause = PauseAfter(idle);
        std::this_thread::sleep_for(pause);
        idle += pause;
      }
      Report(client, progress);
    }
    if (pending.HasError()) {
      throw FromDuckError(pending.GetErrorObject());
    }
    if (const auto result = pending.Execute(); result->HasError()) {
      throw FromDuckError(result->GetErrorObject());
    }
  }

  EngineOptions options_;
  uint64_t memory_limit_;
  std::optional<duckdb::DuckDB> database_;
  std::optional<duckdb::Connection> connection_;
  std::atomic<duckdb::ClientContext*> client_ = nullptr;
  std::atomic<bool> interrupted_ = false;
};

Engine::Engine(EngineOptions options) : state_(std::make_unique<State>(std::move(options))) {}

Engine::~Engine() = default;

void Engine::Run(const plan::bound::Query& query, const plan::Settings& settings, Sink& sink,
                 const ProgressHandler& progress) {
  try {
    Translated([&] { state_->Run(query, settings, sink, progress); });
  } catch (const Error& error) {
    throw ExecutionError(error);
  }
}

plan::Value Engine::Evaluate(const plan::bound::Expr& expr, const plan::Settings& settings) {
  return Translated([&] { return state_->Evaluate(expr, settings); });
}

Context Engine::MakeContext(const plan::Settings& settings) {
  return Translated([&] { return state_->MakeContext(settings); });
}

void Engine::Interrupt() noexcept { state_->SetInterrupted(true); }

void Engine::ClearInterrupt() noexcept { state_->SetInterrupted(false); }

void Engine::CheckInterrupt() const { state_->CheckInterrupt(); }

}  // namespace calve::exec
