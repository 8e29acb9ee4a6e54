#pragma once

#include <filesystem>

namespace calve {

// TMPDIR, or the system's. Throws IO_ERROR if that is no folder.
std::filesystem::path TemporaryFolder();

}  // namespace calve
