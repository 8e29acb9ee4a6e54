#include "session/tasks/table_tasks.h"

#include <algorithm>
#include <iterator>
#include <ranges>

#include "exec/sink/iceberg_sink.h"
#include "iceberg/cleanup.h"
#include "iceberg/location_provider.h"
#include "session/tasks/dispatch.h"
#include "session/tasks/shipping.h"
#include "session/tasks/small_files.h"

namespace calve::session {
namespace {

std::string AnyDataLocation(const iceberg::Table& table) {
  return iceberg::LocationProvider(table.metadata()).DataLocation("", "file");
}

OnTasks<std::vector<Fragment>> FindWriteFragments(Session& session, const ResultSet& rows,
                                                  const iceberg::Table& target, Sorting sorting) {
  if (sorting == Sorting::kOfAllRows && !target.metadata().sort_order().fields.empty()) {
    return std::unexpected("the table's sort order needs a shuffle");
  }
  return FindFragments(session, rows);
}

// Runs tasks that write data files for one table.
class DataFileTasks {
 public:
  DataFileTasks(Session& session, const plan::Settings& settings, const iceberg::Table& target,
                const iceberg::SortOrder& order)
      : session_(session),
        target_(WithoutHistory(target)),
        order_(order),
        dispatch_(session, settings) {}

  void Write(const std::vector<Fragment>& fragments, TaskFiles& written) {
    TaskFiles first(target_.storage());
    Run(dispatch_.Divide(fragments, OutputWith(std::nullopt)), first);
    dispatch_.TrackRows();
    SmallFiles found = FindSmallFiles(first.Take(), target_.metadata(), dispatch_.sizing());
    written.Add(std::move(found.others));
    for (const std::vector<iceberg::DataFile>& group : found.groups) {
      first.Add(group);
    }
    std::vector<TaskPlan> merges;
    merges.reserve(found.groups.size());
    for (std::vector<iceberg::DataFile>& group : found.groups) {
      merges.push_back(PlanWhole(Read(std::move(group)), std::nullopt));
    }
    Run(std::move(merges), written);
  }

  void Rewrite(std::span<const RewriteTask> tasks, TaskFiles& written) {
    std::vector<TaskPlan> plans;
    for (const RewriteTask& task : tasks) {
      plans.push_back(PlanWhole(task.rows, task.file_limit));
    }
    Run(std::move(plans), written);
    dispatch_.TrackRows();
  }

 private:
  std::function<TaskOutput()> OutputWith(std::optional<int64_t> file_limit) const {
    return [this, file_limit] {
      TableOutput output{{target_.name(), target_.metadata()}, order_};
      AddBucket(*target_.storage(), AnyDataLocation(target_), output.table.buckets);
      if (file_limit) {
        output.table.metadata.properties["write.target-file-size-bytes"] =
            std::to_string(*file_limit);
      }
      return output;
    };
  }

  ResultSet Read(std::vector<iceberg::DataFile> files) const {
    auto tasks = std::make_shared<std::vector<iceberg::ScanTask>>();
    for (iceberg::DataFile& file : files) {
      tasks->push_back({std::move(file)});
    }
    return session_.Analyze(
        {plan::Scan{exec::MakeIcebergTaskSource(target_, tasks, target_.metadata().schema())}});
  }

  TaskPlan PlanWhole(const ResultSet& rows, std::optional<int64_t> file_limit) const {
    const Fragment fragment = FindFragments(session_, rows).value().at(0);
    return {fragment, fragment.source->Divide({.task_bytes = UINT64_MAX}).at(0),
            OutputWith(file_limit)};
  }

  void Run(std::vector<TaskPlan> plans, TaskFiles& written) {
    const auto accept = [&](const Part& /*part*/, TaskResult& result) {
      if (!result.data_files.empty()) {
        const std::string path = result.data_files.front().path;
        written.Add(std::move(result.data_files));
        CheckShared(*target_.storage(), path);
      }
    };
    const auto discard = [&](const TaskResult& result) {
      TaskFiles(target_.storage()).Add(result.data_files);
    };
    dispatch_.Run(std::move(plans), {accept, discard});
  }

  Session& session_;
  iceberg::Table target_;
  const iceberg::SortOrder& order_;
  Dispatch dispatch_;
};

}  // namespace

TaskFiles::~TaskFiles() {
  const std::vector<std::string> paths(std::from_range,
                                       std::views::transform(files_, &iceberg::DataFile::path));
  iceberg::DeleteQuietly(*storage_, paths);
}

void TaskFiles::Add(std::vector<iceberg::DataFile> files) {
  if (files_.empty()) {
    files_ = std::move(files);
  } else {
    std::ranges::move(files, std::back_inserter(files_));
  }
}

bool WriteAsTasks(Session& session, const ResultSet& rows, const iceberg::Table& target,
                  Sorting sorting, TaskFiles& written) {
  if (session.cluster() == nullptr) {
    return false;
  }
  const auto fragments = FindWriteFragments(session, rows, target, sorting);
  if (!fragments) {
    WarnOfDriver(session, rows, fragments.error());
    return false;
  }
  // It refuses what it cannot write, before any task starts.
  exec::MakeIcebergSink(target);
  DataFileTasks(session, rows.settings, target, target.metadata().sort_order())
      .Write(*fragments, written);
  return true;
}

bool MarkAsTasks(Session& session, const ResultSet& rows, exec::RowMarks& marks) {
  if (session.cluster() == nullptr) {
    return false;
  }
  const auto fragments = FindFragments(session, rows);
  if (!fragments) {
    WarnOfDriver(session, rows, fragments.error());
    return false;
  }
  const auto accept = [&](const Part& part, TaskResult& result) {
    for (size_t file = part.first; file < part.end; ++file) {
      marks.changed.at(file).Add(
          iceberg::PositionSet::Deserialize(result.marks.at(file - part.first)).value());
    }
    marks.deleted += result.rows_deleted;
    marks.updated += result.rows_updated;
  };
  Dispatch dispatch(session, rows.settings);
  dispatch.Run(dispatch.Divide(*fragments, [] { return MarksOutput(); }), {accept});
  dispatch.TrackRows();
  return true;
}

std::vector<exec::ScanTasks> ShareOutFiles(const std::vector<iceberg::ScanTask>& files,
                                           int64_t count) {
  std::vector<uint64_t> sizes;
  uint64_t total = 0;
  for (const iceberg::ScanTask& task : files) {
    total += sizes.emplace_back(std::max<int64_t>(task.file.file_size, 0));
  }
  std::vector<exec::ScanTasks> runs;
  for (const Part& part : PackItems(sizes, total / count + 1)) {
    runs.push_back(std::make_shared<std::vector<iceberg::ScanTask>>(
        std::from_range, std::span(files).subspan(part.first, part.end - part.first)));
  }
  return runs;
}

std::vector<iceberg::DataFile> RewriteAsTasks(Session& session, std::span<const RewriteTask> tasks,
                                              const iceberg::Table& target,
                                              const iceberg::SortOrder& order) {
  TaskFiles written(target.storage());
  DataFileTasks(session, session.CurrentSettings(), target, order).Rewrite(tasks, written);
  return written.Take();
}

std::string DescribePlacement(Session& session, const ResultSet& rows, std::string_view work,
                              const iceberg::Table* target) {
  if (session.cluster() == nullptr) {
    return "";
  }
  const auto fragments = target != nullptr
                             ? FindWriteFragments(session, rows, *target, Sorting::kOfAllRows)
                             : FindFragments(session, rows);
  return fragments ? Format("Ray: {} runs as tasks\n", work)
                   : Format("Ray: {} runs on the driver, because {}\n", work, fragments.error());
}

}  // namespace calve::session
