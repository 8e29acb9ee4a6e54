#include <csignal>
#include <exception>
#include <span>
#include <string_view>
#include <variant>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/errors.h"
#include "cli/run.h"
#include "cli/settings.h"
#include "cli/signals.h"
#include "cli/task.h"

namespace calve::cli {
namespace {

int Run(const Arguments& arguments) {
  session::Session session(MakeSessionOptions(arguments.common));
  SignalGuard signals(session.engine());
  try {
    return std::visit([&](const auto& command) { return RunCommand(command, session, signals); },
                      arguments.command);
  } catch (const Error&) {
    // Whoever closed the pipe has seen enough.
    if (signals.received() != SIGPIPE) {
      throw;
    }
    return kFailed;
  }
}

}  // namespace
}  // namespace calve::cli

int main(int count, char** words) {
  namespace cli = calve::cli;
  try {
    const std::string_view command = count > 1 ? words[1] : "";
    if (command == "run" || command == "check") {
      cli::BecomeJobRunner(std::span(words + 1, words + count));
    }
    if (command == "serve") {
      cli::BecomeServer(std::span(words + 2, words + count));
    }
    if (command == "task") {
      return cli::RunTaskCommand();
    }
    const auto parsed = cli::ParseArguments(count, words);
    const auto* arguments = std::get_if<cli::Arguments>(&parsed);
    return arguments == nullptr ? std::get<int>(parsed) : cli::Run(*arguments);
  } catch (const std::exception& exception) {
    return cli::ReportFailure(exception);
  }
}
