#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "session/session.h"
#include "session/tasks/task.h"

namespace calve::session {

// The files of an export or of a DataFrame's write, as the pieces that tasks made of them. They lie
// in a hidden folder, which destruction removes, and the driver joins them. So a file holds what
// one process would have put there, and a lost attempt can never add to what readers see.
class FilePieces {
 public:
  // The rows are as for exec/files/folder_sink.h. Null without a cluster, or if they must stay on
  // the driver. The hidden folder is made within `folder`.
  static std::unique_ptr<FilePieces> Write(Session& session, const ResultSet& rows,
                                           FileEncoding encoding, const std::string& folder,
                                           const std::vector<std::string>& partition_names = {});

  FilePieces(Session& session, std::string folder)
      : session_(session), folder_(std::move(folder)) {}
  FilePieces(const FilePieces&) = delete;
  FilePieces& operator=(const FilePieces&) = delete;
  ~FilePieces();

  uint64_t row_count() const { return row_count_; }
  uint64_t empty_row_count() const { return empty_row_count_; }

  // Gives the bytes of a partition's file. Without partitions, its folders are "".
  void Join(const std::string& folders, const std::function<void(std::string_view)>& write) const;
  // Makes the first file of each partition.
  void JoinInto(const exec::FolderLayout& layout) const;

 private:
  void Accept(const TaskResult& result);

  Session& session_;
  std::string folder_;
  // Nothing for Parquet.
  std::optional<std::string> header_;
  // By a partition's folders, each with its slash.
  std::map<std::string, std::vector<storage::FileInfo>> pieces_;
  uint64_t row_count_ = 0;
  uint64_t empty_row_count_ = 0;
};

}  // namespace calve::session
