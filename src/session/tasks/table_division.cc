#include <algorithm>
#include <ranges>

#include "session/rows/condition_filter.h"
#include "session/tasks/division.h"
#include "session/tasks/shipping.h"

namespace calve::session {
namespace {

class TableParts final : public Divisible {
 public:
  TableParts(exec::IcebergContents contents, iceberg::Filter filter, bool names_files)
      : contents_(std::move(contents)),
        bare_table_(WithoutHistory(contents_.table)),
        filter_(std::move(filter)),
        names_files_(names_files) {}

  std::vector<Part> Divide(const Sizing& sizing) override {
    if (!contents_.tasks) {
      contents_.tasks = std::make_shared<std::vector<iceberg::ScanTask>>(
          PlanScan(contents_.table, contents_.snapshot, contents_.schema, filter_).tasks);
    }
    std::vector<uint64_t> weights;
    uint64_t total = 0;
    for (const iceberg::ScanTask& task : *contents_.tasks) {
      total += weights.emplace_back(std::max<int64_t>(task.file.file_size, 0) * kCompression);
    }
    return PackItems(weights, sizing.BytesForEachTask(total));
  }

  Share ShareOf(const Part& part) const override {
    TableShare rows{
        {bare_table_.name(), bare_table_.metadata()}, contents_.schema, contents_.metadata};
    storage::Storage& storage = *bare_table_.storage();
    for (size_t index = part.first; index < part.end; ++index) {
      const iceberg::ScanTask& task = rows.files.emplace_back((*contents_.tasks)[index]);
      AddBucket(storage, task.file.path, rows.table.buckets);
      for (const iceberg::DeleteFilePtr& deletes : task.deletes) {
        AddBucket(storage, deletes->path, rows.table.buckets);
      }
      if (contents_.left_out) {
        rows.left_out.push_back(contents_.left_out->at(index).Serialize());
      }
    }
    return {.rows = std::move(rows), .names_files = names_files_};
  }

 private:
  exec::IcebergContents contents_;
  iceberg::Table bare_table_;
  iceberg::Filter filter_;
  bool names_files_;
};

iceberg::Filter FilterOfScan(Session& session, const plan::Settings& settings,
                             const plan::bound::Scan& scan, const iceberg::Schema& schema,
                             const plan::bound::Exprs& conditions) {
  analyzer::ChangedTable table;
  for (const auto& [field, id] : std::views::zip(scan.source->schema(), scan.columns) |
                                     std::views::take(schema.fields.size())) {
    table.columns.push_back(
        {field.name, {}, analyzer::MakeColumnRef(id, field.type, field.nullable, field.name)});
  }
  analyzer::Environment environment(settings, [&](const plan::bound::Expr& expr) {
    return session.engine().Evaluate(expr, settings);
  });
  ConditionFilter translator(schema, table, environment);
  iceberg::Filter filter;
  for (const plan::bound::ExprPtr& condition : conditions) {
    filter = iceberg::Filter::And(std::move(filter), translator.Translate(condition));
  }
  return filter;
}

}  // namespace

DivisiblePtr DivideTable(Session& session, const plan::Settings& settings,
                         const plan::bound::Scan& scan, const plan::bound::Exprs& conditions) {
  const plan::SourcePtr unnamed = exec::WithoutFileName(scan.source);
  std::optional<exec::IcebergContents> contents = exec::FindIcebergContents(*unnamed);
  if (!contents) {
    return nullptr;
  }
  iceberg::Filter filter =
      contents->tasks ? iceberg::Filter::True()
                      : FilterOfScan(session, settings, scan, contents->schema, conditions);
  return std::make_shared<TableParts>(*std::move(contents), std::move(filter),
                                      unnamed != scan.source);
}

}  // namespace calve::session
