#pragma once

#include <cstdint>
#include <string>

#include "common/properties.h"
#include "storage/aws/settings.h"

// Plain HTTP through the module's client, for servers that need not be Amazon's.
namespace calve::storage::aws {

struct HttpSettings {
  int64_t connect_timeout_ms = 0;
  // How long a transfer may stand still.
  int64_t stall_timeout_ms = 0;
  uint64_t most_reply_bytes = 0;
  // The service's name in SigV4. If it is empty, no AWS credentials are looked for.
  std::string signing_name;
  // Its endpoint is not empty.
  Settings aws;
};

struct HttpRequest {
  // GET, POST or DELETE.
  std::string method;
  // Escaped already.
  std::string url;
  Properties headers;
  std::string body;
  // Whether it does no harm to apply it twice. Any other request reaches the server at most once.
  bool is_repeatable = false;
  // Only if the settings have a signing name.
  bool is_signed = true;
};

struct HttpReply {
  enum class Failure : uint8_t {
    kNone,
    // The request did not leave, and another try would end in the same way.
    kCannotSend,
    // It did not leave this time.
    kNotSent,
    // It may have taken effect.
    kLost,
  };

  Failure failure = Failure::kNone;
  // 0 after a failure.
  int status = 0;
  // After a failure, its cause.
  std::string body;
  // The header's value, if there is one.
  std::string retry_after;
};

class HttpApi {
 public:
  virtual ~HttpApi() = default;

  // Makes one attempt, and follows no redirect.
  virtual HttpReply Send(const HttpRequest& request) = 0;
};

}  // namespace calve::storage::aws
