#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exec/files/flaws.h"
#include "exec/files/partitions.h"
#include "formats/text/chunk_queue.h"
#include "plan/source.h"

namespace duckdb {
class Vector;
}

namespace calve::exec {

// Rows on their way from a reader to a query.
struct RecordBatch {
  struct Malformed {
    size_t row = 0;
    std::string_view record;
  };

  // One for each column that the reader was asked for, flat and without nulls.
  std::vector<duckdb::Vector*> columns;
  // In order. The reader has added each to the Flaws too.
  std::vector<Malformed> malformed;
};

// Turns one thread's chunks into rows.
class RecordReader {
 public:
  virtual ~RecordReader() = default;

  virtual void Start(formats::text::Chunk& chunk) = 0;
  // Fills the batch with the chunk's next rows, as many as a vector holds, and returns how many, or
  // 0 at its end. Strings may point into the chunk or the reader, until the next call.
  virtual size_t Read(RecordBatch& batch) = 0;
};

// Makes a reader for some of a schema's fields, by their positions.
using ReaderMaker = std::function<std::unique_ptr<RecordReader>(
    const plan::Schema& schema, const std::vector<size_t>& columns, Flaws& flaws)>;

struct TextRecipe;

struct TextScan {
  // For EXPLAIN.
  std::string format_name;
  formats::text::Input input;
  Partitions partitions;
  // What the records hold.
  plan::Schema schema;
  ReaderMaker new_reader;
  ParseMode mode = ParseMode::kFailFast;
  // The position of a string column that is not in the records, and gets the text of a malformed
  // one. Readers see the schema without it.
  std::optional<size_t> corrupt_column;
  // What the framing and the reader were made from. See SetRecipe.
  std::shared_ptr<const TextRecipe> recipe;
};

// The rows of text files, in order, parsed on all threads. Of several errors, the first is thrown.
plan::SourcePtr MakeTextSource(TextScan scan);
// Null for any other source.
const TextScan* FindTextScan(const plan::Source& source);

// Lets a vector's row point at the text, without a copy.
void ReferToText(duckdb::Vector& vector, size_t row, std::string_view text);

}  // namespace calve::exec
