#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

#include <duckdb.hpp>
#include <duckdb/common/sorting/sorted_run.hpp>
#include <duckdb/common/sorting/sorted_run_merger.hpp>
#include <duckdb/storage/temporary_memory_manager.hpp>

#include "exec/sort_layout.h"

namespace calve::exec {

// The runs of one sort, and the choice of whether they stay in memory. DuckDB can merge runs only
// if all of them spill or none does, so none is sorted until that is known.
class SortRuns {
 public:
  explicit SortRuns(duckdb::ClientContext& client);

  // An empty run, or one that another thread has left unfilled: fewer runs merge in less memory.
  SortRun Start(const duckdb::Sort& sort);
  // Counts `bytes` more in a run that a thread is filling. If that run should spill, takes it.
  void Grow(SortRun& run, size_t bytes);
  // Takes a thread's last run.
  void Add(SortRun run);

  // Once every run is added, these sort the ones that were waiting, on any number of threads.
  size_t waiting() const { return waiting_.size(); }
  void SortWaiting();

  // Once all are sorted. Merges some into longer ones, until all have room to merge at once.
  void MergeUntilFew(const SortLayout& layout);

  // After that, and before the last merge: how many threads have room to take part in it.
  size_t MergingThreads() const;
  // Null if there is no row.
  std::unique_ptr<duckdb::SortedRunMerger> Merge(const duckdb::Sort& sort);

 private:
  // Asks for more memory. The first caller that cannot have it starts the spilling, and gets true.
  bool RunsOutOfBudget();
  bool ShouldSpill(const SortRun& run) const;
  SortRun TakeWaiting();
  void SortAndKeep(SortRun run);
  size_t CountRows() const;
  size_t BytesPerRow() const;
  // How many runs can be read at once, by all threads together.
  size_t MostOpenRuns() const;
  size_t RowsMergedAtOnce() const;

  duckdb::ClientContext& client_;
  size_t memory_limit_;
  size_t threads_;
  duckdb::unique_ptr<duckdb::TemporaryMemoryState> reservation_;
  std::atomic<size_t> bytes_ = 0;
  std::atomic<size_t> sorted_bytes_ = 0;
  std::atomic<size_t> budget_ = 0;
  std::atomic<bool> spills_ = false;

  std::mutex mutex_;
  duckdb::vector<SortRun> waiting_;
  duckdb::vector<SortRun> sorted_;
};

}  // namespace calve::exec
