#pragma once

#include <memory>
#include <string>

#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/client/AWSError.h>
#include <aws/core/client/ClientConfiguration.h>
#include <aws/core/http/HttpClientFactory.h>
#include <aws/core/http/standard/StandardHttpRequest.h>

#include "storage/aws/sdk.h"

namespace calve::storage::aws {

// From the environment, or else from the current profile. Empty if neither has it.
std::string FindOption(const char* variable, const char* profile_key);

// `service_id` is as in AWS_ENDPOINT_URL_<service_id>.
Aws::Client::ClientConfiguration Configure(const std::string& service_id, const Settings& settings);

// Makes every HTTP client, also those with which the SDK gets credentials.
std::shared_ptr<Aws::Http::HttpClientFactory> MakeHttpFactory(
    const std::string& system_authorities);

// Goes to `url` byte for byte. The SDK's own URI would escape it again, and cannot hold every path.
struct ExactRequest final : Aws::Http::Standard::StandardHttpRequest {
  ExactRequest(const std::string& escaped_url, Aws::Http::HttpMethod method)
      : StandardHttpRequest(escaped_url, method), url(escaped_url) {}

  std::string url;
};

// Renews itself before it expires.
class Credentials : public Aws::Auth::AWSCredentialsProvider {
 public:
  // The SDK would send a request unsigned, and the refusal would not say why.
  virtual Outcome<> Check() = 0;
};

std::shared_ptr<Credentials> FindCredentials(const Settings& settings, const std::string& region);

std::unique_ptr<JsonApi> MakeJsonApi(const JsonService& service, const Settings& settings);
std::unique_ptr<S3Api> MakeS3Api(const std::string& bucket, const Settings& settings);
std::unique_ptr<HttpApi> MakeHttpApi(const HttpSettings& settings);

template <typename Kind>
Failure ToFailure(const Aws::Client::AWSError<Kind>& error) {
  // The status of a reply that broke off says nothing.
  const bool is_lost = error.GetErrorType() == Kind::NETWORK_CONNECTION;
  const int status = is_lost ? 0 : std::max(static_cast<int>(error.GetResponseCode()), 0);
  // The SDK puts this before the message of an error whose name it does not know.
  std::string message = error.GetMessage();
  const std::string preface =
      "Unable to parse ExceptionName: " + error.GetExceptionName() + " Message: ";
  message.erase(0, message.starts_with(preface) ? preface.size() : 0);
  return {status, error.GetExceptionName(), std::move(message)};
}

}  // namespace calve::storage::aws
