#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <duckdb.hpp>

#include "exec/sink/spill_file.h"

namespace calve::exec {

// What all the threads of one store append to.
struct SharedSpillFile {
  std::mutex mutex;
  SpillFile bytes;
};

// Rows that are written to disk once, and then read any number of times, a column at a time.
// DuckDB's own spills are read whole, and compressed and written again after each read.
class SpilledChunks {
 public:
  explicit SpilledChunks(std::shared_ptr<SharedSpillFile> file) : file_(std::move(file)) {}

  void Append(duckdb::DataChunk& rows);
  // Writes the rows that wait for more to fill their chunk.
  void Flush();

  size_t row_count() const { return row_count_; }

  // Fills `output` with these columns of the chunk that has the row, and returns the number of the
  // chunk's first row. Only once nothing more is added to the file.
  size_t ReadChunkWith(size_t row, std::span<const duckdb::column_t> columns,
                       duckdb::DataChunk& output) const;

 private:
  struct Extent {
    size_t offset;
    size_t size;
  };

  struct Chunk {
    size_t first_row;
    size_t rows;
    std::vector<Extent> columns;
  };

  std::shared_ptr<SharedSpillFile> file_;
  duckdb::DataChunk waiting_;
  size_t row_count_ = 0;
  std::vector<Chunk> chunks_;
};

}  // namespace calve::exec
