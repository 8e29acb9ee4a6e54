#include "cli/settings.h"

#include <charconv>

#include "cli/display.h"
#include "cli/run.h"
#include "cli/streams.h"
#include "common/strings.h"
#include "session/tasks/cluster.h"

namespace calve::cli {
namespace {

constexpr std::string_view kBlanks = " \t\f";

// Splits a line at the end of its key, and drops the backslashes that protect characters.
std::pair<std::string, std::string> SplitProperty(std::string_view line) {
  std::pair<std::string, std::string> entry;
  std::string* part = &entry.first;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '\\' && i + 1 < line.size()) {
      const size_t control = std::string_view("tnr").find(line[++i]);
      *part += control == std::string_view::npos ? line[i] : "\t\n\r"[control];
    } else if (part == &entry.first && std::string_view("=: \t\f").contains(line[i])) {
      part = &entry.second;
      const size_t next = line.find_first_not_of(kBlanks, i);
      i = next != std::string_view::npos && (line[next] == '=' || line[next] == ':') ? next : i;
    } else {
      *part += line[i];
    }
  }
  entry.second = std::string(Trim(entry.second));
  return entry;
}

// Java's properties format, as `spark-submit` reads it.
Properties ReadPropertiesFile(const std::string& path) {
  Properties properties;
  LineReader reader(path);
  std::string entry;
  for (bool more = true; more;) {
    const std::optional<std::string> read = reader.Next();
    more = read.has_value();
    const std::string_view line = more ? Trim(*read) : "";
    if (entry.empty() && (line.empty() || line.starts_with('#') || line.starts_with('!'))) {
      continue;
    }
    entry += line;
    const size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
    if (backslashes % 2 == 1) {
      entry.pop_back();
      continue;
    }
    auto [key, value] = SplitProperty(std::exchange(entry, ""));
    properties.insert_or_assign(std::move(key), std::move(value));
  }
  return properties;
}

// As in Spark, every unit is a power of 1024.
uint64_t ParseMemoryLimit(const std::string& text) {
  constexpr double kLargest = 0x1p60;
  double bytes = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), bytes).ptr;
  const std::string unit = AsciiLower(Trim(end));
  const size_t power = unit.empty() ? std::string::npos : std::string_view("kmgt").find(unit[0]);
  const bool has_unit = power != std::string::npos &&
                        (unit.size() == 1 || unit.substr(1) == "b" || unit.substr(1) == "ib");
  if (has_unit) {
    bytes *= static_cast<double>(uint64_t{1} << (10 * (power + 1)));
  }
  if (!has_unit || !(bytes >= 1 && bytes < kLargest)) {
    throw Error(kUsageErrorClass, "--memory-limit takes a size such as 512m or 4g, not '{}'.",
                text);
  }
  return static_cast<uint64_t>(bytes);
}

std::shared_ptr<session::RayCluster> OpenCluster(const std::string& address,
                                                 const session::SessionOptions& options,
                                                 const std::optional<std::string>& python) {
  // The text is not repeated, because a URL may hold a secret.
  if ((address != "local" && address != "auto" && !address.contains(':')) ||
      address.contains('@')) {
    throw Error(kUsageErrorClass, "--ray takes local, auto, HOST:PORT or ray://HOST:PORT.");
  }
  return std::make_shared<session::RayCluster>(session::RayOptions{
      .bridge_command = RayBridgeCommand(python),
      .address = address,
      .local_cpus = options.threads,
      .memory_limit = options.memory_limit,
      .report = [](int64_t tasks, int64_t nodes) {
        PrintNote(Format("Ray ran {} on {}\n", Count(tasks, "task"), Count(nodes, "node")));
      }});
}

}  // namespace

Properties ParsePairs(std::string_view flag, std::span<const std::string> pairs) {
  Properties properties;
  for (const std::string& pair : pairs) {
    const size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      // The text may be a secret, so it is not repeated.
      throw Error(kUsageErrorClass, "{} takes KEY=VALUE.", flag);
    }
    properties.insert_or_assign(pair.substr(0, equals), pair.substr(equals + 1));
  }
  return properties;
}

session::SessionOptions MakeSessionOptions(const CommonArguments& arguments,
                                           const std::optional<std::string>& python) {
  if (arguments.warehouse.empty()) {
    throw Error(kUsageErrorClass, "--warehouse takes a folder.");
  }
  session::SessionOptions options{.warehouse = arguments.warehouse,
                                  .configuration = ParsePairs("--conf", arguments.settings),
                                  .threads = arguments.threads};
  if (arguments.catalog) {
    options.configuration.emplace("spark.sql.catalog.spark_catalog.type", *arguments.catalog);
    options.configuration.emplace("spark.sql.defaultCatalog", "spark_catalog");
  }
  if (arguments.properties_file) {
    options.configuration.merge(ReadPropertiesFile(*arguments.properties_file));
  }
  if (arguments.memory_limit) {
    options.memory_limit = ParseMemoryLimit(*arguments.memory_limit);
  }
  if (arguments.ray) {
    options.cluster = OpenCluster(*arguments.ray, options, python);
  }
  return options;
}

}  // namespace calve::cli
