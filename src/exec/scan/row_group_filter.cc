#include "exec/scan/row_group_filter.h"

#include <algorithm>

#include "exec/scan/metadata_columns.h"
#include "iceberg/manifest_search.h"

namespace calve::exec {
namespace {

using iceberg::FilterOp;

iceberg::ColumnMetrics Between(int64_t lower, int64_t upper) {
  const iceberg::Type type{iceberg::TypeKind::kLong};
  return {.lower_bound = EncodeLiteral(iceberg::Literal::Integer(lower), type),
          .upper_bound = EncodeLiteral(iceberg::Literal::Integer(upper), type)};
}

}  // namespace

RowGroupFilter::RowGroupFilter(const iceberg::TableMetadata& table, const iceberg::Schema& schema,
                               iceberg::Filter filter)
    : filter_(std::move(filter)), evaluator_(table, schema, filter_) {
  for (const iceberg::FieldId id : iceberg::FieldsTestedBy(filter_)) {
    if (id < 0) {
      tests_metadata_ = true;
    } else {
      paths_[id] = schema.PathTo(id);
    }
  }
}

bool RowGroupFilter::MightMatch(const iceberg::DataFile& file, size_t task) const {
  if (!tests_metadata_) {
    return evaluator_.MightMatch(file);
  }
  iceberg::DataFile described = file;
  const auto index = static_cast<int64_t>(task);
  described.metrics[MetadataFieldId(MetadataColumn::kTask)] = Between(index, index);
  described.metrics[MetadataFieldId(MetadataColumn::kSpecId)] = Between(file.spec_id, file.spec_id);
  described.metrics[MetadataFieldId(MetadataColumn::kFile)] = {.lower_bound = file.path,
                                                               .upper_bound = file.path};
  return evaluator_.MightMatch(described);
}

void RowGroupFilter::ChooseRowGroups(duckdb::ClientContext& client, const iceberg::DataFile& entry,
                                     const IcebergColumns& fields, FilePlan& plan) const {
  for (const RowGroup& group : RowGroupsOf(*plan.file)) {
    if (!PassesStatistics(entry, fields, group)) {
      continue;
    }
    if (PassesBloomFilters(client, filter_, fields, *plan.file, group.index)) {
      plan.row_groups.push_back(group);
    } else {
      ++plan.bloom_skips;
    }
  }
}

// A row group is judged as if it were a data file of its own.
bool RowGroupFilter::PassesStatistics(const iceberg::DataFile& entry, const IcebergColumns& fields,
                                      const RowGroup& group) const {
  iceberg::DataFile part{.path = entry.path,
                         .spec_id = entry.spec_id,
                         .partition = entry.partition,
                         .record_count = static_cast<int64_t>(group.row_count)};
  for (const auto& [id, path] : paths_) {
    iceberg::ColumnMetrics& metrics = part.metrics[id] = fields.Metrics(path, group.index);
    // Parquet does not count NaNs, but a file that has none has none in any row group.
    if (const auto whole = entry.metrics.find(id);
        whole != entry.metrics.end() && whole->second.nan_count == 0) {
      metrics.nan_count = 0;
    }
  }
  if (tests_metadata_) {
    part.metrics[MetadataFieldId(MetadataColumn::kPosition)] =
        Between(group.first_row, group.first_row + part.record_count - 1);
  }
  return evaluator_.MightMatch(part);
}

bool RowGroupFilter::PassesBloomFilters(duckdb::ClientContext& client,
                                        const iceberg::Filter& filter, const IcebergColumns& fields,
                                        ParquetFile& file, size_t row_group) const {
  const auto passes = [&](const iceberg::Filter& child) {
    return PassesBloomFilters(client, child, fields, file, row_group);
  };
  if (filter.op == FilterOp::kAnd) {
    return std::ranges::all_of(filter.children, passes);
  }
  if (filter.op == FilterOp::kOr) {
    return std::ranges::any_of(filter.children, passes);
  }
  const auto path = paths_.find(filter.field_id);
  if ((filter.op != FilterOp::kEqual && filter.op != FilterOp::kIn) || path == paths_.end()) {
    return true;
  }
  const FileColumn* column = fields.FindPlainlyStored(path->second);
  return column == nullptr ||
         file.MayHoldAny(client, row_group, *column, filter.values, path->second.back()->type);
}

}  // namespace calve::exec
