#include "storage/s3/part_buffer.h"

#include <span>
#include <utility>

#include "common/temporary_folder.h"
#include "common/uuid.h"
#include "storage/local_storage.h"

namespace calve::storage::s3 {

void PartBuffer::Append(std::string_view bytes) {
  if (bytes.empty()) {
    return;
  }
  size_ += bytes.size();
  if (overflow_ == nullptr) {
    if (reservations_.emplace_back(available_, bytes.size()).is_granted()) {
      memory_ += bytes;
      return;
    }
    overflow_path_ = TemporaryFolder() / ("calve-upload-" + FormatUuid(RandomUuid()));
    overflow_ = LocalStorage().Create(overflow_path_);
  }
  overflow_->Write(bytes);
}

std::string PartBuffer::Take() {
  std::string part = std::exchange(memory_, {});
  if (overflow_ != nullptr) {
    const size_t in_memory = part.size();
    part.resize(size_);
    LocalStorage().Open(overflow_path_)->ReadAt(0, std::span(part).subspan(in_memory));
    // It was never closed, so this removes it.
    overflow_.reset();
  }
  reservations_.clear();
  size_ = 0;
  return part;
}

}  // namespace calve::storage::s3
