#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "common/properties.h"
#include "iceberg/json.h"
#include "storage/aws/http_api.h"

namespace calve::catalog::rest {

using iceberg::Json;

// The outcome of a request's last attempt.
struct Reply {
  // HTTP's status, or 0 if no reply came.
  int status = 0;
  // Discarded unless it is a JSON object.
  Json body = Json::value_t::discarded;
  // The server's name for the error, such as "NoSuchTableException".
  std::string error_type;
  // The server's message, or why no reply came. It holds no secret.
  std::string error_message;
  // Whatever the status says, the request may or may not have taken effect, or may still.
  bool is_in_doubt = false;

  bool is_success() const { return status / 100 == 2; }
  // A 404 without the API's own error is a wrong address, and says nothing of a table.
  bool is_not_found() const {
    return status == 404 && body.is_object() && error_type != "NoSuchWarehouseException";
  }
  bool refuses_login() const { return status == 401 || status == 419; }
  // "NoSuchTableException (status 404). The message."
  std::string Describe() const;
};

// Sends a catalog's requests with its headers and its signature. Safe to use from many threads.
class Transport {
 public:
  // Loads the HTTP client, so make it on first use.
  Transport(std::string catalog, const Properties& options);

  // Tries again while that is safe, and never throws once it has sent something.
  Reply Send(storage::aws::HttpRequest request) const;

  // `action` is like "load the table db.t".
  Error ErrorOf(std::string_view action, const Reply& reply) const;

 private:
  Reply Read(storage::aws::HttpReply received, const storage::aws::HttpRequest& request) const;

  std::string catalog_;
  std::string uri_;
  Properties headers_;
  std::vector<std::string> secrets_;
  int64_t retries_;
  std::unique_ptr<storage::aws::HttpApi> api_;
};

// Escapes all but letters, digits and "-._~".
std::string EscapeUrl(std::string_view text);
// "a=1&b=2", for a query or a form.
std::string EncodeForm(const Properties& fields);

// Empty unless the object has text under that key.
std::string TextMember(const Json& object, const char* key);
// The members of the object under that key, without those that are null.
Properties PropertiesMember(const Json& object, const char* key);

}  // namespace calve::catalog::rest
