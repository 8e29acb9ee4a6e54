#include "catalog/hive/client.h"

#include "catalog/requests.h"
#include "common/strings.h"

namespace calve::catalog::hive {
namespace {

// The metastore would trim such a name, or take its start for one of its own catalogs, and answer
// for another object.
bool MayExistInHive(std::string_view name) {
  return !name.empty() && Trim(name) == name && !name.starts_with('@');
}

// Without it, Hive 3 fails a request that meets an insert-only table, which Calve refuses by name.
Value ClientCapabilities() {
  constexpr int kInsertOnlyTables = 2;
  return Value::Struct({{1, Value::List(WireType::kI32, {Value::I32(kInsertOnlyTables)})}});
}

}  // namespace

bool FailsCondition(const Reply& reply) {
  return reply.failure() != 0 && reply.message().contains("The table has been modified");
}

Error Refusal(std::string_view method, std::string_view subject, const Reply& reply) {
  const std::string message = reply.message();
  return Error(kCatalogRefused, "The Hive metastore failed {} for {}: {}", method, subject, message)
      .WithHint(
          message.contains("types incompatible with the existing columns")
              ? "Iceberg needs hive.metastore.disallow.incompatible.col.type.changes=false on "
                "the metastore."
              : "");
}

Value ResultOf(std::string_view method, std::string_view subject, const Reply& reply) {
  if (reply.failure() != 0) {
    throw Refusal(method, subject, reply);
  }
  return reply.body[0];
}

std::unique_ptr<Connection> Client::Connect() {
  const std::vector<Endpoint>& endpoints = settings_.endpoints;
  const size_t first = first_endpoint_;
  std::vector<std::string> failures;
  for (size_t i = first; i < first + endpoints.size(); ++i) {
    const Endpoint& endpoint = endpoints[i % endpoints.size()];
    try {
      auto connection = std::make_unique<Connection>(endpoint, settings_);
      if (settings_.sends_user) {
        // As in Hive's client, a refusal does not matter.
        connection->Call(
            "set_ugi", Value::Struct({{1, Value::Text(settings_.user)}, {2, Value::TextList({})}}));
      }
      first_endpoint_ = i;
      return connection;
    } catch (const Error& error) {
      if (!IsUnanswered(error)) {
        throw;
      }
      failures.push_back(Format("{}: {}", endpoint.ToString(), error.message()));
    }
  }
  throw Error(kCatalogUnavailable, "Cannot connect to the Hive metastore at {}.",
              Join(failures, "; nor at "));
}

Reply Client::Call(std::string_view method, const Value& arguments) {
  std::unique_ptr<Connection> connection = idle_.Take();
  if (connection == nullptr) {
    connection = Connect();
  }
  try {
    Reply reply = connection->Call(method, arguments);
    // Some servers close the connection after those.
    if (!reply.is_undeclared) {
      idle_.Put(std::move(connection));
    }
    return reply;
  } catch (const Error& error) {
    if (!IsUnanswered(error)) {
      throw;
    }
    idle_.Clear();
    ++first_endpoint_;
    throw Error(kCatalogUnavailable, "The Hive metastore at {} did not answer {}: {}.",
                connection->endpoint().ToString(), method, error.message());
  }
}

Reply Client::Ask(std::string_view method, const Value& arguments) {
  return RepeatUntilAnswered([&] { return Call(method, arguments); });
}

// Hive 2.3 added the methods that take a request, and Hive 4.0.1 has only those.
std::optional<Reply> Client::AskIfKnown(std::string_view method, const Value& request) {
  if (!lacks_request_methods_) {
    Reply reply = Ask(method, Value::Struct({{1, request}}));
    if (!reply.is_unknown_method()) {
      return reply;
    }
    lacks_request_methods_ = true;
  }
  return std::nullopt;
}

std::vector<std::string> Client::ListDatabases() {
  return ResultOf("get_all_databases", "the catalog", Ask("get_all_databases", {})).texts();
}

std::optional<Value> Client::FindDatabase(const std::string& name) {
  if (!MayExistInHive(name)) {
    return std::nullopt;
  }
  constexpr int kNoSuchObject = 1;
  const Reply reply = Ask("get_database", Value::Struct({{1, Value::Text(name)}}));
  return reply.failure() == kNoSuchObject ? std::nullopt
                                          : std::optional(ResultOf("get_database", name, reply));
}

std::vector<std::string> Client::ListTables(const std::string& database) {
  const Reply reply = Ask("get_all_tables", Value::Struct({{1, Value::Text(database)}}));
  return ResultOf("get_all_tables", database, reply).texts();
}

std::optional<Value> Client::FindTable(const std::string& database, const std::string& name) {
  if (!MayExistInHive(database) || !MayExistInHive(name)) {
    return std::nullopt;
  }
  const Value names = Value::Struct({{1, Value::Text(database)}, {2, Value::Text(name)}});
  Value request = names;
  request.Set(3, ClientCapabilities());
  const std::optional<Reply> wrapped = AskIfKnown("get_table_req", request);
  const Reply reply = wrapped ? *wrapped : Ask("get_table", names);
  constexpr int kNoSuchObject = 2;
  if (reply.failure() == kNoSuchObject) {
    return std::nullopt;
  }
  const Value result = ResultOf("get_table", Format("{}.{}", database, name), reply);
  return wrapped ? result[1] : result;
}

std::vector<Value> Client::FindTables(const std::string& database,
                                      const std::vector<std::string>& names) {
  constexpr std::string_view kMethod = "get_table_objects_by_name";
  const Value arguments = Value::Struct({{1, Value::Text(database)}, {2, Value::TextList(names)}});
  Value request = arguments;
  request.Set(3, ClientCapabilities());
  if (const auto wrapped = AskIfKnown("get_table_objects_by_name_req", request)) {
    return ResultOf(kMethod, database, *wrapped)[1].elements();
  }
  return ResultOf(kMethod, database, Ask(kMethod, arguments)).elements();
}

Reply Client::AlterTable(const std::string& database, const std::string& name, const Value& entry,
                         const std::optional<std::string>& expected) {
  // Or else the metastore would list the table's folder, and count what it finds.
  Properties context = {{"DO_NOT_UPDATE_STATS", "true"}};
  if (expected) {
    context["expected_parameter_key"] = "metadata_location";
    context["expected_parameter_value"] = *expected;
  }
  return Call("alter_table_with_environment_context",
              Value::Struct({{1, Value::Text(database)},
                             {2, Value::Text(name)},
                             {3, entry},
                             {4, Value::Struct({{1, Value::TextMap(context)}})}}));
}

}  // namespace calve::catalog::hive
