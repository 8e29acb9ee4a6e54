#include "cli/runner.h"

#include <csignal>

#include <unistd.h>

#include "cli/display.h"
#include "cli/progress.h"
#include "cli/results.h"
#include "cli/streams.h"
#include "common/log.h"
#include "session/export/export.h"
#include "sql/athena.h"
#include "sql/parser.h"
#include "sql/variables.h"

namespace calve::cli {
namespace {

bool GivesText(const plan::Statement& statement) {
  return std::holds_alternative<plan::Explain>(statement.node) ||
         std::holds_alternative<plan::ShowCreateTable>(statement.node);
}

// `written` is the text before its variables were substituted.
bool HoldsSecret(std::string_view text, std::string_view written) {
  return SetsSecret(text) || (text != written && IsSecretKey(written));
}

// A syntax error quotes a token, which could be part of a secret whose quotes are wrong.
plan::Statement Parse(std::string_view text, std::string_view written, sql::Dialect dialect) {
  try {
    return dialect == sql::Dialect::kAthena ? sql::ParseAthenaStatement(text)
                                            : sql::ParseStatement(text);
  } catch (const Error& error) {
    if (error.error_class() == "PARSE_SYNTAX_ERROR" && HoldsSecret(text, written)) {
      throw Error(error.error_class(), "Syntax error.").At(error.offset());
    }
    throw;
  }
}

// Returns a few words on what happened.
std::string PrintResult(session::Session& session, const plan::Statement& statement,
                        const session::Result& result, const std::string& format,
                        Progress& progress) {
  const bool is_measured_first = format == "table" && !GivesText(statement);
  if (!is_measured_first && isatty(STDOUT_FILENO) != 0) {
    progress.Hide();
  }
  if (format == "record") {
    PrintRecord(session, result.rows);
  } else if (result.rows && format != "table") {
    return Count(session::Export(session, *result.rows, {"-", format}), "row");
  } else if (result.rows && is_measured_first) {
    return Count(PrintTable(session, *result.rows, progress), "row");
  } else if (result.rows) {
    PrintText(session, *result.rows);
  }
  return result.written ? Describe(*result.written) : "Done";
}

std::string RunAndPrint(session::Session& session, const plan::Statement& statement,
                        const std::string& format, Progress& progress) {
  const session::Result result = session.Execute(statement);
  try {
    return PrintResult(session, statement, result, format, progress);
  } catch (const Error& error) {
    // The procedure has committed, so it must not seem to have been stopped.
    if (error.error_class() != "OPERATION_CANCELED" ||
        !std::holds_alternative<plan::CallProcedure>(statement.node)) {
      throw;
    }
    Warn("The procedure had finished, and only the printing of its result was canceled.");
    return PrintResult(session, statement, {}, format, progress);
  }
}

}  // namespace

bool StatementRunner::Run(const Origin& statement) const {
  std::string text;
  try {
    session.engine().CheckInterrupt();
    text = sql::SubstituteVariables(statement.text, session.configuration());
    Progress progress(session);
    const std::string outcome =
        RunAndPrint(session, Parse(text, statement.text, dialect), format, progress);
    progress.Hide();
    if (reports) {
      PrintNote(Format("{} ({:.2f} s)\n", outcome, progress.seconds()));
    }
    return true;
  } catch (const std::exception& exception) {
    // Whoever closed the pipe has seen enough.
    if (signals.received() != SIGPIPE) {
      const Error error = AsError(exception);
      PrintError(error, {text, statement.name, statement.line, HoldsSecret(text, statement.text)});
      if (format == "record") {
        PrintRecord(error);
      }
    }
    return false;
  }
}

}  // namespace calve::cli
