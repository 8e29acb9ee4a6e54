#include "formats/parquet/column_encoder.h"

#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/text_ref.h"
#include "support/testing.h"

namespace calve::formats::parquet {
namespace {

using namespace std::string_literals;
using calve::testing::ErrorOf;
using ::testing::HasSubstr;

using Levels = std::vector<uint32_t>;

Field Column(Kind kind) { return {.name = "c", .kind = kind}; }

template <typename Value>
ChunkMetadata Encode(const Field& field, const std::vector<Value>& values,
                     const WriterOptions& options = {}, const uint64_t* validity = nullptr) {
  const Schema schema({field});
  Workspace workspace(options);
  ColumnEncoder encoder(schema.leaves()[0], workspace);
  const ColumnView column{.values = values.data(), .validity = validity};
  encoder.Append({&column, 1}, {.count = values.size()});
  return encoder.Finish();
}

std::vector<int32_t> Draw(size_t count, uint32_t distinct) {
  std::mt19937 random(distinct);
  std::vector<int32_t> values(count);
  for (int32_t& value : values) {
    value = static_cast<int32_t>(random() % distinct);
  }
  return values;
}

TEST(ColumnEncoder, KeepsADictionaryThatWillFitThoughTheFirstPageIsMostlyNew) {
  const ChunkMetadata chunk = Encode(Column(Kind::kInt32), Draw(100'000, 80'000));
  EXPECT_EQ(chunk.index_pages, 5);
  EXPECT_EQ(chunk.plain_pages, 0);
}

TEST(ColumnEncoder, CompressesHarderOnlyWhereThatSavesATenth) {
  const auto bytes_by_level = [](uint32_t vocabulary, std::optional<int> level) {
    const std::vector<int32_t> words = Draw(200'000, vocabulary);
    std::vector<std::string> texts(words.size() / 5);
    for (size_t i = 0; i < words.size(); ++i) {
      texts[i / 5] += std::to_string(words[i] * 0x9e3779b97f4a7c15) + ' ';
    }
    std::vector<TextRef> values(texts.size());
    std::ranges::transform(texts, values.begin(), TextRef::Of);
    return Encode(Column(Kind::kString), values, {.compression_level = level}).bytes();
  };
  EXPECT_LT(bytes_by_level(10'000, std::nullopt), bytes_by_level(10'000, 1) * 19 / 20);
  EXPECT_EQ(bytes_by_level(INT32_MAX, std::nullopt), bytes_by_level(INT32_MAX, 1));
}

TEST(ColumnEncoder, LeavesNoTraceOfADictionaryForEverGrowingValues) {
  std::vector<int32_t> values(100'000);
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<int32_t>(i / 4);
  }
  const ChunkMetadata chunk = Encode(Column(Kind::kInt32), values);
  EXPECT_EQ(chunk.dictionary_bytes, 0U);
  EXPECT_EQ(chunk.plain_pages, 5);
}

TEST(ColumnEncoder, TurnsToPlainPagesWhenTheDictionaryFills) {
  std::vector<int32_t> values = Draw(60'000, 10);
  std::iota(values.begin() + 40'000, values.end(), -10'000);
  const ChunkMetadata chunk = Encode(Column(Kind::kInt32), values, {.dictionary_bytes = 1000});
  EXPECT_EQ(chunk.index_pages, 2);
  EXPECT_EQ(chunk.plain_pages, 1);
  EXPECT_TRUE(chunk.statistics.bounds->min == Bound(Int128{-10'000}));
  EXPECT_TRUE(chunk.statistics.bounds->max == Bound(Int128{9'999}));
}

TEST(ColumnEncoder, EndsPagesAtTheirSize) {
  const ChunkMetadata chunk =
      Encode(Column(Kind::kInt32), Draw(1024, 1 << 30), {.page_bytes = 256});
  EXPECT_EQ(chunk.plain_pages, 16);
}

TEST(Statistics, CountNansAndKeepThemAndTheirChunksBoundsOutOfTheFooter) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const uint64_t validity = 0b01111;
  const Statistics statistics =
      Encode(Column(Kind::kDouble), std::vector{nan, -2.5, -nan, 1.0, 99.0}, {}, &validity)
          .statistics;
  EXPECT_EQ(statistics.value_count, 5);
  EXPECT_EQ(statistics.null_count, 1);
  EXPECT_EQ(statistics.nan_count, 2);
  EXPECT_EQ(std::get<double>(statistics.bounds->min), -2.5);
  EXPECT_EQ(std::get<double>(statistics.bounds->max), 1.0);
  EXPECT_FALSE(FooterBounds(Column(Kind::kDouble), statistics));
  EXPECT_FALSE(Encode(Column(Kind::kDouble), std::vector{nan}).statistics.bounds);
}

TEST(Statistics, KeepTheSignOfZeroButWidenItInTheFooter) {
  const Field field = Column(Kind::kFloat);
  Statistics statistics = Encode(field, std::vector{0.0F}).statistics;
  EXPECT_FALSE(std::signbit(std::get<double>(statistics.bounds->min)));
  EXPECT_EQ(FooterBounds(field, statistics), std::pair("\0\0\0\x80"s, "\0\0\0\0"s));
  statistics.Merge(Encode(field, std::vector{-0.0F}).statistics);
  EXPECT_TRUE(std::signbit(std::get<double>(statistics.bounds->min)));
  EXPECT_FALSE(std::signbit(std::get<double>(statistics.bounds->max)));
}

TEST(Statistics, OrderWideDecimalsAsSignedNumbers) {
  const Field field{.name = "c", .kind = Kind::kDecimal, .precision = 19};
  const Statistics statistics = Encode(field, std::vector<Int128>{3, -500, 256}).statistics;
  EXPECT_EQ(FooterBounds(field, statistics),
            std::pair("\xff\xff\xff\xff\xff\xff\xff\xfe\x0c"s, "\0\0\0\0\0\0\0\x01\0"s));
}

TEST(Statistics, OrderTextAsUnsignedBytesPastACommonPrefix) {
  const std::vector<std::string> texts = {"same prefix, b", "same prefix, \xc3\xa9",
                                          "same prefix, a", "same prefix, a\0"s, "same prefix, z"};
  std::vector<TextRef> values(texts.size());
  std::ranges::transform(texts, values.begin(), TextRef::Of);
  const Field field = Column(Kind::kString);
  EXPECT_EQ(FooterBounds(field, Encode(field, values).statistics), std::pair(texts[2], texts[1]));
}

TEST(ColumnEncoder, NamesTheColumnOfABadValue) {
  const std::vector values = {TextRef::Of("abc")};
  const uint64_t no_values = 0;
  EXPECT_THAT(ErrorOf([&] { Encode(Column(Kind::kUuid), values); }),
              HasSubstr("'abc' for `c` is not a uuid"));
  EXPECT_THAT(ErrorOf([&] { Encode({.name = "c", .kind = Kind::kFixed, .length = 4}, values); }),
              HasSubstr("`c` holds exactly 4 bytes, and a value has 3"));
  EXPECT_THAT(ErrorOf([&] {
                Encode({.name = "c", .kind = Kind::kString, .required = true}, values, {},
                       &no_values);
              }),
              HasSubstr("[NOT_NULL_ASSERT_VIOLATION]"));
}

// Rows: [[1, NULL], []], NULL, [], [NULL, [2]]. What lies under a NULL is out of range.
TEST(Shredder, GivesLevelsForListsOfLists) {
  const Field inner{.name = "element", .kind = Kind::kList, .children = {Column(Kind::kInt32)}};
  const Schema schema({{.name = "outer", .kind = Kind::kList, .children = {inner}}});
  const std::vector<ListEntry> outer_lists = {{2, 2}, {99, 99}, {0, 0}, {0, 2}};
  const std::vector<ListEntry> inner_lists = {{99, 99}, {0, 1}, {1, 2}, {3, 0}};
  const std::vector<uint64_t> validity = {0b1101, 0b1110, 0b011};
  const ColumnView leaf{.validity = &validity[2]};
  const ColumnView column{
      outer_lists.data(), &validity[0], {{inner_lists.data(), &validity[1], {leaf}}}};

  Shredder shredder;
  const Shreds shreds = shredder.Shred(schema.leaves()[0], {&column, 1}, {.count = 4});
  EXPECT_EQ(Levels(std::from_range, shreds.repetitions), (Levels{0, 2, 1, 0, 0, 0, 1}));
  EXPECT_EQ(Levels(std::from_range, shreds.definitions), (Levels{5, 4, 3, 0, 1, 2, 5}));
  ASSERT_EQ(shreds.values.count, 2U);
  EXPECT_EQ(shreds.values[0], 1U);
  EXPECT_EQ(shreds.values[1], 0U);
}

TEST(Shredder, LetsARequiredFieldBeNullOnlyUnderANullParent) {
  const Schema schema(
      {{.name = "s", .kind = Kind::kStruct, .children = {{.name = "x", .required = true}}}});
  const std::vector<uint64_t> validity = {0b101, 0b001};
  const ColumnView column{.validity = &validity[0], .children = {{.validity = &validity[1]}}};
  Shredder shredder;
  EXPECT_EQ(shredder.Shred(schema.leaves()[0], {&column, 1}, {.count = 2}).values.count, 1U);
  EXPECT_THAT(ErrorOf([&] { shredder.Shred(schema.leaves()[0], {&column, 1}, {.count = 3}); }),
              HasSubstr("non-nullable field: `s.x`"));
}

TEST(Schema, GivesDecimalsTheWidthsOfTheIcebergSpecification) {
  const auto width = [](int digits) {
    return PlainWidth({.kind = Kind::kDecimal, .precision = digits});
  };
  EXPECT_EQ(
      (std::vector{width(1), width(9), width(10), width(18), width(19), width(22), width(38)}),
      (std::vector<size_t>{4, 4, 8, 8, 9, 10, 16}));
}

}  // namespace
}  // namespace calve::formats::parquet
