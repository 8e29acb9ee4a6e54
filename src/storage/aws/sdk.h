#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "storage/aws/http_api.h"
#include "storage/aws/json_client.h"
#include "storage/aws/settings.h"

// What the module in module/ offers. It links nothing else of Calve's, so it reports failures as
// values. Every call is safe from many threads. Those declared here sign their request, and retry
// it with back-off.
namespace calve::storage::aws {

// The failure's name when there are no credentials, so that nothing was sent.
inline constexpr std::string_view kNoCredentials = "NoCredentials";

struct Failure {
  // HTTP's status, or 0 if no reply came.
  int status = 0;
  std::string name;
  std::string message;
};

template <typename Value = void>
using Outcome = std::expected<Value, Failure>;

class JsonApi {
 public:
  virtual ~JsonApi() = default;

  // Fails only before it has sent anything.
  virtual Outcome<JsonReply> Call(std::string_view operation, std::string_view body) = 0;
};

struct ObjectInfo {
  std::string key;
  uint64_t size = 0;
  int64_t modified_micros = 0;
  std::string etag;
  // What Put or StartUpload was given. Only Head finds it.
  std::string writer;
};

struct ListRequest {
  std::string prefix;
  // Whether keys with a slash after the prefix are rolled up into folders.
  bool has_folders = false;
  std::string page_token;
  int most_entries = 1000;
};

struct ListPage {
  std::vector<ObjectInfo> objects;
  // Each ends with a slash.
  std::vector<std::string> folders;
  // Empty on the last page.
  std::string next_token;
};

struct Upload {
  std::string key;
  std::string id;
};

// The requests to one bucket.
class S3Api {
 public:
  virtual ~S3Api() = default;

  virtual Outcome<ObjectInfo> Head(const std::string& key) = 0;
  // Nothing if the object has more than `most` bytes.
  virtual Outcome<std::optional<std::string>> GetAll(const std::string& key, uint64_t most) = 0;
  // Fills `buffer`, which is not empty, and describes the whole object.
  virtual Outcome<ObjectInfo> GetRange(const std::string& key, uint64_t offset,
                                       std::span<char> buffer, const std::stop_token& stop) = 0;
  virtual Outcome<ListPage> List(const ListRequest& request) = 0;

  virtual Outcome<> Put(const std::string& key, std::string_view contents,
                        const std::string& writer, bool if_absent) = 0;
  virtual Outcome<> Delete(const std::string& key) = 0;
  // At most 1,000.
  virtual Outcome<> DeleteMany(std::span<const std::string> keys) = 0;

  virtual Outcome<Upload> StartUpload(const std::string& key, const std::string& writer) = 0;
  // Parts count from 1. Returns the part's tag.
  virtual Outcome<std::string> PutPart(const Upload& upload, int number,
                                       std::string_view contents) = 0;
  virtual Outcome<> CompleteUpload(const Upload& upload, std::span<const std::string> tags) = 0;
  virtual Outcome<> AbortUpload(const Upload& upload) = 0;
};

class Sdk {
 public:
  virtual ~Sdk() = default;

  virtual std::unique_ptr<JsonApi> OpenJson(const JsonService& service,
                                            const Settings& settings) = 0;
  virtual std::unique_ptr<S3Api> OpenBucket(const std::string& bucket,
                                            const Settings& settings) = 0;
  virtual std::unique_ptr<HttpApi> OpenHttp(const HttpSettings& settings) = 0;
};

// The module's one entry. `authorities` is the PEM file to trust unless AWS's settings name one.
extern "C" Sdk* CalveAwsSdk(const char* authorities);

// Loads the module on the first call.
Sdk& LoadSdk();

}  // namespace calve::storage::aws
