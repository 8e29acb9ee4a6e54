#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "formats/parquet/bloom_filter.h"
#include "formats/parquet/byte_buffer.h"
#include "formats/parquet/column_view.h"
#include "formats/parquet/compressor.h"
#include "formats/parquet/dictionary.h"
#include "formats/parquet/metadata.h"
#include "formats/parquet/options.h"
#include "formats/parquet/rle.h"
#include "formats/parquet/schema.h"
#include "formats/parquet/shredder.h"
#include "formats/parquet/values.h"

namespace calve::formats::parquet {

// What one thread's encoders share. None of it outlasts a call.
struct Workspace {
  explicit Workspace(const WriterOptions& options) : options(options), compressor(options) {}

  size_t memory_bytes() const {
    return compressor.memory_bytes() + gathered.capacity() + page.capacity();
  }

  WriterOptions options;
  Compressor compressor;
  Shredder shredder;
  ByteBuffer gathered;
  ByteBuffer page;
};

// Encodes one leaf into the compressed pages of a column chunk.
//
// It starts with a dictionary. If the first page's values show that the dictionary will not pay,
// it leaves no trace; if it fills up later, the remaining pages are PLAIN.
class ColumnEncoder {
 public:
  ColumnEncoder(const Leaf& leaf, Workspace& workspace);

  void Append(std::span<const ColumnView> columns, Rows rows);

  // Ends the chunk, whose pages are then whole until Reset.
  const ChunkMetadata& Finish();
  std::string_view dictionary_page() const { return dictionary_page_.view(); }
  std::string_view data_pages() const { return data_pages_.view(); }
  std::string_view bloom_filter() const { return bloom_filter_; }

  // Starts the next chunk, in the same memory.
  void Reset();

  // Of the chunk if it ended now, with the open page compressed as well as the earlier ones were.
  size_t estimated_bytes() const;
  size_t memory_bytes() const;

 private:
  enum class Mode { kTrial, kDictionary, kPlain };

  void AppendToPage(std::span<const ColumnView> columns, Rows rows);
  void AppendLevels(const Shreds& shreds);
  void AppendValues(const Values& values);
  bool AppendIndices(const Values& values);

  void EndTrial(bool keep_dictionary);
  bool DictionaryWillFit() const;
  bool DictionaryIsSmaller() const;

  void NoteValues(const ByteBuffer& plain);
  void FlushPage();
  void WritePage(PageKind kind, size_t value_count, std::string_view body, ByteBuffer& output);
  void NoteCompression(size_t plain_bytes, size_t written_bytes);
  int index_bits() const;
  size_t index_bytes() const;

  const Leaf& leaf_;
  Workspace& workspace_;
  Mode mode_ = Mode::kPlain;
  Dictionary dictionary_;

  // The open page, whose values are either indices or PLAIN.
  PageLevels repetitions_;
  PageLevels definitions_;
  ByteBuffer indices_;
  ByteBuffer plain_;
  size_t page_rows_ = 0;
  size_t page_levels_ = 0;
  size_t page_bytes_ = 0;

  ByteBuffer dictionary_page_;
  ByteBuffer data_pages_;
  ChunkMetadata metadata_;
  std::optional<BloomFilterBuilder> bloom_builder_;
  std::string_view bloom_filter_;

  // Of the last page that had values, in this chunk or an earlier one: compressed size over PLAIN.
  double compression_ratio_ = 1;
  // For the PLAIN pages of all chunks. The first large one settles it.
  std::optional<Effort> effort_;
};

}  // namespace calve::formats::parquet
