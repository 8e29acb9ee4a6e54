#include "catalog/rest/namespaces.h"

#include <algorithm>
#include <set>

#include "catalog/names.h"
#include "common/strings.h"

namespace calve::catalog::rest {
namespace {

std::string NamespaceAction(std::string_view verb, const Namespace& space) {
  return Format("{} the namespace {}", verb, Join(space, "."));
}

Error Unnameable(const Client& client, std::string_view name) {
  return Error("INVALID_SCHEMA_OR_RELATION_NAME", "`{}` cannot be a name in the catalog {}.", name,
               client.catalog())
      .WithHint(
          "No part of it may be empty, `.` or `..`, and no level of a namespace may hold the "
          "server's separator.");
}

}  // namespace

std::vector<Namespace> ListNamespaces(const Client& client, const Namespace& parent) {
  const std::string action =
      parent.empty() ? "list the namespaces" : NamespaceAction("list those below", parent);
  Call call{.endpoint = {"GET", "namespaces"}, .subject = {parent}};
  if (!parent.empty()) {
    call.query["parent"] = client.ParentParameter(parent);
  }
  const auto items = parent.empty() || client.CanName(parent)
                         ? client.List(call, "namespaces", action)
                         : std::nullopt;
  if (!items) {
    throw NamespaceNotFound(parent);
  }
  std::set<Namespace> children;
  for (const Json& item : *items) {
    if (!item.is_array() || !std::ranges::all_of(item, &Json::is_string)) {
      throw client.BadReply(action, "A namespace is not a list of names.");
    }
    // A server whose namespaces have one level may ignore the parent.
    auto space = item.get<Namespace>();
    if (space.size() > parent.size() && std::ranges::starts_with(space, parent)) {
      space.resize(parent.size() + 1);
      children.insert(std::move(space));
    }
  }
  return {children.begin(), children.end()};
}

std::optional<Properties> FindNamespace(const Client& client, const Namespace& space) {
  if (!client.CanName(space)) {
    return space.empty() ? std::optional(Properties()) : std::nullopt;
  }
  return client.Find({{"GET", kNamespacePath}, {space}}, NamespaceAction("load", space))
      .transform([](const Json& reply) { return PropertiesMember(reply, "properties"); });
}

void CreateNamespace(const Client& client, const Namespace& space, const Properties& properties) {
  if (!client.CanName(space)) {
    throw Unnameable(client, Join(space, "."));
  }
  const std::string action = NamespaceAction("create", space);
  const Reply reply =
      client.Change({.endpoint = {"POST", "namespaces"},
                     .body = {{"namespace", space}, {"properties", properties}}},
                    action, [&] { return FindNamespace(client, space).has_value(); });
  if (reply.is_success()) {
    return;
  }
  if (reply.is_not_found() && space.size() > 1) {
    throw NamespaceNotFound({space.begin(), space.end() - 1});
  }
  throw reply.status == 409 ? NamespaceExists(space) : client.ErrorOf(action, reply);
}

void AlterNamespace(const Client& client, const Namespace& space, const Properties& set,
                    const std::vector<std::string>& unset) {
  if (!client.CanName(space)) {
    throw NamespaceNotFound(space);
  }
  // The server refuses a key that is named twice.
  std::set<std::string> removals(unset.begin(), unset.end());
  std::erase_if(removals, [&](const std::string& key) { return set.contains(key); });
  const Reply reply = client.Send({.endpoint = {"POST", "namespaces/{namespace}/properties"},
                                   .subject = {space},
                                   .body = {{"updates", set}, {"removals", removals}},
                                   .is_repeatable = true});
  if (!reply.is_success()) {
    throw reply.is_not_found() ? NamespaceNotFound(space)
                               : client.ErrorOf(NamespaceAction("change", space), reply);
  }
}

void DropNamespace(const Client& client, const Namespace& space) {
  if (!client.CanName(space)) {
    throw NamespaceNotFound(space);
  }
  // The API forbids it, but nothing is gained by trusting a server not to drop the tables too.
  if (const auto tables = client.ListNames(kTablesPath, space); !tables.empty()) {
    throw NamespaceNotEmpty(space).WithHint(Format("It has the table {}.", tables.front()));
  }
  const std::string action = NamespaceAction("drop", space);
  const Reply reply = client.Change({{"DELETE", kNamespacePath}, {space}}, action,
                                    [&] { return !FindNamespace(client, space); });
  if (reply.is_success()) {
    return;
  }
  if (reply.status == 409 || reply.error_type == "NamespaceNotEmptyException") {
    throw NamespaceNotEmpty(space);
  }
  throw reply.is_not_found() ? NamespaceNotFound(space) : client.ErrorOf(action, reply);
}

void CheckNewName(const Client& client, const TableName& name) {
  if (name.space.empty()) {
    throw Error("SCHEMA_NOT_FOUND", "In the catalog {}, `{}` needs a namespace.", client.catalog(),
                name.name)
        .WithHint(Format("Write NAMESPACE.{}, or set spark.sql.catalog.{}.default-namespace.",
                         name.name, client.catalog()));
  }
  if (!client.CanName(name)) {
    throw Unnameable(client, Dotted(name));
  }
}

}  // namespace calve::catalog::rest
