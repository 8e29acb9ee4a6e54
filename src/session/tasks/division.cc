#include "session/tasks/division.h"

#include <algorithm>

#include "exec/database/database_source.h"

namespace calve::session {
namespace {

constexpr uint64_t kLeastTaskBytes = uint64_t{32} << 20;
// About one data file of the default size.
constexpr uint64_t kMostTaskBytes = uint64_t{2} << 30;

uint64_t DividedUp(uint64_t total, uint64_t divisor) { return (total + divisor - 1) / divisor; }

std::vector<Part> EqualParts(uint64_t items, uint64_t parts) {
  std::vector<Part> divided;
  for (Int128 part = 0; part < std::min(items, parts); ++part) {
    const Int128 count = std::min(items, parts);
    divided.push_back({static_cast<size_t>(items * part / count),
                       static_cast<size_t>(items * (part + 1) / count)});
  }
  return divided;
}

class DatabaseParts final : public Divisible {
 public:
  explicit DatabaseParts(std::shared_ptr<const exec::DatabaseSource> source)
      : source_(std::move(source)) {}

  // The size is not known. A second task for each slot evens out gaps in the keys.
  std::vector<Part> Divide(const Sizing& sizing) override {
    return EqualParts(source_->table().partitions.size(), 2 * sizing.slots);
  }

  Share ShareOf(const Part& part) const override {
    sources::database::Table table = source_->table();
    table.partitions.assign_range(
        std::span(source_->table().partitions).subspan(part.first, part.end - part.first));
    return {.rows = std::move(table)};
  }

  void Absorb(const Part& /*part*/, const TaskResult& result) const override {
    source_->AddBytesRead(result.database_bytes);
  }

 private:
  std::shared_ptr<const exec::DatabaseSource> source_;
};

class RangeParts final : public Divisible {
 public:
  explicit RangeParts(const plan::bound::Range& range) : range_(range) {
    const Int128 span = Int128{range.end} - range.start + range.step - (range.step > 0 ? 1 : -1);
    count_ = static_cast<uint64_t>(std::max<Int128>(span / range.step, 0));
  }

  std::vector<Part> Divide(const Sizing& sizing) override {
    constexpr uint64_t kUsualRowBytes = 64;
    // No range that could be written is longer.
    constexpr uint64_t kMostRows = uint64_t{1} << 42;
    const uint64_t bytes = std::min(count_, kMostRows) * kUsualRowBytes;
    return EqualParts(count_, DividedUp(bytes, sizing.BytesForEachTask(bytes)));
  }

  Share ShareOf(const Part& part) const override {
    const auto at = [&](size_t row) {
      return row < count_ ? static_cast<int64_t>(range_.start + Int128{range_.step} * row)
                          : range_.end;
    };
    return {.rows = plan::bound::Range{at(part.first), at(part.end), range_.step, range_.column}};
  }

 private:
  plan::bound::Range range_;
  uint64_t count_ = 0;
};

}  // namespace

uint64_t Sizing::BytesForEachTask(uint64_t total) const {
  const uint64_t waves = std::max<uint64_t>(1, DividedUp(total, slots * kMostTaskBytes));
  return task_bytes.value_or(std::max(DividedUp(total, waves * slots), kLeastTaskBytes));
}

std::string NameOfSlice(const Part& part) {
  return part.slice->begin == 0 ? part.file_name
                                : Format("{} from byte {}", part.file_name, part.slice->begin);
}

std::vector<Part> PackItems(std::span<const uint64_t> weights, uint64_t weight_for_each) {
  std::vector<Part> parts;
  uint64_t before = 0;
  uint64_t last_place = 0;
  for (size_t item = 0; item < weights.size(); ++item) {
    // An item goes where its middle falls, so that no remainder builds up.
    const uint64_t place = (before + weights[item] / 2) / weight_for_each;
    if (parts.empty() || place != last_place) {
      parts.push_back({.first = item});
    }
    parts.back().end = item + 1;
    before += weights[item];
    last_place = place;
  }
  return parts;
}

DivisiblePtr DivideDatabase(const plan::SourcePtr& source) {
  auto database = std::dynamic_pointer_cast<const exec::DatabaseSource>(source);
  return database ? std::make_shared<DatabaseParts>(std::move(database)) : nullptr;
}

DivisiblePtr DivideRange(const plan::bound::Range& range) {
  return std::make_shared<RangeParts>(range);
}

}  // namespace calve::session
