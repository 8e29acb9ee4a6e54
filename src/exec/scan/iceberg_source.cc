#include "exec/scan/iceberg_source.h"

#include <algorithm>

#include <duckdb/parallel/task_scheduler.hpp>

#include "common/strings.h"
#include "exec/scan/file_source.h"
#include "exec/scan/iceberg_files.h"
#include "exec/scan/iceberg_filter.h"
#include "exec/scan/iceberg_tasks.h"
#include "exec/scan/metadata_columns.h"
#include "exec/scan/source_contents.h"
#include "iceberg/parallel_scan.h"

namespace calve::exec {
namespace {

class IcebergSource : public FileSource {
 public:
  explicit IcebergSource(TableRead read) : FileSource(read.columns), read_(std::move(read)) {}

  std::string Describe() const final { return "Iceberg " + read_.table.name(); }

  std::unique_ptr<FileList> ListFiles(duckdb::ClientContext& client,
                                      const Conditions& conditions) const final {
    const iceberg::Filter filter = ToIcebergFilter(conditions, read_.all_fields, schema());
    const size_t threads = duckdb::TaskScheduler::GetScheduler(client).NumberOfThreads();
    return ListIcebergFiles(client, read_, Tasks(filter, threads), filter);
  }

  virtual IcebergContents Contents() const = 0;

 protected:
  const TableRead& read() const { return read_; }

  // Those that Spark offers, less any whose name a column has.
  TableRead WithSparkMetadata() const {
    using enum MetadataColumn;
    const iceberg::TableMetadata& table = read_.table.metadata();
    std::vector columns = {kSpecId, kPartition, kFile, kPosition, kDeleted};
    if (table.format_version >= 3) {
      columns.insert(columns.end(), {kRowId, kLastUpdated});
    }
    std::erase_if(columns, [&](MetadataColumn column) {
      const std::string name = MetadataField(column, table).name;
      return std::ranges::any_of(
          schema(), [&](const plan::Field& field) { return EqualsIgnoreCase(field.name, name); });
    });
    return {read_.table, read_.schema, std::move(columns)};
  }

 private:
  virtual TaskList Tasks(const iceberg::Filter& filter, size_t threads) const = 0;

  TableRead read_;
};

class SnapshotSource final : public IcebergSource {
 public:
  SnapshotSource(TableRead read, const iceberg::Snapshot* snapshot)
      : IcebergSource(std::move(read)), snapshot_(snapshot) {}

  plan::SourcePtr WithMetadataColumns() const override {
    return read().metadata.empty()
               ? std::make_shared<SnapshotSource>(WithSparkMetadata(), snapshot_)
               : nullptr;
  }

  IcebergContents Contents() const override {
    return {read().table, read().schema, read().metadata, snapshot_};
  }

  // An equality delete may remove any number of rows, or none, so only positions count.
  uint64_t EstimateRowCount() const override {
    if (!row_count_ && snapshot_ != nullptr) {
      row_count_ = snapshot_->SummaryCount("total-records").transform([&](int64_t records) {
        return records - snapshot_->SummaryCount("total-position-deletes").value_or(0);
      });
    }
    if (!row_count_) {
      row_count_ = iceberg::PlanScan(read().table, snapshot_, read().schema, {}).record_count;
    }
    return std::max<int64_t>(*row_count_, 0);
  }

 private:
  TaskList Tasks(const iceberg::Filter& filter, size_t threads) const override {
    iceberg::ScanPlan plan =
        iceberg::PlanScanOnThreads(read().table, snapshot_, read().all_fields, filter, threads);
    return {.tasks = std::make_shared<std::vector<iceberg::ScanTask>>(std::move(plan.tasks)),
            .counts = plan.counts};
  }

  const iceberg::Snapshot* snapshot_;
  // The optimizer asks several times, from one thread.
  mutable std::optional<int64_t> row_count_;
};

class TaskSource final : public IcebergSource {
 public:
  TaskSource(TableRead read, TaskList list)
      : IcebergSource(std::move(read)), list_(std::move(list)) {}

  plan::SourcePtr WithMetadataColumns() const override {
    return read().metadata.empty() ? std::make_shared<TaskSource>(WithSparkMetadata(), list_)
                                   : nullptr;
  }

  IcebergContents Contents() const override {
    return {read().table, read().schema, read().metadata, nullptr, list_.tasks, list_.left_out};
  }

  uint64_t EstimateRowCount() const override {
    uint64_t rows = 0;
    for (const iceberg::ScanTask& task : *list_.tasks) {
      rows += std::max<int64_t>(task.file.record_count, 0);
    }
    return rows;
  }

 private:
  TaskList Tasks(const iceberg::Filter& /*filter*/, size_t /*threads*/) const override {
    return list_;
  }

  TaskList list_;
};

}  // namespace

plan::SourcePtr MakeIcebergSource(iceberg::Table table, const iceberg::Snapshot* snapshot,
                                  iceberg::Schema schema, plan::Schema columns) {
  TableRead read(std::move(table), std::move(schema), {});
  read.columns = std::move(columns);
  return std::make_shared<SnapshotSource>(std::move(read), snapshot);
}

std::optional<IcebergContents> FindIcebergContents(const plan::Source& source) {
  const auto* table = dynamic_cast<const IcebergSource*>(&source);
  return table != nullptr ? std::optional(table->Contents()) : std::nullopt;
}

plan::SourcePtr MakeIcebergTaskSource(iceberg::Table table, ScanTasks tasks, iceberg::Schema schema,
                                      std::vector<MetadataColumn> metadata, PositionSets left_out) {
  iceberg::CheckNotEncrypted(table);
  const iceberg::ScanCounts counts{.files = std::ssize(*tasks)};
  return std::make_shared<TaskSource>(
      TableRead(std::move(table), std::move(schema), std::move(metadata)),
      TaskList{.tasks = std::move(tasks), .left_out = std::move(left_out), .counts = counts});
}

}  // namespace calve::exec
