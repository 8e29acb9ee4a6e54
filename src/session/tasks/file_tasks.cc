#include "session/tasks/file_tasks.h"

#include <algorithm>
#include <ranges>

#include "common/log.h"
#include "common/uuid.h"
#include "exec/rows.h"
#include "formats/parquet/file_joiner.h"
#include "session/tasks/dispatch.h"
#include "storage/at_once.h"

namespace calve::session {
namespace {

// What a file of no rows holds.
std::string HeaderOf(Session& session, const exec::TextFormat& format, plan::Schema stored) {
  std::string header;
  const plan::Scan nothing{exec::MakeRowSource("Header", std::move(stored), {})};
  const ResultSet rows = session.Analyze({nothing});
  session.engine().Run(
      rows.query, rows.settings,
      *exec::MakeTextSink(format, [&](std::string_view bytes) { header += bytes; }));
  return header;
}

void CopyBytes(Session& session, storage::InputFile& file, uint64_t begin, uint64_t end,
               const std::function<void(std::string_view)>& write) {
  constexpr uint64_t kStep = 4 << 20;
  constexpr uint64_t kAhead = 8 * kStep;
  std::string bytes;
  uint64_t fetched = begin;
  for (uint64_t offset = begin; offset < end; offset += kStep) {
    session.engine().CheckInterrupt();
    for (; fetched < std::min(end, offset + kAhead); fetched += kStep) {
      file.Prefetch(fetched, std::min(kStep, end - fetched));
    }
    bytes.resize(std::min(kStep, end - offset));
    file.ReadAt(offset, bytes);
    write(bytes);
  }
}

}  // namespace

std::unique_ptr<FilePieces> FilePieces::Write(Session& session, const ResultSet& rows,
                                              FileEncoding encoding, const std::string& folder,
                                              const std::vector<std::string>& partition_names) {
  if (session.cluster() == nullptr) {
    return nullptr;
  }
  const auto fragments = FindFragments(session, rows);
  if (!fragments) {
    WarnOfDriver(session, rows, fragments.error());
    return nullptr;
  }
  const std::string hidden =
      storage::JoinLocation(folder, "_calve-pieces-" + FormatUuid(RandomUuid()));
  auto pieces = std::make_unique<FilePieces>(session, hidden);
  if (auto* format = std::get_if<exec::TextFormat>(&encoding)) {
    const plan::Schema& all = rows.schema();
    pieces->header_ =
        HeaderOf(session, *format, {all.begin(), all.end() - std::ssize(partition_names)});
    format->header = false;
  }
  Dispatch dispatch(session, rows.settings);
  std::vector<TaskPlan> plans = dispatch.Divide(*fragments, [&] {
    PiecesOutput output{{hidden, partition_names, "piece-"}, encoding};
    AddBucket(*session.storage(), hidden, output.buckets);
    return output;
  });
  // Only a sink knows what a file of no rows is.
  if (plans.empty()) {
    return nullptr;
  }
  dispatch.Run(std::move(plans),
               {[&](const Part& /*part*/, TaskResult& result) { pieces->Accept(result); }});
  dispatch.TrackRows();
  return pieces;
}

FilePieces::~FilePieces() {
  try {
    session_.storage()->DeleteFolder(folder_);
  } catch (const Error& error) {
    Warn(Format("{} is left behind. {}", folder_, error.message()));
  }
}

void FilePieces::Accept(const TaskResult& result) {
  row_count_ += result.rows.delivered;
  empty_row_count_ += result.empty_rows_written;
  if (!result.pieces.empty()) {
    CheckShared(*session_.storage(), result.pieces.front().location);
  }
  // A listing may spell the start of a location in its own way.
  const std::string attempt = std::string(storage::FileName(result.pieces_folder)) + "/";
  for (const storage::FileInfo& piece : result.pieces) {
    const size_t start = piece.location.find(attempt) + attempt.size();
    pieces_[piece.location.substr(start, piece.location.rfind('/') + 1 - start)].push_back(piece);
  }
}

void FilePieces::Join(const std::string& folders,
                      const std::function<void(std::string_view)>& write) const {
  formats::parquet::FileJoiner parquet;
  write(header_.value_or(std::string(formats::parquet::FileJoiner::kStart)));
  for (const storage::FileInfo& piece : pieces_.at(folders)) {
    const std::unique_ptr<storage::InputFile> file = session_.storage()->OpenListed(piece);
    const auto [begin, end] =
        header_ ? std::pair<uint64_t, uint64_t>(0, piece.size) : parquet.Add(*file, piece.location);
    CopyBytes(session_, *file, begin, end, write);
  }
  if (!header_) {
    write(parquet.End());
  }
}

void FilePieces::JoinInto(const exec::FolderLayout& layout) const {
  const std::vector<std::string> partitions(std::from_range, std::views::keys(pieces_));
  storage::ForEachAtOnce(layout.folder, partitions.size(), [&](size_t index) {
    const std::unique_ptr<storage::OutputFile> file = session_.storage()->Create(
        storage::JoinLocation(layout.folder, partitions[index] + layout.FileName(0)));
    Join(partitions[index], [&](std::string_view bytes) { file->Write(bytes); });
    file->Close();
  });
}

}  // namespace calve::session
