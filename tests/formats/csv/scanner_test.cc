#include "formats/csv/scanner.h"

#include <random>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unicode/utf8.h>

#include "formats/csv/csv_testing.h"
#include "formats/csv/utf8.h"
#include "support/testing.h"

namespace calve::formats::csv {
namespace {

using calve::testing::ErrorOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const FieldFormat kText{.kind = FieldKind::kText};
const FieldFormat kInteger{.kind = FieldKind::kInteger};

// Reads one character at a time, and shares no code with the scanner.
class PlainReader {
 public:
  PlainReader(std::string text, const Dialect& dialect)
      : text_(std::move(text)), dialect_(dialect) {}

  std::vector<TextRow> ReadRows() {
    std::vector<TextRow> rows;
    while (at_ < text_.size()) {
      if (text_[at_] == dialect_.comment || AtLineEnd()) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size()) + 1;
        continue;
      }
      rows.push_back({ReadField()});
      while (!AtLineEnd()) {
        ++at_;
        rows.back().push_back(ReadField());
      }
    }
    return rows;
  }

 private:
  bool AtLineEnd() const { return at_ >= text_.size() || text_[at_] == '\r' || text_[at_] == '\n'; }

  std::optional<std::string> ReadField() {
    while (dialect_.trim_leading && text_[at_] == ' ') {
      ++at_;
    }
    std::string value;
    if (text_[at_] != dialect_.quote) {
      while (!AtLineEnd() && text_[at_] != dialect_.separator) {
        value += text_[at_++];
      }
      return value.empty() ? std::nullopt : std::optional(value);
    }
    for (++at_; text_[at_] != '"' || text_[at_ + 1] == '"'; ++at_) {
      at_ += text_[at_] == '"' || text_[at_] == dialect_.escape ? 1 : 0;
      value += text_[at_];
    }
    ++at_;
    return value;
  }

  std::string text_;
  Dialect dialect_;
  size_t at_ = 0;
};

class RandomCsv {
 public:
  RandomCsv(unsigned seed, const Dialect& dialect) : random_(seed), dialect_(dialect) {}

  std::string File(size_t rows, size_t columns) {
    std::string text;
    for (size_t row = 0; row < rows; ++row) {
      text += row == 0 ? "" : Pick({"\n", "\n", "\r\n", "\r", "\n\n"});
      text += dialect_.comment ? Pick({"", "", "# it's \"odd,\n"}) : "";
      for (size_t column = 0; column < columns; ++column) {
        text += (column == 0 ? "" : std::string(1, dialect_.separator)) + Field();
      }
    }
    return text + Pick({"", "\n", "\r\n", "\r"});
  }

 private:
  std::string Pick(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  std::string Field() {
    const bool is_quoted = dialect_.quote && random_() % 2 == 0;
    std::string text = is_quoted ? "\"" : "";
    for (size_t count = random_() % 6; count > 0; --count) {
      text += is_quoted ? Pick({"a", "\"\"", ",", ";", "\n", "\r\n", "\r", "\\\\", "語", "#", " ",
                                dialect_.escape ? "\\\"" : "0123456789abcdef"})
                        : Pick({"a", "b\"", "c\"\"", "é", "😀", "d#", "e ", "\\", "0123456789"});
    }
    return (dialect_.trim_leading ? Pick({"", " ", "  "}) : "") + text + (is_quoted ? "\"" : "");
  }

  std::mt19937 random_;
  Dialect dialect_;
};

TEST(CsvScanner, AgreesWithAPlainReaderAtEveryBlockBoundary) {
  const std::vector<Dialect> dialects = {{},
                                         {.separator = ';', .escape = '\\'},
                                         {.comment = '#', .trim_leading = true},
                                         {.separator = '\t', .quote = std::nullopt}};
  ForEachInstructionSet([&] {
    for (int seed = 0; seed < calve::testing::SeedCount(12); ++seed) {
      const Dialect& dialect = dialects[seed % dialects.size()];
      const std::string text = RandomCsv(seed, dialect).File(10, 3);
      const std::vector<TextRow> expected = PlainReader(text, dialect).ReadRows();
      ASSERT_EQ(expected.size(), 10);
      ScanSpec spec = SpecFor({kText, kText, kText}, dialect);
      spec.skip_empty_rows = false;
      for (spec.block_size = 1; spec.block_size <= text.size() + 1; ++spec.block_size) {
        ASSERT_EQ(ScanAll(spec, text), expected) << seed << ", blocks of " << spec.block_size;
      }
    }
  });
}

TEST(CsvScanner, TellsADoubledQuoteFromALoneOneAtEveryPlaceInAField) {
  ForEachInstructionSet([] {
    for (size_t before = 0; before < 50; ++before) {
      const std::string start(before, 'x');
      EXPECT_THAT(ScanAll(SpecFor({kText, kText}), '"' + start + R"(""""","""y""")"),
                  ElementsAre(TextRow{start + "\"\"", "\"y\""}));
      EXPECT_THAT(ErrorOf([&] { ScanAll(SpecFor({kText}), '"' + start + R"("y"z")"); }),
                  HasSubstr("has text after its closing quote"));
    }
  });
}

TEST(CsvScanner, KeepsOrderAcrossBatchesAndThreads) {
  const std::string text = RandomCsv(99, {}).File(9000, 2);
  ScanSpec spec = SpecFor({kText, kText});
  spec.skip_empty_rows = false;
  for (const size_t block_size : {size_t{1000}, kDefaultBlockSize}) {
    spec.block_size = block_size;
    EXPECT_EQ(ScanAll(spec, text, 4), PlainReader(text, {}).ReadRows());
  }
}

TEST(CsvScanner, EveryThreadThatFailsNamesTheFirstBadRow) {
  ScanSpec spec = SpecFor({kInteger});
  spec.block_size = 4;
  const auto storage = StorageHolding("1\n2\n3\nx\ny\n4\n\"open");
  std::array<int64_t, kBatchRows> values{};
  std::array<uint64_t, kBatchRows / kTileRows> validity{};
  const std::vector<ColumnOutput> outputs = {{values.data(), validity.data()}};
  BlockQueue queue(spec, *storage);
  Scanner first(spec, queue, {0});
  ASSERT_EQ(first.Read(outputs), 2);
  for (int i = 0; i < 3; ++i) {
    Scanner later(spec, queue, {0});
    EXPECT_THAT(ErrorOf([&] { later.Read(outputs); }), HasSubstr("line 4, column `c0`: 'x'"));
  }
}

TEST(CsvScanner, CountsLinesInsideQuotesAndOfEveryEnding) {
  const std::string text = "\"a\r\nb\",1\r\nc,2\rd,3\n\n\"e\nf\",x\ng,y\n";
  ScanSpec spec = SpecFor({kText, kInteger});
  for (spec.block_size = 1; spec.block_size < text.size(); ++spec.block_size) {
    ASSERT_THAT(ErrorOf([&] { ScanAll(spec, text); }), HasSubstr("line 7, column `c1`: 'x'"));
  }
}

TEST(CsvScanner, NamesWhatIsWrongWithARow) {
  const auto error = [](const std::string& text) {
    return ErrorOf([&] { ScanAll(SpecFor({kText, kText}), "a,b\n" + text); });
  };
  EXPECT_THAT(error("a\n"), HasSubstr("line 2: the row has 1 field, not 2, so column `c1` is"));
  EXPECT_THAT(error("a,b,,d\n"), HasSubstr("line 2: the row has 4 fields, not 2, so 'd' has no"));
  EXPECT_THAT(error("a,\"b\nc,d\n"), HasSubstr("line 2: a quote in this row is never closed"));
  EXPECT_THAT(error("a,\"b\"c\n"), HasSubstr("line 2, column `c1`: '\"b\"c' has text after"));
  EXPECT_THAT(error("a,\"b\"c\"\n"), HasSubstr("has text after its closing quote"));
  EXPECT_THAT(error("a,b\nc,caf\xE9\n"), HasSubstr("line 3: the text is not UTF-8 (byte 0xE9)"));
}

TEST(CsvScanner, StopsAtTheRowLimit) {
  const std::string text = "a\n\"" + std::string(kMaxRowBytes + 10, '\n');
  EXPECT_THAT(ErrorOf([&] { ScanAll(SpecFor({kText}), text); }),
              HasSubstr("line 2: this row is longer than the limit of 64 MiB"));
}

TEST(CsvScanner, SkipsEmptyRowsAndTrailingEmptyFields) {
  EXPECT_THAT(ScanAll(SpecFor({kText, kText}), "a,b,,\n,\n\n  \n,,,\n\"\",\n"),
              ElementsAre(TextRow{"a", "b"}, TextRow{"", std::nullopt}));
}

TEST(CsvScanner, AnEmptyLineIsNullInAFileOfOneColumn) {
  EXPECT_THAT(ScanAll(SpecFor({kText}), "a\r\n\r\nb\r\n"),
              ElementsAre(TextRow{"a"}, TextRow{std::nullopt}, TextRow{"b"}));
}

TEST(CsvScanner, QuotesKeepTextFromBeingTheNullValue) {
  ScanSpec spec = SpecFor({kText, kText, kInteger, kInteger});
  spec.values.null_value = "-1";
  EXPECT_THAT(ScanAll(spec, "-1,\"-1\",-1,\"-1\"\n"),
              ElementsAre(TextRow{std::nullopt, "-1", std::nullopt, std::nullopt}));
}

TEST(CsvUtf8, FindsWhatIcuFinds) {
  const std::vector<std::string> valid = {"a", "é", "語", "😀", "\uD7FF", "\U0010FFFF", "\u0800"};
  const std::string edges = "\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xE0\xED\xEF\xF0\xF4\xF5\xFF";
  ForEachInstructionSet([&] {
    std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
    for (int trial = 0; trial < 3000; ++trial) {
      std::string text;
      for (size_t count = random() % 90; count > 0; --count) {
        text += valid[random() % valid.size()];
      }
      if (!text.empty() && trial % 4 != 0) {
        text[random() % text.size()] = edges[random() % edges.size()];
      }
      std::optional<size_t> expected;
      for (size_t offset = 0; offset < text.size() && !expected;) {
        const size_t start = offset;
        UChar32 code_point = 0;
        // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): it is within ICU's macro.
        U8_NEXT(text, offset, text.size(), code_point);
        expected = code_point < 0 ? std::optional(start) : std::nullopt;
      }
      PaddedBuffer buffer;
      buffer.Reserve(text.size());
      ASSERT_EQ(FindInvalidUtf8({buffer.data(), text.copy(buffer.data(), text.size())}), expected);
    }
  });
}

}  // namespace
}  // namespace calve::formats::csv
