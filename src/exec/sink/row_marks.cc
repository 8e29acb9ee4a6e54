#include "exec/sink/row_marks.h"

#include <atomic>
#include <mutex>
#include <span>

#include <duckdb.hpp>

#include "common/error.h"

namespace calve::exec {
namespace {

template <typename Value>
std::span<const Value> ValuesOf(duckdb::DataChunk& chunk, size_t column) {
  chunk.data[column].Flatten(chunk.size());
  return {duckdb::FlatVector::GetData<Value>(chunk.data[column]), chunk.size()};
}

class MarkingSink final : public Sink {
 public:
  MarkingSink(RowMarks& marks, MarkOptions options)
      : marks_(marks), options_(options), task_locks_(marks.changed.size()) {}

  SinkOrder order() const override { return SinkOrder::kAny; }

  void Start(const Context& context, const plan::Schema& schema, bool ordered) override {
    value_columns_ = schema.size() - (options_.are_matches ? 4 : 3);
    if (options_.updated_rows != nullptr) {
      options_.updated_rows->Start(
          context, {std::from_range, std::span(schema).first(value_columns_)}, ordered);
    }
  }

  std::unique_ptr<SinkWriter> NewWriter() override { return std::make_unique<Writer>(*this); }

  void Finish() override {
    marks_.deleted += deleted_;
    marks_.updated += updated_;
    if (options_.updated_rows != nullptr) {
      options_.updated_rows->Finish();
    }
  }

 private:
  class Writer final : public SinkWriter {
   public:
    explicit Writer(MarkingSink& sink) : sink_(sink) {}

    void Write(duckdb::DataChunk& chunk) override {
      const size_t first = sink_.value_columns_;
      const std::span fates = ValuesOf<int32_t>(chunk, first);
      const std::span tasks = ValuesOf<int32_t>(chunk, first + 1);
      const std::span positions = ValuesOf<int64_t>(chunk, first + 2);
      for (size_t start = 0, end = 0; start < tasks.size(); start = end) {
        while (end < tasks.size() && tasks[end] == tasks[start]) {
          ++end;
        }
        sink_.Mark(tasks[start], positions.subspan(start, end - start), fates.subspan(start));
      }
      if (sink_.options_.are_matches) {
        sink_.MarkSource(ValuesOf<int64_t>(chunk, first + 3));
      }
      if (sink_.options_.updated_rows != nullptr) {
        PassOnUpdated(chunk, fates);
      }
    }

    void Close() override {
      if (next_) {
        next_->Close();
      }
    }

   private:
    void PassOnUpdated(duckdb::DataChunk& chunk, std::span<const int32_t> fates) {
      duckdb::SelectionVector selection(chunk.size());
      size_t count = 0;
      for (size_t row = 0; row < fates.size(); ++row) {
        if (static_cast<RowFate>(fates[row]) == RowFate::kUpdated) {
          selection.set_index(count++, row);
        }
      }
      if (count == 0) {
        return;
      }
      duckdb::vector<duckdb::LogicalType> types = chunk.GetTypes();
      types.resize(sink_.value_columns_);
      duckdb::DataChunk rows;
      rows.InitializeEmpty(types);
      for (size_t column = 0; column < types.size(); ++column) {
        rows.data[column].Reference(chunk.data[column]);
      }
      rows.SetCardinality(chunk.size());
      if (count < chunk.size()) {
        rows.Slice(selection, count);
      }
      if (!next_) {
        next_ = sink_.options_.updated_rows->NewWriter();
      }
      next_->Write(rows);
    }

    MarkingSink& sink_;
    std::unique_ptr<SinkWriter> next_;
  };

  void Mark(size_t task, std::span<const int64_t> positions, std::span<const int32_t> fates) {
    int64_t deleted = 0;
    int64_t updated = 0;
    const std::scoped_lock lock(task_locks_[task]);
    for (size_t row = 0; row < positions.size(); ++row) {
      if (options_.are_matches && !marks_.matched[task].Add(positions[row]) &&
          options_.matches_once) {
        throw Error("MERGE_CARDINALITY_VIOLATION",
                    "The MERGE's ON condition matches one row of the table with several rows of "
                    "the source.")
            .WithHint("Keep one source row for each key, such as the newest, with row_number().");
      }
      const auto fate = static_cast<RowFate>(fates[row]);
      if (fate != RowFate::kKept && marks_.changed[task].Add(positions[row])) {
        ++(fate == RowFate::kDeleted ? deleted : updated);
      }
    }
    deleted_ += deleted;
    updated_ += updated;
  }

  void MarkSource(std::span<const int64_t> rows) {
    const std::scoped_lock lock(source_lock_);
    marks_.matched_source.Add(rows);
  }

  RowMarks& marks_;
  MarkOptions options_;
  size_t value_columns_ = 0;
  std::vector<std::mutex> task_locks_;
  std::mutex source_lock_;
  std::atomic<int64_t> deleted_ = 0;
  std::atomic<int64_t> updated_ = 0;
};

}  // namespace

std::unique_ptr<Sink> MakeMarkingSink(RowMarks& marks, MarkOptions options) {
  return std::make_unique<MarkingSink>(marks, options);
}

}  // namespace calve::exec
