#include "exec/stored_rows.h"

#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include <duckdb.hpp>
#include <duckdb/storage/buffer_manager.hpp>

#include "exec/stored_source.h"

namespace calve::exec {
namespace {

// The rows that one thread reads at a time.
constexpr int64_t kPartRows = 60 * int64_t{STANDARD_VECTOR_SIZE};

class Store : public RowStore {
 public:
  SinkOrder order() const override { return SinkOrder::kBatches; }

  void Start(const Context& context, const plan::Schema& schema, bool /*ordered*/) override {
    buffers_ = &duckdb::BufferManager::GetBufferManager(*context.client.db);
    database_ = context.client.db;
    schema_ = schema;
    most_held_bytes_ = context.memory_limit / 2;
  }

  std::unique_ptr<SinkWriter> NewWriter() override { return std::make_unique<Writer>(*this); }
  void Finish() override {}

  plan::SourcePtr TakeRows() override {
    StoredRows rows{.schema = schema_};
    for (auto& [batch, part] : parts_) {
      part.Flush();
      part.first_number = rows.count();
      rows.parts.push_back(std::move(part));
    }
    return MakeStoredSource(std::move(rows));
  }

 private:
  class Writer : public SinkWriter {
   public:
    explicit Writer(Store& store) : store_(store) {}

    void StartBatch(uint64_t index, uint64_t /*lowest_open*/) override {
      batch_ = index;
      EndPart();
    }

    void Write(duckdb::DataChunk& chunk) override {
      if (part_ == nullptr || part_->row_count() >= kPartRows ||
          (part_->held && store_.is_full())) {
        EndPart();
        part_ = &store_.AddPart(batch_, chunk.GetTypes());
      }
      if (part_->held) {
        const size_t before = part_->held->AllocationSize();
        part_->held->Append(chunk);
        store_.held_bytes_ += part_->held->AllocationSize() - before;
      } else {
        part_->spilled->Append(chunk);
      }
    }

   private:
    void EndPart() {
      if (part_ != nullptr) {
        std::exchange(part_, nullptr)->Flush();
      }
    }

    Store& store_;
    uint64_t batch_ = 0;
    StoredPart* part_ = nullptr;
  };

  bool is_full() const { return held_bytes_ > most_held_bytes_; }

  StoredPart& AddPart(uint64_t batch, const duckdb::vector<duckdb::LogicalType>& types) {
    StoredPart part{.database = database_};
    if (is_full()) {
      part.spilled = std::make_shared<SpilledChunks>(file_);
    } else {
      part.held = std::make_shared<duckdb::ColumnDataCollection>(*buffers_, types);
    }
    const std::scoped_lock lock(mutex_);
    return parts_.emplace(batch, std::move(part))->second;
  }

  duckdb::shared_ptr<duckdb::DatabaseInstance> database_;
  duckdb::BufferManager* buffers_ = nullptr;
  plan::Schema schema_;
  size_t most_held_bytes_ = 0;
  std::atomic<size_t> held_bytes_ = 0;
  std::shared_ptr<SharedSpillFile> file_ = std::make_shared<SharedSpillFile>();
  std::mutex mutex_;
  // The parts of one batch stay in the order that they were added.
  std::multimap<uint64_t, StoredPart> parts_;
};

}  // namespace

std::unique_ptr<RowStore> MakeRowStore() { return std::make_unique<Store>(); }

}  // namespace calve::exec
