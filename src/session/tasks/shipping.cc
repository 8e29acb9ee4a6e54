#include "session/tasks/shipping.h"

#include <array>
#include <cstdlib>
#include <filesystem>

namespace calve::session {
namespace {

constexpr std::array kSharedVariables{"AWS_ACCESS_KEY_ID",   "AWS_SECRET_ACCESS_KEY",
                                      "AWS_SESSION_TOKEN",   "AWS_REGION",
                                      "AWS_DEFAULT_REGION",  "AWS_ENDPOINT_URL",
                                      "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL_STS",
                                      "AWS_MAX_ATTEMPTS",    "AWS_EC2_METADATA_DISABLED",
                                      "PGPASSWORD"};

}  // namespace

iceberg::Table WithoutHistory(const iceberg::Table& table) {
  auto metadata = std::make_shared<iceberg::TableMetadata>(table.metadata());
  metadata->snapshots.clear();
  metadata->refs.clear();
  metadata->snapshot_log.clear();
  metadata->metadata_log.clear();
  metadata->unknown_json.clear();
  return table.WithMetadata(std::move(metadata));
}

iceberg::Table OpenShippedTable(const ShippedTable& table) {
  return {table.name, std::make_shared<const iceberg::TableMetadata>(table.metadata),
          storage::StorageOfBuckets(table.buckets), nullptr};
}

// NOLINTBEGIN(concurrency-mt-unsafe): only a task sets variables, before it has threads.
TaskProcess DescribeThisProcess() {
  std::error_code ignored;
  TaskProcess process{.working_folder = std::filesystem::current_path(ignored)};
  for (const char* name : kSharedVariables) {
    if (const char* value = std::getenv(name)) {
      process.variables.emplace(name, value);
    }
  }
  // A node's token does not go with the driver's key, and its endpoint would win over the driver's.
  if (process.variables.contains("AWS_ACCESS_KEY_ID")) {
    process.variables.emplace("AWS_SESSION_TOKEN", "");
  }
  if (process.variables.contains("AWS_ENDPOINT_URL")) {
    process.variables.emplace("AWS_ENDPOINT_URL_S3", "");
  }
  return process;
}

void AdoptProcess(const TaskProcess& process) {
  for (const auto& [name, value] : process.variables) {
    value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), /*replace=*/1);
  }
  // A node that lacks the folder can still work on S3.
  std::error_code ignored;
  std::filesystem::current_path(process.working_folder, ignored);
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace calve::session
