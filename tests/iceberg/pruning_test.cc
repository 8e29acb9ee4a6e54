#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <ranges>

#include <gtest/gtest.h>

#include "iceberg/file_evaluator.h"
#include "iceberg/parallel_scan.h"
#include "support/iceberg_tables.h"

namespace calve::iceberg {
namespace {

using enum FilterOp;
using testing::IcebergRow;
using testing::Int;
using testing::Text;

struct Column {
  Type type;
  std::vector<Literal> values;
  std::vector<const char*> transforms;
};

std::vector<Literal> Ints(std::initializer_list<int64_t> values) {
  return values | std::views::transform(Int) | std::ranges::to<std::vector>();
}

// Values that lie on both sides of each transform's edges.
std::vector<Column> Columns() {
  constexpr int64_t kDay = 86'400'000'000;
  const auto real = Literal::Floating;
  const auto decimal = Literal::Decimal;
  return {
      {{TypeKind::kInt},
       Ints({INT32_MIN, INT32_MIN + 9, -11, -10, -1, 0, 9, 10, INT32_MAX}),
       {"identity", "bucket[3]", "truncate[10]"}},
      {{TypeKind::kLong}, Ints({INT64_MIN, -1, 0, 6, 7, INT64_MAX}), {"truncate[7]", "void"}},
      {{TypeKind::kDouble},
       {real(-INFINITY), real(-1.5), real(-0.0), real(0.0), real(2), real(INFINITY), real(NAN)},
       {"identity"}},
      {Type::Decimal(5, 2),
       {decimal(-99999), decimal(-500), decimal(-1), decimal(0), decimal(49), decimal(50)},
       {"identity", "bucket[2]", "truncate[50]"}},
      {{TypeKind::kDate}, Ints({-366, -365, -32, -1, 0, 30, 31, 365}), {"year", "month", "day"}},
      {{TypeKind::kTimestampTz},
       Ints({-kDay - 1, -kDay, -1, 0, kDay / 24 - 1, kDay / 24, kDay, 400 * kDay}),
       {"year", "month", "day", "hour"}},
      {{TypeKind::kString},
       {Text(""), Text("a"), Text("ab"), Text("abc"), Text("abd"), Text("b"), Text("é"),
        Text("é😀z"), Text("\U0010ffff\U0010ffffa")},
       {"identity", "bucket[2]", "truncate[1]", "truncate[2]"}},
  };
}

// SQL's three truth values, ordered so that AND is the least and OR the greatest.
enum class Truth { kNo, kUnknown, kYes };

// Evaluates conditions row by row, without any of the code under test.
struct Condition {
  Filter filter;
  std::function<Truth(const IcebergRow&)> truth;
};

bool Holds(FilterOp op, const Literal& value, const std::vector<Literal>& operands) {
  const auto order = [&](const Literal& operand) {
    const bool numbers = value.Fits({TypeKind::kDouble}) && !value.is_nan() && !operand.is_nan();
    return numbers ? value.floating() <=> operand.floating() : value <=> operand;
  };
  switch (op) {
    case kLess:
      return std::is_lt(order(operands[0]));
    case kLessOrEqual:
      return std::is_lteq(order(operands[0]));
    case kStartsWith:
      return value.bytes().starts_with(operands[0].bytes());
    default:
      return std::ranges::any_of(operands,
                                 [&](const auto& each) { return std::is_eq(order(each)); });
  }
}

class Generator {
 public:
  explicit Generator(int seed) : random_(seed) {}

  template <typename Item>
  Item Pick(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }

  TableDefinition Definition() {
    TableDefinition definition;
    for (const Column& column : columns_) {
      const std::string name = Format("c{}", definition.columns.size());
      definition.columns.push_back({.name = name, .type = column.type});
      definition.properties["write.metadata.metrics.column." + name] =
          Pick<std::string>({"none", "counts", "truncate(1)", "truncate(2)", "full"});
      if (random_() % 3 == 0) {
        definition.partitioning.push_back({name, Transform::Parse(Pick(column.transforms))});
      }
    }
    return definition;
  }

  IcebergRow Row() {
    IcebergRow row;
    for (const Column& column : columns_) {
      row.push_back(random_() % 6 == 0 ? Literal() : Pick(column.values));
    }
    return row;
  }

  Condition Tree(int depth) {
    const auto shape = depth == 0 ? 0 : random_() % 4;
    if (shape == 0) {
      return Leaf();
    }
    const Condition left = Tree(depth - 1);
    if (shape == 1) {
      return {Filter::Not(left.filter),
              [=](const IcebergRow& row) { return Truth(2 - static_cast<int>(left.truth(row))); }};
    }
    const Condition right = Tree(depth - 1);
    return {(shape == 2 ? Filter::And : Filter::Or)(left.filter, right.filter),
            [=](const IcebergRow& row) {
              return shape == 2 ? std::min(left.truth(row), right.truth(row))
                                : std::max(left.truth(row), right.truth(row));
            }};
  }

 private:
  Condition Leaf() {
    const size_t index = random_() % columns_.size();
    const Column& column = columns_[index];
    const FilterOp special = column.type.is_floating()               ? kIsNan
                             : column.type.kind == TypeKind::kString ? kStartsWith
                                                                     : kEqual;
    const auto op = Pick<FilterOp>({kIsNull, kLess, kLessOrEqual, kEqual, kIn, special});
    std::vector<Literal> operands(op == kIn ? 2 : op >= kLess ? 1 : 0);
    std::ranges::generate(operands, [&] { return Pick(column.values); });
    return {Filter::Predicate(op, static_cast<FieldId>(index + 1), operands),
            [=](const IcebergRow& row) {
              const Literal& value = row[index];
              if (op >= kLess && value.is_null()) {
                return Truth::kUnknown;
              }
              const bool holds = op == kIsNull  ? value.is_null()
                                 : op == kIsNan ? value.is_nan()
                                                : Holds(op, value, operands);
              return holds ? Truth::kYes : Truth::kNo;
            }};
  }

  std::mt19937 random_;
  std::vector<Column> columns_ = Columns();
};

TEST(Pruning, NeverDropsAFileWithAMatchNorClaimsOneWithAMiss) {
  int pruned = 0;
  int manifests_pruned = 0;
  int claimed = 0;
  for (int seed = 0; seed < testing::SeedCount(25); ++seed) {
    Generator generator(seed);
    const testing::TempFolder folder;
    Table table = testing::CreateTable(folder, generator.Definition());
    std::map<std::string, std::vector<IcebergRow>> rows_of;
    Transaction transaction(table);
    for (const int row_count : {1, 2, 12}) {
      std::map<PartitionValues, std::vector<IcebergRow>> partitions;
      for (int i = 0; i < row_count; ++i) {
        const IcebergRow row = generator.Row();
        partitions[testing::PartitionOf(table.metadata(), row)].push_back(row);
      }
      std::vector<DataFile> files;
      for (const auto& [partition, rows] : partitions) {
        rows_of[files.emplace_back(testing::DescribeRows(table.metadata(), rows)).path] = rows;
      }
      transaction.Append(files);
    }
    table = transaction.Commit();
    const std::vector<DataFile> all = testing::FilesOf(testing::Plan(table));
    ASSERT_EQ(all.size(), rows_of.size());

    const Schema& schema = table.metadata().schema();
    for (int i = 0; i < 200; ++i) {
      const Condition condition = generator.Tree(i % 3);
      SCOPED_TRACE(Format("seed {}: {}", seed, condition.filter.ToString(schema)));
      const FileEvaluator evaluator(table.metadata(), schema, condition.filter);
      // Planning reads manifests, which is the slow part.
      const auto plan =
          i < 15 ? std::optional(testing::Plan(table, condition.filter)) : std::nullopt;
      manifests_pruned += plan ? plan->counts.manifests_pruned : 0;
      const auto planned = plan ? testing::FilesOf(*plan) : std::vector<DataFile>();
      for (const DataFile& file : all) {
        const auto matches = std::ranges::count(rows_of[file.path], Truth::kYes, condition.truth);
        const bool kept = plan ? std::ranges::contains(planned, file.path, &DataFile::path)
                               : evaluator.MightMatch(file);
        const bool whole = evaluator.MustMatch(file);
        ASSERT_TRUE(kept || matches == 0);
        ASSERT_TRUE(!whole || matches == file.record_count);
        pruned += !kept;
        claimed += whole;
      }
    }
  }
  EXPECT_GT(pruned, 5000);
  EXPECT_GT(claimed, 5000);
  EXPECT_GT(manifests_pruned, 20);
}

TEST(Pruning, CountsManifestsAndFiles) {
  const testing::TempFolder folder;
  Table table = testing::CreateTable(folder, testing::IdsByKind());
  table = testing::AppendIds(table, "a", {1, 2});
  table = testing::AppendIds(table, "a", {5, 6, 7});
  table = testing::AppendIds(table, "b", {5});
  const ScanPlan plan = testing::Plan(table, Filter::And(Filter::Predicate(kEqual, 2, {Text("a")}),
                                                         Filter::Predicate(kGreater, 1, {Int(2)})));
  EXPECT_EQ(plan.record_count, 3);
  EXPECT_EQ(plan.counts.manifests, 3);
  EXPECT_EQ(plan.counts.manifests_pruned, 1);
  EXPECT_EQ(plan.counts.files, 3);
  EXPECT_EQ(plan.counts.files_pruned, 2);

  const TableMetadata& metadata = table.metadata();
  EXPECT_EQ(testing::FilesOf(
                PlanScanOnThreads(table, metadata.current_snapshot(), metadata.schema(), {}, 3)),
            testing::FilesOf(testing::Plan(table)));
}

TEST(Pruning, AFileThatIsKeptIsWholeWhateverComesBeforeIt) {
  const testing::TempFolder folder;
  const Table empty = testing::CreateTable(folder, testing::IdsByKind({{"format-version", "3"}}));
  std::vector<DataFile> files;
  for (const int64_t id : {1, 9, 9, 1, 1, 9}) {
    files.push_back(testing::WriteIds(empty, "a", {id, id + 1}));
  }
  Transaction transaction(empty);
  transaction.Append(files);
  const Table table = transaction.Commit();

  const std::vector<DataFile> kept =
      testing::FilesOf(testing::Plan(table, Filter::Predicate(kGreater, 1, {Int(5)})));
  const std::vector<DataFile> all = testing::FilesOf(testing::Plan(table));
  ASSERT_EQ(kept, (std::vector{all[1], all[2], all[5]}));
  EXPECT_EQ(kept[2].metrics, files[5].metrics);
  EXPECT_EQ(kept[2].first_row_id, 10);
}

TEST(Pruning, AWholeDayMatchesItsPartitionWithoutMetrics) {
  constexpr int64_t kDay = 86'400'000'000;
  const TableMetadata table =
      NewTableMetadata({.columns = {{.name = "ts", .type = {TypeKind::kTimestampTz}}},
                        .partitioning = {{"ts", {TransformKind::kDay}}},
                        .properties = {{"write.metadata.metrics.default", "none"}}});
  const FileEvaluator second_day(table, table.schema(),
                                 Filter::And(Filter::Predicate(kGreaterOrEqual, 1, {Int(kDay)}),
                                             Filter::Predicate(kLess, 1, {Int(2 * kDay)})));
  EXPECT_FALSE(second_day.MightMatch(testing::DescribeRows(table, {{Int(kDay - 1)}})));
  EXPECT_TRUE(second_day.MustMatch(testing::DescribeRows(table, {{Int(kDay)}})));
  EXPECT_FALSE(second_day.MightMatch(testing::DescribeRows(table, {{Int(2 * kDay)}})));
}

}  // namespace
}  // namespace calve::iceberg
