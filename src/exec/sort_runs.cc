#include "exec/sort_runs.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <duckdb/parallel/task_scheduler.hpp>
#include <duckdb/storage/buffer_manager.hpp>

namespace calve::exec {

SortRuns::SortRuns(duckdb::ClientContext& client)
    : client_(client),
      memory_limit_(duckdb::BufferManager::GetBufferManager(client).GetMaxMemory()),
      threads_(duckdb::TaskScheduler::GetScheduler(client).NumberOfThreads()),
      reservation_(duckdb::TemporaryMemoryManager::Get(client).Register(client)) {}

SortRun SortRuns::Start(const duckdb::Sort& sort) {
  if (SortRun run = TakeWaiting()) {
    return run;
  }
  return duckdb::make_uniq<duckdb::SortedRun>(client_, sort, /*is_index_sort=*/false);
}

void SortRuns::Grow(SortRun& run, size_t bytes) {
  bytes_ += bytes;
  if (bytes_ > budget_ && !spills_ && RunsOutOfBudget()) {
    SortWaiting();
  }
  if (ShouldSpill(run)) {
    SortAndKeep(std::move(run));
  }
}

// Half of the limit at most, because the rows are still there when the sink fills its own share.
bool SortRuns::RunsOutOfBudget() {
  const std::scoped_lock lock(mutex_);
  const size_t needed = bytes_;
  if (spills_ || needed <= budget_) {
    return false;
  }
  reservation_->SetRemainingSizeAndUpdateReservation(client_,
                                                     std::min(2 * needed, memory_limit_ / 2));
  budget_ = std::max<size_t>(budget_, reservation_->GetReservation());
  if (needed <= budget_) {
    return false;
  }
  // Runs that spill are gone by then, and the longer they are, the less their merge needs. The rest
  // is for the batches in each thread's hands, and the blocks into which it copies a sorted run.
  constexpr size_t kBytesBesideRun = size_t{12} << 20;
  const size_t rest =
      std::clamp(threads_ * kBytesBesideRun, memory_limit_ / 4, memory_limit_ / 8 * 3);
  reservation_->SetRemainingSizeAndUpdateReservation(client_, memory_limit_ - rest);
  budget_ = std::max<size_t>(budget_, reservation_->GetReservation());
  spills_ = true;
  return true;
}

// A stalled thread can hold more than its share from before the spilling began, which leaves the
// others less.
bool SortRuns::ShouldSpill(const SortRun& run) const {
  const size_t share = budget_ / threads_;
  const bool is_full = bytes_ >= budget_ + sorted_bytes_;
  return spills_ && run->SizeInBytes() >= (is_full ? share / 4 : share);
}

void SortRuns::Add(SortRun run) {
  std::unique_lock lock(mutex_);
  if (!ShouldSpill(run)) {
    waiting_.push_back(std::move(run));
    return;
  }
  lock.unlock();
  SortAndKeep(std::move(run));
}

void SortRuns::SortWaiting() {
  while (SortRun run = TakeWaiting()) {
    SortAndKeep(std::move(run));
  }
}

SortRun SortRuns::TakeWaiting() {
  const std::scoped_lock lock(mutex_);
  if (waiting_.empty()) {
    return nullptr;
  }
  SortRun run = std::move(waiting_.back());
  waiting_.pop_back();
  return run;
}

void SortRuns::SortAndKeep(SortRun run) {
  const size_t bytes = run->SizeInBytes();
  run->Finalize(spills_);
  sorted_bytes_ += bytes;
  const std::scoped_lock lock(mutex_);
  sorted_.push_back(std::move(run));
}

size_t SortRuns::CountRows() const {
  size_t rows = 0;
  for (const SortRun& run : sorted_) {
    rows += run->Count();
  }
  return rows;
}

size_t SortRuns::BytesPerRow() const { return 1 + bytes_ / std::max<size_t>(CountRows(), 1); }

// A thread reads whole vectors, and up to two of every run at a time. The keys, the rows and the
// strings of each begin and end amid blocks.
size_t SortRuns::MostOpenRuns() const {
  const size_t block_bytes = duckdb::BufferManager::GetBufferManager(client_).GetBlockAllocSize();
  const size_t run_bytes = 2 * STANDARD_VECTOR_SIZE * BytesPerRow() + 3 * block_bytes;
  return std::max<size_t>(memory_limit_ / 2 / run_bytes, 2);
}

// A thread holds all the rows that it is merging in memory.
size_t SortRuns::RowsMergedAtOnce() const {
  constexpr size_t kMostVectors = 60;
  constexpr size_t kShareOfLimit = 8;
  const size_t fitting = memory_limit_ / kShareOfLimit / threads_ / BytesPerRow();
  const size_t vectors = spills_ ? fitting / STANDARD_VECTOR_SIZE : kMostVectors;
  return std::clamp<size_t>(vectors, 1, kMostVectors) * STANDARD_VECTOR_SIZE;
}

// The fewest rows are copied if the shortest runs go first, and only the first merge is not full.
void SortRuns::MergeUntilFew(const SortLayout& layout) {
  const size_t most = MostOpenRuns();
  const size_t at_once = RowsMergedAtOnce();
  while (spills_ && sorted_.size() > most) {
    std::ranges::sort(sorted_, std::greater(), [](const SortRun& run) { return run->Count(); });
    duckdb::vector<SortRun> shortest((sorted_.size() - 2) % (most - 1) + 2);
    for (SortRun& run : shortest) {
      run = std::move(sorted_.back());
      sorted_.pop_back();
    }
    sorted_.push_back(layout.MergeSpilled(std::move(shortest), at_once));
  }
}

size_t SortRuns::MergingThreads() const {
  return spills_
             ? std::clamp<size_t>(MostOpenRuns() / std::max<size_t>(sorted_.size(), 1), 1, threads_)
             : threads_;
}

std::unique_ptr<duckdb::SortedRunMerger> SortRuns::Merge(const duckdb::Sort& sort) {
  const size_t at_once = std::min(CountRows(), RowsMergedAtOnce());
  if (at_once == 0) {
    return nullptr;
  }
  return std::make_unique<duckdb::SortedRunMerger>(sort, std::move(sorted_), at_once, spills_,
                                                   /*is_index_sort=*/false);
}

}  // namespace calve::exec
