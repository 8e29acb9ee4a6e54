#include "session/tasks/slice_storage.h"

#include <algorithm>

#include "formats/text/lines.h"

namespace calve::session {
namespace {

std::string_view MarkOf(const FileSlice& slice) { return slice.begin > 0 ? kSliceMark : ""; }

}  // namespace

uint64_t SizeOfSlice(const FileSlice& slice) {
  return MarkOf(slice).size() + slice.end - slice.begin;
}

Error FileDiffers(std::string_view location) {
  return Error("FAILED_READ_FILE", "A task did not find {} as the driver had found it.", location)
      .WithHint("Either it has changed meanwhile, or the nodes do not share that storage.");
}

class SliceStorage::File final : public storage::InputFile {
 public:
  explicit File(SliceStorage& owner)
      : owner_(owner),
        slice_(*owner.slice_),
        mark_(MarkOf(slice_)),
        whole_(owner.storage_->OpenListed(slice_.file)) {}

  uint64_t size() const override { return SizeOfSlice(slice_); }
  bool is_remote() const override { return whole_->is_remote(); }

  void ReadAt(uint64_t offset, std::span<char> buffer) override {
    Check(offset + buffer.size() <= size(), "A read stays within its slice");
    const size_t marked =
        offset < mark_.size() ? mark_.copy(buffer.data(), buffer.size(), offset) : 0;
    if (marked < buffer.size()) {
      whole_->ReadAt(InWholeFile(offset), buffer.subspan(marked));
    }
    owner_.CountLines(offset, {buffer.data(), buffer.size()});
  }

  void Prefetch(uint64_t offset, uint64_t length) override {
    const uint64_t begin = InWholeFile(offset);
    if (const uint64_t end = InWholeFile(std::min(offset + length, size())); begin < end) {
      whole_->Prefetch(begin, end - begin);
    }
  }

 private:
  uint64_t InWholeFile(uint64_t offset) const {
    return slice_.begin + offset - std::min<uint64_t>(offset, mark_.size());
  }

  SliceStorage& owner_;
  const FileSlice& slice_;
  std::string_view mark_;
  std::unique_ptr<storage::InputFile> whole_;
};

std::unique_ptr<storage::InputFile> SliceStorage::Open(std::string_view location) {
  return IsSliced(location) ? std::make_unique<File>(*this) : storage_->Open(location);
}

std::unique_ptr<storage::InputFile> SliceStorage::OpenListed(const storage::FileInfo& file) {
  return IsSliced(file.location) ? std::make_unique<File>(*this) : storage_->OpenListed(file);
}

void SliceStorage::CheckUnchanged() {
  if (!slice_) {
    return;
  }
  const storage::FileInfo& then = slice_->file;
  const std::optional<storage::FileInfo> now = storage_->Stat(then.location);
  if (!now || now->size != then.size || now->etag != then.etag ||
      now->modified_micros != then.modified_micros) {
    throw FileDiffers(then.location);
  }
}

bool SliceStorage::IsSliced(std::string_view location) const {
  return slice_ && location == slice_->file.location;
}

// Readers go from first byte to last, but may read the first ones twice. CR LF is one line end.
void SliceStorage::CountLines(uint64_t offset, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (offset > counted_bytes_ || offset + text.size() <= counted_bytes_) {
    return;
  }
  text.remove_prefix(counted_bytes_ - offset);
  counted_bytes_ += text.size();
  lines_ += formats::text::Count(text, '\n') - (is_after_return_ && text.front() == '\n' ? 1 : 0);
  for (size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    lines_ += text.substr(at + 1).starts_with('\n') ? 0 : 1;
  }
  is_after_return_ = text.back() == '\r';
}

}  // namespace calve::session
