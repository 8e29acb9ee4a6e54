#pragma once

#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/properties.h"

namespace calve::storage::aws {

struct AccessKeys {
  std::string access_key;
  std::string secret_key;
  std::string session_token;
};

// Keys that change. It is asked before each request, from many threads, and never throws.
class KeySource {
 public:
  virtual ~KeySource() = default;

  // The error is a sentence on why there are none.
  virtual std::expected<AccessKeys, std::string> Current() = 0;
};

// How to reach one service. AWS's variables and files supply whatever is empty.
struct Settings {
  std::string endpoint;
  std::string region;

  std::string access_key;
  std::string secret_key;
  std::string session_token;
  bool is_anonymous = false;
  // If set, it takes the place of all other credentials, and of the role.
  std::shared_ptr<KeySource> key_source;

  // A role to assume with those credentials.
  std::string role;
  std::string role_session;
  std::string external_id;

  // The rest is for S3. Unless set, the style suits the endpoint.
  std::optional<bool> is_path_style;
  // For each new object: its encryption, ACL and storage class.
  Properties object_headers;

  bool operator==(const Settings&) const = default;
};

// From Iceberg's "client." keys, and those that start with the service's name.
Settings IcebergSettings(std::string_view service, const Properties& catalog_properties);

// From a session's "spark.hadoop.fs.s3a." keys, of which the bucket's own come first.
Settings HadoopSettings(const Properties& configuration, std::string_view bucket);

}  // namespace calve::storage::aws
