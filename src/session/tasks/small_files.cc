#include "session/tasks/small_files.h"

#include <algorithm>
#include <iterator>

#include "exec/sink/file_options.h"

namespace calve::session {
namespace {

// A file is small below this share of the target size. Without partitions there is only one for
// each task, and to merge all but the tiny ones would double the cost of most loads.
constexpr int64_t kSmallShare = 4;
constexpr int64_t kSmallShareWithoutPartitions = 64;

// Files of one partition that fit in one.
struct FileBin {
  std::vector<iceberg::DataFile> files;
  int64_t bytes = 0;
};

}  // namespace

SmallFiles FindSmallFiles(std::vector<iceberg::DataFile> files, const iceberg::TableMetadata& table,
                          const Sizing& sizing) {
  const auto target = static_cast<int64_t>(exec::TableFileOptions(table.properties).file_bytes);
  const int64_t small =
      target / (table.spec().is_unpartitioned() ? kSmallShareWithoutPartitions : kSmallShare);
  std::ranges::stable_sort(files, {}, &iceberg::DataFile::partition);
  SmallFiles found;
  std::vector<FileBin> bins;
  for (iceberg::DataFile& file : files) {
    if (file.file_size >= small) {
      found.others.push_back(std::move(file));
      continue;
    }
    if (bins.empty() || bins.back().files.front().partition != file.partition ||
        bins.back().bytes + file.file_size > target) {
      bins.emplace_back();
    }
    bins.back().bytes += file.file_size;
    bins.back().files.push_back(std::move(file));
  }
  std::vector<FileBin> merged;
  std::vector<uint64_t> weights;
  uint64_t total = 0;
  for (FileBin& bin : bins) {
    if (bin.files.size() == 1) {
      found.others.push_back(std::move(bin.files.front()));
    } else {
      total += weights.emplace_back(bin.bytes * kCompression);
      merged.push_back(std::move(bin));
    }
  }
  for (const Part& part : PackItems(weights, sizing.BytesForEachTask(total))) {
    std::vector<iceberg::DataFile>& group = found.groups.emplace_back();
    for (size_t bin = part.first; bin < part.end; ++bin) {
      std::ranges::move(merged[bin].files, std::back_inserter(group));
    }
  }
  return found;
}

}  // namespace calve::session
