#include "connect/service/session_files.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <system_error>

#include "common/error.h"
#include "common/temporary_folder.h"

namespace calve::connect {
namespace {

constexpr std::string_view kDataFiles = "files/";
constexpr std::string_view kModuleFiles = "pyfiles/";

Error CannotKeepFiles(const std::error_code& code) {
  return Error("IO_ERROR", "Cannot keep a session's files in the temporary folder: {}.",
               code.message())
      .WithHint("Set TMPDIR to a folder with room for them.");
}

std::string PlainFileName(const std::string& artifact) {
  std::string name = artifact.substr(artifact.find('/') + 1);
  if (name.empty() || name == "." || name == ".." || name.contains('/') || name.contains('\0')) {
    throw Error("INVALID_ARTIFACT_PATH", "The artifact {} is not named as a file is.", artifact);
  }
  return name;
}

bool FileHolds(const std::filesystem::path& path, std::string_view bytes) {
  std::ifstream file(path, std::ios::binary);
  return std::string(std::istreambuf_iterator<char>(file), {}) == bytes;
}

// A worker that is running sees all of the file or none.
void WriteThroughDraft(const std::filesystem::path& path, const std::filesystem::path& draft,
                       std::string_view bytes) {
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) {
    throw CannotKeepFiles({errno, std::generic_category()});
  }
  std::filesystem::rename(draft, path);
}

}  // namespace

SessionFiles::SessionFiles() {
  try {
    std::string pattern = TemporaryFolder() / "calve-files-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
      throw CannotKeepFiles({errno, std::generic_category()});
    }
    folder_ = std::filesystem::absolute(pattern);
    std::filesystem::create_directory(folder_ / kDataFiles);
    std::filesystem::create_directory(folder_ / kModuleFiles);
  } catch (const std::filesystem::filesystem_error& error) {
    throw CannotKeepFiles(error.code());
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): only if memory has run out.
SessionFiles::~SessionFiles() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

bool SessionFiles::Takes(std::string_view artifact) {
  return artifact.starts_with(kDataFiles) || artifact.starts_with(kModuleFiles);
}

void SessionFiles::Put(const std::string& artifact, std::string_view bytes) {
  const std::string name = PlainFileName(artifact);
  const std::filesystem::path path = folder_ / kDataFiles / name;
  const std::scoped_lock lock(mutex_);
  try {
    if (!std::filesystem::exists(path)) {
      WriteThroughDraft(path, folder_ / "draft", bytes);
    } else if (!FileHolds(path, bytes)) {
      throw Error("ARTIFACT_ALREADY_EXISTS", "The session has another file named {}.", name)
          .WithHint("Choose a new name, or start a new session.");
    }
    if (artifact.starts_with(kModuleFiles) && !std::filesystem::exists(folder_ / artifact)) {
      std::filesystem::create_hard_link(path, folder_ / artifact);
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw CannotKeepFiles(error.code());
  }
}

}  // namespace calve::connect
