#include "session/runs/bookmarked_ingest.h"

#include <memory>

#include "common/exceptions.h"
#include "common/log.h"
#include "session/runs/job_run.h"
#include "session/runs/replay.h"

namespace calve::session {
namespace {

// A load makes one commit. If that has landed, its input is not needed, and may be gone.
bool HasFinishedInAllButName(Session& session, Bookmark& bookmark, const plan::Name& table) {
  const Batch& batch = bookmark.batch();
  return batch.writes.size() == 1 && HasLanded(bookmark, 0, FindWrittenTable(session, table));
}

// Returns whether that was an interrupted load's input, which leaves newer input to be loaded.
bool LoadOneBatch(Session& session, const IngestRequest& request, const BookmarkOptions& options,
                  IngestSummary& total) {
  JobRun& run = *session.job_run();
  run.SetBookmark(session, std::nullopt);
  run.SetBookmark(session, options);
  const JobRun::Hold hold = run.HoldBookmark(session);
  Bookmark& bookmark = hold.run->bookmark;
  hold.run->failures.TakeEachWriteAsRetry();
  const bool is_replay = bookmark.state().unfinished.has_value();
  if (is_replay && HasFinishedInAllButName(session, bookmark, request.table)) {
    for (Input& input : bookmark.batch().inputs) {
      input.is_taken = true;
    }
  } else if (const IngestSummary loaded = Ingest(session, request); !loaded.written.table.empty()) {
    total.input_bytes += loaded.input_bytes;
    WriteSummary& sum = total.written;
    sum.table = loaded.written.table;
    sum.rows += loaded.written.rows;
    sum.files += loaded.written.files;
    sum.bytes += loaded.written.bytes;
    sum.rows_updated += loaded.written.rows_updated;
    sum.rows_deleted += loaded.written.rows_deleted;
    sum.snapshot_id = loaded.written.snapshot_id;
  }
  // The next load finds that this one's commit has landed, and advances the bookmark then.
  const bool has_committed_all = !is_replay && bookmark.state().unfinished.has_value();
  try {
    bookmark.Advance();
  } catch (const Error& error) {
    if (!has_committed_all) {
      throw;
    }
    Warn(Format("The rows were committed, and the next load will advance the bookmark. {}",
                error.message()));
    return false;
  }
  if (bookmark.state().unfinished) {
    throw bookmark.Diverged("this load has another source");
  }
  return is_replay;
}

}  // namespace

IngestSummary IngestNew(Session& session, const IngestRequest& request,
                        const std::string& bookmark) {
  const BookmarkOptions options{.name = bookmark, .run = NewRunId()};
  const auto run = std::make_shared<JobRun>();
  session.job_run() = run;
  if (request.preview) {
    run->SetBookmark(session, BookmarkOptions{.name = bookmark, .is_paused = true});
    return Ingest(session, request);
  }
  run->recorder().Start(session, bookmark, options.run);
  IngestSummary total;
  try {
    if (LoadOneBatch(session, request, options, total)) {
      LoadOneBatch(session, request, options, total);
    }
  } catch (const std::exception& exception) {
    const Error error = AsError(exception);
    run->End(error.error_class() == "OPERATION_CANCELED" ? "STOPPED" : "FAILED",
             Format("[{}] {}", error.error_class(), error.message()));
    throw;
  }
  run->End("SUCCEEDED", "");
  return total;
}

}  // namespace calve::session
