#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/properties.h"
#include "exec/engine.h"
#include "plan/statement.h"

namespace calve::session {

class Cache;
class Catalogs;
class JobRun;
class RayCluster;
class TemporaryViews;

struct SessionOptions {
  std::string warehouse;
  Properties configuration;
  std::optional<int> threads;
  std::optional<uint64_t> memory_limit;
  // The command that starts a worker for Python functions. Without one, they are refused.
  std::vector<std::string> python_worker;
  // If it is set, writes run there as tasks. Sessions may share it.
  std::shared_ptr<RayCluster> cluster;
};

// What a commit added.
struct WriteSummary {
  std::string table;
  int64_t rows = 0;
  int64_t files = 0;
  int64_t bytes = 0;
  // None if there was nothing to commit.
  std::optional<int64_t> snapshot_id;
  // For a change to rows that the table already had.
  int64_t rows_updated = 0;
  int64_t rows_deleted = 0;
};

// Rows that are ready to be read, with Session::Run or Session::ReadText.
struct ResultSet {
  plan::bound::Query query;
  plan::Settings settings;
  // Where the ids of columns computed from these begin.
  plan::bound::ColumnId next_column{};

  const plan::Schema& schema() const { return query.schema; }
};

struct Result {
  std::optional<ResultSet> rows;
  std::optional<WriteSummary> written;
};

using TextRow = std::vector<std::optional<std::string>>;

// One user's configuration, catalogs and temporary views. Use it from one thread at a time.
class Session {
 public:
  explicit Session(SessionOptions options);
  ~Session();

  // A command takes effect here, in one commit. A query is analyzed here, and bound to its tables'
  // current snapshots.
  Result Execute(const plan::Statement& statement);
  ResultSet Analyze(const plan::Relation& relation);

  void Run(const ResultSet& rows, exec::Sink& sink);
  // Each value as CAST(value AS STRING) gives it, except that a binary column keeps its bytes.
  void ReadText(const ResultSet& rows, const std::function<void(TextRow)>& consume);

  // A result made of values, for commands that list things.
  Result Listing(plan::Schema schema, std::vector<plan::Row> rows);

  const exec::ProgressHandler& progress_handler() const { return progress_; }
  void set_progress_handler(exec::ProgressHandler handler) { progress_ = std::move(handler); }

  // The settings that a statement starting now would have.
  plan::Settings CurrentSettings();

  Properties& configuration() { return configuration_; }
  const Properties& initial_configuration() const { return initial_configuration_; }
  const std::shared_ptr<storage::Storage>& storage() const { return storage_; }
  exec::Engine& engine() { return engine_; }
  Catalogs& catalogs() { return *catalogs_; }
  TemporaryViews& views() { return *views_; }
  Cache& cache() { return *cache_; }
  // Null if Python functions are refused. Each statement takes a copy.
  plan::PythonSettings* python() { return python_.get(); }
  // Null without `--ray`.
  RayCluster* cluster() const { return cluster_.get(); }
  // The run of a job or of a bookmarked load that this session serves. Null if there is none.
  std::shared_ptr<JobRun>& job_run() { return job_run_; }
  // If it is set, it is told how many rows a commit is about to add. It may throw to stop that.
  std::function<void(int64_t)>& before_commit() { return before_commit_; }

 private:
  Properties initial_configuration_;
  Properties configuration_;
  std::shared_ptr<storage::Storage> storage_;
  exec::Engine engine_;
  std::unique_ptr<Catalogs> catalogs_;
  std::unique_ptr<TemporaryViews> views_;
  std::unique_ptr<Cache> cache_;
  std::unique_ptr<plan::PythonSettings> python_;
  std::shared_ptr<RayCluster> cluster_;
  std::shared_ptr<JobRun> job_run_;
  exec::ProgressHandler progress_;
  std::function<void(int64_t)> before_commit_;
};

}  // namespace calve::session
