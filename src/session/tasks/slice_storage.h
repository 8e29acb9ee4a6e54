#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "session/tasks/task.h"
#include "storage/forwarding_storage.h"

namespace calve::session {

// Stands before a slice that starts within its file. Without it, the first row could pass for
// compressed data, or lose a mark of its own.
inline constexpr std::string_view kSliceMark = "\xEF\xBB\xBF";

// As a task sees it.
uint64_t SizeOfSlice(const FileSlice& slice);

// For a file that differs from what the driver saw.
Error FileDiffers(std::string_view location);

// Shows a slice in the place of its file, and counts the lines that are read from it.
class SliceStorage final : public storage::ForwardingStorage {
 public:
  SliceStorage(std::shared_ptr<storage::Storage> storage, std::optional<FileSlice> slice)
      : storage_(std::move(storage)), slice_(std::move(slice)) {}

  std::unique_ptr<storage::InputFile> Open(std::string_view location) override;
  std::unique_ptr<storage::InputFile> OpenListed(const storage::FileInfo& file) override;

  // Throws if the file has been changed or replaced, since slices of two versions do not add up.
  void CheckUnchanged();
  // For when no thread reads.
  uint64_t lines() const { return lines_; }

 private:
  class File;

  Storage& For(std::string_view /*location*/) override { return *storage_; }
  bool IsSliced(std::string_view location) const;
  void CountLines(uint64_t offset, std::string_view text);

  std::shared_ptr<storage::Storage> storage_;
  std::optional<FileSlice> slice_;

  std::mutex mutex_;
  uint64_t counted_bytes_ = 0;
  uint64_t lines_ = 0;
  bool is_after_return_ = false;
};

}  // namespace calve::session
