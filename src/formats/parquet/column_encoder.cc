#include "formats/parquet/column_encoder.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/error.h"
#include "formats/parquet/kernels.h"

namespace calve::formats::parquet {
namespace {

// Page headers hold sizes in 32 bits, and compression may add a little.
constexpr size_t kLargestPage = 1'800'000'000;

// How far ahead a dictionary's growth is projected.
constexpr double kHorizonRows = 4e6;
// With more entries, a row group uses each too seldom, and the table outgrows the cache.
constexpr double kMostEntries = 1 << 17;

// A smaller page does not show what a higher level of compression would gain.
constexpr size_t kLeastTrialBytes = 256 << 10;

// The types that Java's v1 writer gives a dictionary, and so those that every reader expects.
bool TakesDictionary(const Field& field) {
  const PhysicalType type = PhysicalTypeOf(field);
  return type != PhysicalType::kBoolean && type != PhysicalType::kFixedLenByteArray;
}

size_t NanCount(const Values& values) {
  if (values.type == PhysicalType::kFloat) {
    return CountNans(values.As<float>());
  }
  return values.type == PhysicalType::kDouble ? CountNans(values.As<double>()) : 0;
}

}  // namespace

ColumnEncoder::ColumnEncoder(const Leaf& leaf, Workspace& workspace)
    : leaf_(leaf),
      workspace_(workspace),
      dictionary_(workspace.options.dictionary_bytes),
      repetitions_(leaf.max_repetition),
      definitions_(leaf.max_definition) {
  const auto& filters = workspace.options.bloom_filters;
  const auto options = filters.find(leaf.field().id.value_or(-1));
  if (options != filters.end() && leaf.field().kind != Kind::kBoolean) {
    bloom_builder_.emplace(leaf.field(), options->second);
  }
  Reset();
}

void ColumnEncoder::Append(std::span<const ColumnView> columns, Rows rows) {
  const size_t page_rows = workspace_.options.page_rows;
  while (rows.count > 0) {
    if (page_rows_ == page_rows) {
      FlushPage();
    }
    const size_t count = std::min(rows.count, page_rows - page_rows_);
    AppendToPage(columns, rows.Slice(0, count));
    rows = rows.Slice(count, rows.count - count);
  }
}

const ChunkMetadata& ColumnEncoder::Finish() {
  if (mode_ == Mode::kTrial) {
    EndTrial(DictionaryIsSmaller());
  }
  const size_t only_page_bytes = data_pages_.empty() ? page_bytes_ : 0;
  FlushPage();
  if (metadata_.index_pages > 0) {
    NoteValues(dictionary_.plain());
    WritePage(PageKind::kDictionary, dictionary_.size(), dictionary_.plain().view(),
              dictionary_page_);
  }
  metadata_.dictionary_bytes = dictionary_page_.size();
  metadata_.data_bytes = data_pages_.size();
  if (bloom_builder_) {
    bloom_filter_ = bloom_builder_->Finish();
    metadata_.bloom_filter_bytes = bloom_filter_.size();
  }
  // The next chunk may be as short, and the estimate for its trial page must cover the dictionary.
  NoteCompression(only_page_bytes, metadata_.bytes());
  return metadata_;
}

void ColumnEncoder::Reset() {
  const WriterOptions& options = workspace_.options;
  mode_ =
      TakesDictionary(leaf_.field()) && options.dictionary_bytes > 0 ? Mode::kTrial : Mode::kPlain;
  dictionary_.Clear();
  dictionary_page_.Clear();
  data_pages_.Clear();
  metadata_ = {.codec = options.codec};
}

size_t ColumnEncoder::estimated_bytes() const {
  const size_t dictionary_bytes = mode_ == Mode::kTrial ? 0 : dictionary_.plain().size();
  return data_pages_.size() + dictionary_bytes +
         static_cast<size_t>(static_cast<double>(page_bytes_) * compression_ratio_);
}

size_t ColumnEncoder::memory_bytes() const {
  return dictionary_.memory_bytes() + repetitions_.memory_bytes() + definitions_.memory_bytes() +
         indices_.capacity() + plain_.capacity() + dictionary_page_.capacity() +
         data_pages_.capacity() + (bloom_builder_ ? bloom_builder_->memory_bytes() : 0);
}

// The rows are within the page's row limit. Pages end only between rows.
void ColumnEncoder::AppendToPage(std::span<const ColumnView> columns, Rows rows) {
  const size_t limit = workspace_.options.page_bytes;
  const Shreds shreds = workspace_.shredder.Shred(leaf_, columns, rows);
  const Values values = GatherValues(leaf_, *shreds.column, shreds.values, workspace_.gathered);
  if (values.plain_bytes > limit / 2 && rows.count > 1) {
    const size_t half = rows.count / 2;
    AppendToPage(columns, rows.Slice(0, half));
    AppendToPage(columns, rows.Slice(half, rows.count - half));
    return;
  }
  if (page_bytes_ + values.plain_bytes > limit) {
    FlushPage();
  }
  AppendValues(values);
  AppendLevels(shreds);
  page_rows_ += rows.count;
  page_levels_ += shreds.level_count;
  page_bytes_ += values.plain_bytes;

  Statistics& statistics = metadata_.statistics;
  statistics.value_count += static_cast<int64_t>(shreds.level_count);
  statistics.null_count += static_cast<int64_t>(shreds.level_count - values.count);
  statistics.nan_count += static_cast<int64_t>(NanCount(values));
}

void ColumnEncoder::AppendLevels(const Shreds& shreds) {
  repetitions_.Append(shreds.repetitions);
  if (shreds.values.count == shreds.level_count) {
    definitions_.AppendRun(leaf_.max_definition, shreds.level_count);
  } else if (shreds.definitions.empty()) {
    definitions_.AppendRun(0, shreds.level_count);
  } else {
    definitions_.Append(shreds.definitions);
  }
}

void ColumnEncoder::AppendValues(const Values& values) {
  if (mode_ != Mode::kPlain && !AppendIndices(values)) {
    if (mode_ == Mode::kTrial) {
      EndTrial(/*keep_dictionary=*/false);
    } else {
      FlushPage();
      mode_ = Mode::kPlain;
    }
  }
  if (mode_ == Mode::kPlain) {
    AppendPlain(values, plain_);
  }
}

bool ColumnEncoder::AppendIndices(const Values& values) {
  const size_t size_before = indices_.size();
  auto* indices = indices_.Extend<uint32_t>(values.count);
  bool fits = false;
  if (values.type == PhysicalType::kByteArray) {
    fits = dictionary_.Encode(values.As<TextRef>(), indices);
  } else if (values.type == PhysicalType::kInt32 || values.type == PhysicalType::kFloat) {
    fits = dictionary_.Encode(values.As<uint32_t>(), indices);
  } else {
    fits = dictionary_.Encode(values.As<uint64_t>(), indices);
  }
  if (!fits) {
    indices_.Truncate(size_before);
  }
  return fits;
}

// During the trial, only pages with no values have been written.
void ColumnEncoder::EndTrial(bool keep_dictionary) {
  mode_ = keep_dictionary ? Mode::kDictionary : Mode::kPlain;
  if (!keep_dictionary) {
    dictionary_.Decode(indices_.As<uint32_t>(), plain_);
    dictionary_.Clear();
    indices_.Clear();
  }
}

// A lookup costs far less than compressing a PLAIN value, so a dictionary that stays within its
// limit is worth keeping even if the first page alone does not repay it. Values drawn from a
// fixed set bring new entries at a rate that falls geometrically, and the two halves of the page
// give that rate. With unique or ever-growing values it does not fall.
bool ColumnEncoder::DictionaryWillFit() const {
  const std::span<const uint32_t> indices = indices_.As<uint32_t>();
  const auto entries = static_cast<double>(dictionary_.size());
  const double early = std::ranges::max(indices.first((indices.size() + 1) / 2)) + 1;
  const double late = entries - early;
  // The early half may have one value more.
  const double decay = (late + 1) / early;
  const double halves_ahead = 2 * kHorizonRows / static_cast<double>(page_rows_);
  const double to_come =
      late * (decay < 1 ? std::min(decay / (1 - decay), halves_ahead) : halves_ahead);
  const double entry_bytes = static_cast<double>(dictionary_.plain().size()) / entries;
  const auto limit_bytes = static_cast<double>(workspace_.options.dictionary_bytes);
  return entries + to_come <= std::min(kMostEntries, limit_bytes / entry_bytes);
}

bool ColumnEncoder::DictionaryIsSmaller() const {
  return dictionary_.plain().size() + index_bytes() < page_bytes_;
}

// Every value of the chunk passes here, in the dictionary or in a PLAIN page.
void ColumnEncoder::NoteValues(const ByteBuffer& plain) {
  metadata_.statistics.Cover(leaf_.field(), plain);
  if (bloom_builder_) {
    bloom_builder_->Add(plain.view());
  }
}

void ColumnEncoder::FlushPage() {
  if (page_rows_ == 0) {
    return;
  }
  if (mode_ == Mode::kTrial && !indices_.empty()) {
    EndTrial(DictionaryWillFit());
  }
  ByteBuffer& page = workspace_.page;
  page.Clear();
  repetitions_.Flush(page);
  definitions_.Flush(page);
  const bool is_plain = mode_ == Mode::kPlain;
  if (is_plain) {
    NoteValues(plain_);
    if (leaf_.field().kind == Kind::kBoolean) {
      PackBooleans(plain_, page);
    } else {
      page.Append(plain_.view());
    }
  } else {
    page.AppendByte(index_bits());
    EncodeRle(indices_.As<uint32_t>(), index_bits(), page);
  }
  const size_t size_before = data_pages_.size();
  WritePage(is_plain ? PageKind::kPlain : PageKind::kIndices, page_levels_, page.view(),
            data_pages_);
  ++(is_plain ? metadata_.plain_pages : metadata_.index_pages);
  NoteCompression(page_bytes_, data_pages_.size() - size_before);
  indices_.Clear();
  plain_.Clear();
  page_rows_ = page_levels_ = page_bytes_ = 0;
}

void ColumnEncoder::WritePage(PageKind kind, size_t value_count, std::string_view body,
                              ByteBuffer& output) {
  if (std::max(body.size(), value_count) > kLargestPage) {
    throw Unsupported(Format("a row with {} bytes in `{}`", body.size(), leaf_.Name()));
  }
  if (!effort_ && kind == PageKind::kPlain && body.size() >= kLeastTrialBytes) {
    effort_ = workspace_.compressor.EffortFor(body);
  }
  const std::string_view compressed = workspace_.compressor.Compress(
      body, kind == PageKind::kPlain ? effort_.value_or(Effort::kLow) : Effort::kLow);
  const size_t size_before = output.size();
  AppendPage({.kind = kind, .value_count = value_count, .uncompressed_bytes = body.size()},
             compressed, output);
  metadata_.uncompressed_bytes += output.size() - size_before - compressed.size() + body.size();
}

void ColumnEncoder::NoteCompression(size_t plain_bytes, size_t written_bytes) {
  if (plain_bytes > 0) {
    compression_ratio_ =
        std::min(1.0, static_cast<double>(written_bytes) / static_cast<double>(plain_bytes));
  }
}

int ColumnEncoder::index_bits() const {
  return std::bit_width(std::max<size_t>(dictionary_.size(), 2) - 1);
}

size_t ColumnEncoder::index_bytes() const {
  return indices_.As<uint32_t>().size() * index_bits() / 8;
}

}  // namespace calve::formats::parquet
