#include "common/temporary_folder.h"

#include "common/error.h"

namespace calve {

std::filesystem::path TemporaryFolder() {
  std::error_code code;
  std::filesystem::path folder = std::filesystem::temp_directory_path(code);
  if (code) {
    throw Error("IO_ERROR", "Cannot use the temporary folder, TMPDIR: {}.", code.message())
        .WithHint("Set TMPDIR to a folder that exists, with room for the rows that spill.");
  }
  return folder;
}

}  // namespace calve
