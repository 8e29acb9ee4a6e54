#pragma once

#include <cstddef>

#include <duckdb.hpp>
#include <duckdb/common/sorting/sort.hpp>
#include <duckdb/common/sorting/sorted_run.hpp>

namespace calve::exec {

using SortOrders = duckdb::vector<duckdb::BoundOrderByNode>;
using SortRun = duckdb::unique_ptr<duckdb::SortedRun>;

// One value for each row, whose bytes compare as the row does.
duckdb::unique_ptr<duckdb::Expression> BindSortKey(duckdb::ClientContext& client,
                                                   const SortOrders& orders);

// How the runs of one sort hold their rows: each whole, beside that value.
class SortLayout {
 public:
  SortLayout(duckdb::ClientContext& client, const SortOrders& orders,
             const duckdb::vector<duckdb::LogicalType>& types);

  // For making runs, and for a merge that gives their rows.
  const duckdb::Sort& rows() const { return rows_; }

  // Turns runs that have spilled into one. `rows_at_once` is a multiple of a vector's size.
  SortRun MergeSpilled(duckdb::vector<SortRun> runs, size_t rows_at_once) const;

 private:
  duckdb::vector<duckdb::LogicalType> types_;
  // They refer to columns that follow those of a row.
  SortOrders keys_;
  duckdb::Sort rows_;
};

}  // namespace calve::exec
