#include "catalog/rest/client.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "catalog/names.h"
#include "catalog/rest/settings.h"
#include "common/interruption.h"
#include "common/strings.h"

namespace calve::catalog::rest {
namespace {

constexpr std::string_view kUnitSeparator = "%1F";

std::string Unescape(std::string_view escaped) {
  std::string text;
  for (size_t at = 0; at < escaped.size(); ++at) {
    const std::string_view digits = escaped.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_escape =
        escaped[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    text += is_escape ? static_cast<char>(byte) : escaped[at];
    at += is_escape ? 2 : 0;
  }
  return text;
}

// A server gives its prefix and its separator escaped, so this touches only what no path can hold.
std::string AsPath(std::string_view given) {
  std::string path;
  for (const char& letter : given) {
    path += std::string_view("%/:@!$&'()*+,;=").contains(letter) ? std::string(1, letter)
                                                                 : EscapeUrl({&letter, 1});
  }
  return path;
}

// A proxy would take these for steps in the path.
bool IsSegment(const std::string& name) { return !name.empty() && name != "." && name != ".."; }

std::string WithQuery(const std::string& url, const Properties& query) {
  return query.empty() ? url : url + "?" + EncodeForm(query);
}

std::string EndpointName(const Endpoint& endpoint) {
  return Format("{} /v1/{{prefix}}/{}", endpoint.method, endpoint.path);
}

std::string BodyText(const Json& body) {
  try {
    return body.is_null() ? "" : body.dump();
  } catch (const Json::exception&) {
    throw Error("INVALID_UTF8_STRING", "Names and properties in a catalog must be UTF-8.");
  }
}

}  // namespace

Client::Client(std::string catalog, const Properties& options)
    : catalog_(std::move(catalog)),
      transport_(std::make_unique<Transport>(catalog_, options)),
      login_(std::make_unique<Login>(catalog_, options)) {
  constexpr std::string_view kAction = "read the configuration";
  Properties query;
  if (std::string warehouse = Option(options, "warehouse"); !warehouse.empty()) {
    query["warehouse"] = std::move(warehouse);
  }
  const Reply reply = Get(WithQuery(Option(options, "uri") + "/v1/config", query), "");
  if (!reply.is_success()) {
    throw ErrorOf(kAction, reply);
  }
  if (!reply.body.is_object()) {
    throw BadReply(kAction, "It is not a JSON object.");
  }
  options_ = PropertiesMember(reply.body, "overrides");
  options_.insert(options.begin(), options.end());
  options_.merge(PropertiesMember(reply.body, "defaults"));
  options_["uri"] = UrlOption(catalog_, options_, "uri");
  for (const Json& endpoint : reply.body.value("endpoints", Json())) {
    if (endpoint.is_string()) {
      endpoints_.insert(endpoint.get<std::string>());
    }
  }
  if (options_ != options) {
    transport_ = std::make_unique<Transport>(catalog_, options_);
  }
  if (!Login::IsSame(options, options_)) {
    login_ = std::make_unique<Login>(catalog_, options_);
  }
  root_ = Format("{}/v1/{}", Option(options_, "uri"), AsPath(Option(options_, "prefix")));
  root_ += root_.ends_with('/') ? "" : "/";
  separator_ = AsPath(Option(options_, "namespace-separator"));
  separator_ = separator_.empty() ? kUnitSeparator : separator_;
}

bool Client::Lists(const Endpoint& endpoint) const {
  return endpoints_.contains(EndpointName(endpoint));
}

bool Client::CanName(const Namespace& space) const {
  return !space.empty() && std::ranges::all_of(space, [&](const std::string& level) {
    return IsSegment(level) && !level.contains(Unescape(separator_)) && !level.contains('\x1F');
  });
}

bool Client::CanName(const TableName& table) const {
  return CanName(table.space) && IsSegment(table.name);
}

std::string Client::ParentParameter(const Namespace& space) const {
  return Join(space, Unescape(separator_));
}

std::string Client::UrlOf(const Call& call) const {
  std::vector<std::string> levels;
  std::ranges::transform(call.subject.space, std::back_inserter(levels), EscapeUrl);
  std::vector<std::string> segments = Split(call.endpoint.path, '/');
  for (std::string& segment : segments) {
    if (segment.starts_with('{')) {
      segment = segment == "{namespace}" ? Join(levels, separator_) : EscapeUrl(call.subject.name);
    }
  }
  return WithQuery(root_ + Join(segments, "/"), call.query);
}

Reply Client::Send(const Call& call) const {
  if (!endpoints_.empty() && !Lists(call.endpoint)) {
    throw Error("UNSUPPORTED_CATALOG_OPERATION", "The server of the catalog {} does not offer {}.",
                catalog_, EndpointName(call.endpoint));
  }
  storage::aws::HttpRequest request{
      .method = std::string(call.endpoint.method),
      .url = UrlOf(call),
      .body = BodyText(call.body),
      .is_repeatable = call.is_repeatable || call.endpoint.method == "GET"};
  if (!request.body.empty()) {
    request.headers["content-type"] = "application/json";
  }
  if (!request.is_repeatable) {
    CheckInterruption();
  }
  return SendWithLogin(std::move(request), call.token);
}

Reply Client::Get(const std::string& url, const std::string& token) const {
  return SendWithLogin({.method = "GET", .url = url, .is_repeatable = true}, token);
}

Reply Client::SendWithLogin(storage::aws::HttpRequest request, const std::string& token) const {
  const auto send = [&](const std::string& header) {
    request.headers.erase("authorization");
    if (!header.empty()) {
      request.headers["authorization"] = header;
    }
    return transport_->Send(request);
  };
  const auto needs_other_login = [&](const Reply& reply) {
    return reply.refuses_login() && (request.is_repeatable || !reply.is_in_doubt);
  };
  if (!token.empty()) {
    if (Reply reply = send("Bearer " + token); !needs_other_login(reply)) {
      return reply;
    }
  }
  const std::string header = login_->Header(*transport_);
  Reply reply = send(header);
  if (needs_other_login(reply) && login_->Forget(header)) {
    return send(login_->Header(*transport_));
  }
  return reply;
}

std::optional<Json> Client::Find(const Call& call, std::string_view action) const {
  Reply reply = Send(call);
  // Amazon's servers have one level, and answer so when db.t.snapshots is tried as a table's name.
  if (reply.is_not_found() ||
      (reply.status == 400 && call.subject.space.size() > 1 && !SigningName(options_).empty())) {
    return std::nullopt;
  }
  if (!reply.is_success()) {
    throw ErrorOf(action, reply);
  }
  if (!reply.body.is_object()) {
    throw BadReply(action, "It is not a JSON object.");
  }
  return std::move(reply.body);
}

std::optional<Json::array_t> Client::List(Call call, const char* key,
                                          std::string_view action) const {
  if (const int64_t size = IntProperty(options_, "rest-page-size", 0); size > 0) {
    call.query["pageSize"] = std::to_string(size);
  }
  Json::array_t items;
  std::set<std::string> tokens;
  // An empty token asks for the first page.
  std::string token;
  do {
    if (!tokens.insert(token).second) {
      throw BadReply(action, "Its pages go in a circle.");
    }
    CheckInterruption();
    call.query["pageToken"] = token;
    std::optional<Json> page = Find(call, action);
    if (!page) {
      return std::nullopt;
    }
    std::ranges::move((*page)[key], std::back_inserter(items));
    token = TextMember(*page, "next-page-token");
  } while (!token.empty());
  return items;
}

std::vector<std::string> Client::ListNames(std::string_view path, const Namespace& space) const {
  if (space.empty()) {
    return {};
  }
  const std::string action = Format("list the {} of {}", storage::FileName(path), Join(space, "."));
  const auto items =
      CanName(space) ? List({{"GET", path}, {space}}, "identifiers", action) : std::nullopt;
  if (!items) {
    throw NamespaceNotFound(space);
  }
  std::set<std::string> names;
  for (const Json& item : *items) {
    names.insert(TextMember(item, "name"));
  }
  if (names.contains("")) {
    throw BadReply(action, "An entry has no name.");
  }
  return {names.begin(), names.end()};
}

Reply Client::Change(const Call& call, std::string_view action,
                     const std::function<bool()>& has_effect) const {
  Reply reply = Send(call);
  if (!reply.is_in_doubt) {
    return reply;
  }
  std::string of_look;
  try {
    if (has_effect()) {
      return {.status = 200, .is_in_doubt = true};
    }
  } catch (const Error& error) {
    of_look = " " + error.message();
  }
  throw Error("COMMIT_STATE_UNKNOWN",
              "The request to {} in the catalog {} may or may not have taken effect. {}{}", action,
              catalog_, reply.Describe(), of_look);
}

Error Client::ErrorOf(std::string_view action, const Reply& reply) const {
  return transport_->ErrorOf(action, reply);
}

Error Client::BadReply(std::string_view action, std::string_view cause) const {
  return {"CATALOG_UNAVAILABLE",
          "Cannot {} in the catalog {}: the reply is not what Iceberg's REST API describes. {}",
          action, catalog_, cause};
}

std::string Dotted(const TableName& table) {
  Namespace parts = table.space;
  parts.push_back(table.name);
  return Join(parts, ".");
}

Json IdentifierJson(const TableName& table) {
  return {{"namespace", table.space}, {"name", table.name}};
}

}  // namespace calve::catalog::rest
