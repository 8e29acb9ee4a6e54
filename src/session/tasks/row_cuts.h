#pragma once

#include <cstdint>
#include <vector>

#include "formats/csv/dialect.h"
#include "session/tasks/task.h"

namespace calve::session {

// Where a text file may be cut.
struct CutRule {
  // Without a quote, each LF ends a row.
  formats::csv::Dialect dialect{.quote = std::nullopt};
  // The bytes at the top, which stay together.
  uint64_t head_bytes = 0;
};

// About that many slices that make up the file, or none if it is compressed or has no place for a
// cut. Each cut follows an LF. Only a reader that starts at the top can know whether that is inside
// quotes, so it is a guess from the bytes before it, which the slice's reader puts to the test.
std::vector<FileSlice> SliceFile(storage::Storage& storage, const storage::FileInfo& listed,
                                 const CutRule& rule, uint64_t count);

// Whether a reader that started at a row gives this error if its slice ends within one.
bool IsUnclosedQuote(const Error& error, std::string_view file_name);

}  // namespace calve::session
