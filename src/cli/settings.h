#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/arguments.h"
#include "common/error.h"
#include "common/properties.h"
#include "session/session.h"

namespace calve::cli {

// An error of this class ends the program with kWrongUsage.
inline constexpr std::string_view kUsageErrorClass = "INVALID_USAGE";

// The values of a repeated flag, each KEY=VALUE. Of two with one key, the last counts.
Properties ParsePairs(std::string_view flag, std::span<const std::string> pairs);

// `python` is a job's.
session::SessionOptions MakeSessionOptions(const CommonArguments& arguments,
                                           const std::optional<std::string>& python = {});

}  // namespace calve::cli
