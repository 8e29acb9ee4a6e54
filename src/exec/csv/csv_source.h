#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "exec/source.h"
#include "formats/csv/scan_spec.h"
#include "plan/data_type.h"

namespace calve::exec {

// The rows of CSV files, in order, parsed on all threads straight into DuckDB's vectors.
class CsvSource : public Source {
 public:
  // The spec's columns have the names in `names`, and the types that TypeOfFormat gives.
  CsvSource(formats::csv::ScanSpec spec, const std::vector<std::string>& names);

  const plan::Schema& schema() const override { return schema_; }
  std::string Describe() const override;
  duckdb::TableFunction MakeFunction(const Context& context) const override;

  const formats::csv::ScanSpec& spec() const { return spec_; }
  // How many rows its scans have left out because they held nothing but separators.
  uint64_t empty_rows() const { return empty_rows_; }
  // For a scan that another process made.
  void AddEmptyRows(uint64_t count) const { empty_rows_ += count; }

 private:
  formats::csv::ScanSpec spec_;
  plan::Schema schema_;
  mutable std::atomic<uint64_t> empty_rows_ = 0;
};

}  // namespace calve::exec
