#include "session/tasks/row_cuts.h"

#include <algorithm>
#include <bit>

#include "common/interruption.h"
#include "formats/csv/field_text.h"
#include "formats/csv/structure.h"
#include "storage/at_once.h"

namespace calve::session {
namespace {

namespace csv = formats::csv;

constexpr uint64_t kCutWindowBytes = 128 << 10;

// Some text, read as if it began at the start of a row.
struct TrialReading {
  // Counted back from the text's end. Nothing if no LF ends a row.
  std::optional<size_t> last_row_end;
  // Those that start or end with a quote, but not both.
  size_t odd_fields = 0;
};

TrialReading TryReading(std::string_view text, const csv::Dialect& dialect) {
  csv::Block block;
  block.buffer.Reserve(text.size());
  block.size = text.copy(block.buffer.data(), text.size());
  csv::FindStructure(block.text(), dialect, block.structure);
  TrialReading reading;
  size_t start = 0;
  for (size_t word = 0; word < block.structure.field_ends.size(); ++word) {
    for (uint64_t bits = block.structure.field_ends[word]; bits != 0; bits &= bits - 1) {
      const size_t end = word * csv::kWordBytes + std::countr_zero(bits);
      if (end > start && (text[start] == dialect.quote) != (text[end - 1] == dialect.quote)) {
        ++reading.odd_fields;
      }
      start = end + 1;
      if (text[end] == '\n') {
        reading.last_row_end = text.size() - start;
      }
    }
  }
  return reading;
}

// The first line end is either inside quotes or not. The wrong reading most often falls into step
// with the right one, and otherwise has quotes in odd places.
std::optional<size_t> GuessLastRowEnd(std::string_view window, const csv::Dialect& dialect) {
  const size_t line_end = window.find('\n');
  if (line_end == std::string_view::npos) {
    return std::nullopt;
  }
  window.remove_prefix(line_end);
  const TrialReading outside = TryReading(window, dialect);
  if (!dialect.quote) {
    return outside.last_row_end;
  }
  const TrialReading inside = TryReading(*dialect.quote + std::string(window), dialect);
  return inside.last_row_end && inside.odd_fields < outside.odd_fields ? inside.last_row_end
                                                                       : outside.last_row_end;
}

bool IsStoredAsItIs(storage::Storage& storage, const storage::FileInfo& file) {
  std::string stored(std::min<uint64_t>(file.size, 16), '\0');
  std::string text = stored;
  storage.OpenListed(file)->ReadAt(0, stored);
  csv::OpenStream(storage.OpenListed(file), file.location)->Fill(text);
  return text == stored;
}

}  // namespace

std::vector<FileSlice> SliceFile(storage::Storage& storage, const storage::FileInfo& listed,
                                 const CutRule& rule, uint64_t count) {
  std::optional<storage::FileInfo> file = storage.Stat(listed.location);
  if (!file || file->size != listed.size) {
    throw Error("FAILED_READ_FILE", "{} has changed since it was listed.", listed.location);
  }
  file->location = listed.location;
  if (file->size <= rule.head_bytes || !IsStoredAsItIs(storage, *file)) {
    return {};
  }
  const uint64_t step = (file->size - rule.head_bytes) / count;
  std::vector<std::optional<uint64_t>> cuts(count - 1);
  storage::ForEachAtOnce(file->location, cuts.size(), [&](size_t cut) {
    CheckInterruption();
    const uint64_t end = rule.head_bytes + step * (cut + 1);
    std::string window(std::min(step, kCutWindowBytes), '\0');
    storage.OpenListed(*file)->ReadAt(end - window.size(), window);
    cuts[cut] =
        GuessLastRowEnd(window, rule.dialect).transform([&](size_t back) { return end - back; });
  });
  std::vector<FileSlice> slices{{*file, 0, file->size}};
  for (const std::optional<uint64_t> cut : cuts) {
    if (cut) {
      slices.back().end = *cut;
      slices.push_back({*file, *cut, file->size});
    }
  }
  return slices.size() > 1 ? slices : std::vector<FileSlice>();
}

bool IsUnclosedQuote(const Error& error, std::string_view file_name) {
  const Error unclosed = csv::UnclosedQuote(file_name, 1, /*reached_row_limit=*/false);
  return error.error_class() == unclosed.error_class() &&
         formats::ReasonOf(error, file_name) == formats::ReasonOf(unclosed, file_name);
}

}  // namespace calve::session
