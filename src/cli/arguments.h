#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// The command line as it was typed. commands.h gives it its meaning.
namespace calve::cli {

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kWrongUsage = 2;

struct CommonArguments {
  std::string warehouse = "warehouse";
  std::optional<std::string> catalog;
  std::vector<std::string> settings;
  std::optional<std::string> properties_file;
  std::optional<int> threads;
  std::optional<std::string> memory_limit;
  std::optional<std::string> ray;
};

struct IngestArguments {
  std::vector<std::string> sources;
  std::string table;
  std::string mode = "append";
  std::vector<std::string> keys;
  bool merge_schema = false;
  std::optional<std::string> schema;
  std::optional<std::string> partition_by;
  std::vector<std::string> mappings;
  std::optional<std::string> where;
  std::vector<std::string> options;
  std::optional<std::string> bookmark;
  std::optional<std::string> rejects;
  bool dry_run = false;
};

struct ExportArguments {
  // Exactly one of these two.
  std::optional<std::string> table;
  std::optional<std::string> query;
  std::string destination;
  std::optional<std::string> format;
  std::vector<std::string> options;
  bool spreadsheet = false;
};

struct SqlArguments {
  std::optional<std::string> text;
  std::optional<std::string> file;
  std::optional<std::string> database;
  std::string format = "table";
  std::string dialect = "spark";
  bool keep_going = false;
};

struct VerifyArguments {
  std::string table;
  std::string format = "text";
};

struct BookmarkArguments {
  // "show", "reset" or "rewind".
  std::string action;
  std::string name;
  std::optional<std::string> run;
  std::string format = "table";
};

struct RunsArguments {
  std::optional<std::string> job;
  size_t limit = 50;
  std::string format = "table";
};

struct Arguments {
  CommonArguments common;
  std::variant<IngestArguments, ExportArguments, SqlArguments, VerifyArguments, BookmarkArguments,
               RunsArguments>
      command;
};

struct ServeArguments {
  CommonArguments common;
  std::string host = "localhost";
  int port = 15002;
  // Both or neither.
  std::optional<std::string> tls_certificate;
  std::optional<std::string> tls_key;
  int session_timeout = 3600;
  // The interpreter that runs clients' Python functions. Without one, they are refused.
  std::optional<std::string> python;
  // For `calve run`, in place of all the above but `common`. The server removes the socket's
  // folder.
  std::optional<std::string> private_socket;
};

// Each gives an exit status instead, once it has printed help, the version or what is wrong.
std::variant<Arguments, int> ParseArguments(int count, const char* const* words);
std::variant<ServeArguments, int> ParseServeArguments(int count, const char* const* words);

}  // namespace calve::cli
