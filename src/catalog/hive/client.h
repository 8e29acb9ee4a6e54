#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "catalog/hive/connection.h"
#include "catalog/hive/settings.h"
#include "catalog/hive/thrift.h"
#include "catalog/idle_connections.h"
#include "common/error.h"

namespace calve::catalog::hive {

// The calls of hive_metastore.thrift, whose field ids are the numbers in this folder. It connects
// on first use, and is safe from any thread.
class Client {
 public:
  explicit Client(Settings settings) : settings_(std::move(settings)) {}

  const Settings& settings() const { return settings_; }

  // Sends it once. Throws CATALOG_UNAVAILABLE if there is no answer, and the next call then goes to
  // the next of the metastores.
  Reply Call(std::string_view method, const Value& arguments);
  // For a call that may be repeated.
  Reply Ask(std::string_view method, const Value& arguments);

  std::vector<std::string> ListDatabases();
  std::optional<Value> FindDatabase(const std::string& name);

  // These three take tables of any format, and views.
  std::vector<std::string> ListTables(const std::string& database);
  std::optional<Value> FindTable(const std::string& database, const std::string& name);
  std::vector<Value> FindTables(const std::string& database, const std::vector<std::string>& names);

  // With `expected`, a metastore that has HIVE-26882 refuses it unless that is the entry's
  // metadata_location.
  Reply AlterTable(const std::string& database, const std::string& name, const Value& entry,
                   const std::optional<std::string>& expected);

 private:
  std::unique_ptr<Connection> Connect();
  // Nothing if the metastore is older than the method.
  std::optional<Reply> AskIfKnown(std::string_view method, const Value& request);

  Settings settings_;
  IdleConnections<Connection> idle_;
  std::atomic<size_t> first_endpoint_ = 0;
  std::atomic<bool> lacks_request_methods_ = false;
};

// Whether AlterTable was refused because the location is not the expected one.
bool FailsCondition(const Reply& reply);
// CATALOG_REFUSED, for a reply that is an exception.
Error Refusal(std::string_view method, std::string_view subject, const Reply& reply);
// The result, unless it is an exception.
Value ResultOf(std::string_view method, std::string_view subject, const Reply& reply);

}  // namespace calve::catalog::hive
