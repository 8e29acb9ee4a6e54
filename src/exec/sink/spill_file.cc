#include "exec/sink/spill_file.h"

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "common/error.h"
#include "common/temporary_folder.h"

namespace calve::exec {
namespace {

Error SpillError(const std::filesystem::path& folder, int code = errno) {
  return Error("IO_ERROR", "Cannot keep rows in a temporary file in {}: {}.", folder.string(),
               std::generic_category().message(code))
      .WithHint("Set TMPDIR to a folder with room for the rows, uncompressed.");
}

}  // namespace

SpillFile::~SpillFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

void SpillFile::Read(size_t offset, std::span<char> buffer) const {
  while (!buffer.empty() && offset < written_) {
    const ssize_t count =
        pread(descriptor_, buffer.data(), std::min(buffer.size(), written_ - offset),
              static_cast<off_t>(offset));
    if (count > 0) {
      buffer = buffer.subspan(count);
      offset += count;
    } else if (count == 0 || errno != EINTR) {
      throw SpillError(folder_, count == 0 ? EIO : errno);
    }
  }
  if (!buffer.empty()) {
    tail_.view().copy(buffer.data(), buffer.size(), offset - written_);
  }
}

void SpillFile::WriteTail() {
  if (descriptor_ < 0) {
    folder_ = TemporaryFolder();
    std::string path = folder_ / "calve-rows-XXXXXX";
    descriptor_ = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor_ < 0 || unlink(path.c_str()) != 0) {
      throw SpillError(folder_);
    }
  }
  for (std::string_view bytes = tail_.view(); !bytes.empty();) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      throw SpillError(folder_);
    }
  }
  written_ += tail_.size();
  tail_.Clear();
}

}  // namespace calve::exec
