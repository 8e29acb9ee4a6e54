#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/rest/login.h"
#include "catalog/rest/transport.h"

namespace calve::catalog::rest {

// A call of Iceberg's REST API, named as in the server's list of endpoints, after the prefix.
struct Endpoint {
  std::string_view method;
  std::string_view path;
};

inline constexpr std::string_view kNamespacePath = "namespaces/{namespace}";
inline constexpr std::string_view kTablesPath = "namespaces/{namespace}/tables";
inline constexpr std::string_view kTablePath = "namespaces/{namespace}/tables/{table}";
inline constexpr std::string_view kViewsPath = "namespaces/{namespace}/views";
inline constexpr std::string_view kViewPath = "namespaces/{namespace}/views/{view}";

struct Call {
  Endpoint endpoint;
  // Fills the path's places.
  TableName subject;
  Properties query;
  // For a POST.
  Json body;
  // A GET always is.
  bool is_repeatable = false;
  // A table's own token, which is tried before the catalog's login.
  std::string token;
};

// One catalog's server, with the configuration that it gave. Safe to use from many threads.
class Client {
 public:
  // Asks for the configuration.
  Client(std::string catalog, const Properties& options);

  const std::string& catalog() const { return catalog_; }
  // The server's overrides, then the client's options, then the server's defaults.
  const Properties& options() const { return options_; }
  bool Lists(const Endpoint& endpoint) const;
  // Whether a URL can name it. If not, it cannot exist.
  bool CanName(const Namespace& space) const;
  bool CanName(const TableName& table) const;
  // For the query of a listing.
  std::string ParentParameter(const Namespace& space) const;

  // These throw only when it is certain that the request had no effect.
  Reply Send(const Call& call) const;
  Reply Get(const std::string& url, const std::string& token) const;

  // The reply's body, or nothing if the subject does not exist. Throws after any other failure.
  std::optional<Json> Find(const Call& call, std::string_view action) const;
  // The items under `key` on all pages, or nothing if the namespace does not exist.
  std::optional<Json::array_t> List(Call call, const char* key, std::string_view action) const;
  // The sorted names of a namespace's tables or views.
  std::vector<std::string> ListNames(std::string_view path, const Namespace& space) const;
  // Returns a success, or a refusal that is certain. When the outcome is in doubt, `has_effect`
  // makes it a success that keeps `is_in_doubt`, or else this throws COMMIT_STATE_UNKNOWN.
  Reply Change(const Call& call, std::string_view action,
               const std::function<bool()>& has_effect) const;

  // `action` is like "load the table db.t".
  Error ErrorOf(std::string_view action, const Reply& reply) const;
  Error BadReply(std::string_view action, std::string_view cause) const;

 private:
  Reply SendWithLogin(storage::aws::HttpRequest request, const std::string& token) const;
  std::string UrlOf(const Call& call) const;

  std::string catalog_;
  Properties options_;
  std::unique_ptr<Transport> transport_;
  std::unique_ptr<Login> login_;
  // Empty if the server does not say.
  std::set<std::string, std::less<>> endpoints_;
  // These two are escaped. The first ends with a slash.
  std::string root_;
  std::string separator_;
};

// "db.t", for messages.
std::string Dotted(const TableName& table);
Json IdentifierJson(const TableName& table);

}  // namespace calve::catalog::rest
