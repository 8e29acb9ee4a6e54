#include "storage/aws/module/module.h"

#include <algorithm>
#include <cstdlib>
#include <random>
#include <utility>

#include <aws/core/Aws.h>
#include <aws/core/client/RetryStrategy.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/core/config/EndpointResolver.h>
#include <aws/core/http/HttpResponse.h>
#include <aws/core/platform/Environment.h>
#include <curl/curl.h>

#include "storage/aws/patience.h"

namespace calve::storage::aws {
namespace {

namespace http = Aws::Http;
using Aws::Client::ClientConfiguration;
using CoreError = Aws::Client::AWSError<Aws::Client::CoreErrors>;

// Unlike the SDK's standard strategy, it has no quota that parallel requests would use up.
class BackOff final : public Aws::Client::RetryStrategy {
 public:
  BackOff() {
    const std::string given = FindOption("AWS_MAX_ATTEMPTS", "max_attempts");
    attempts_ = given.empty() ? 10 : std::max(std::strtol(given.c_str(), nullptr, 10), 1L);
  }

  long GetMaxAttempts() const override { return attempts_; }

  // The wait is here, because nothing can cut the SDK's own short.
  bool ShouldRetry(const CoreError& error, long retries) const override {
    return MayPass(error, retries) && CalveAwsPatience()->sleep_unless_interrupted(Pause(retries));
  }

  long CalculateDelayBeforeNextRetry(const CoreError& /*error*/, long /*retries*/) const override {
    return 0;
  }

 private:
  bool MayPass(const CoreError& error, long retries) const {
    if (retries + 1 >= attempts_ || IsUntrusted(error)) {
      return false;
    }
    const std::string& name = error.GetExceptionName();
    // A new signature takes renewed credentials.
    if (name.starts_with("ExpiredToken")) {
      return retries < 2;
    }
    return error.ShouldRetry() || http::IsRetryableHttpResponseCode(error.GetResponseCode()) ||
           name == "ConditionalRequestConflict" || name == "OperationAborted";
  }

  static std::chrono::milliseconds Pause(long retries) {
    const long longest_millis = std::min(50L << std::min(retries, 10L), 20'000L);
    std::random_device random;
    return std::chrono::milliseconds(
        std::uniform_int_distribution(longest_millis / 2, longest_millis)(random));
  }

  static bool IsUntrusted(const CoreError& error) {
    const auto has_code = [&](CURLcode code) {
      return error.GetMessage().starts_with("curlCode: " + std::to_string(code) + ",");
    };
    return has_code(CURLE_PEER_FAILED_VERIFICATION) || has_code(CURLE_SSL_CACERT_BADFILE);
  }

  long attempts_;
};

class LoadedSdk final : public Sdk {
 public:
  explicit LoadedSdk(const std::string& authorities) {
    options_.httpOptions.compliantRfc3986Encoding = true;
    options_.httpOptions.preservePathSeparators = true;
    options_.httpOptions.httpClientFactory_create_fn = [authorities] {
      return MakeHttpFactory(authorities);
    };
    // They take long to make, and only the chain of credentials needs them.
    options_.ioOptions.tlsConnectionOptions_create_fn = [] { return nullptr; };
    Aws::InitAPI(options_);
  }
  LoadedSdk(const LoadedSdk&) = delete;
  LoadedSdk& operator=(const LoadedSdk&) = delete;
  ~LoadedSdk() override { Aws::ShutdownAPI(options_); }

  std::unique_ptr<JsonApi> OpenJson(const JsonService& service, const Settings& settings) override {
    return MakeJsonApi(service, settings);
  }

  std::unique_ptr<S3Api> OpenBucket(const std::string& bucket, const Settings& settings) override {
    return MakeS3Api(bucket, settings);
  }

  std::unique_ptr<HttpApi> OpenHttp(const HttpSettings& settings) override {
    return MakeHttpApi(settings);
  }

 private:
  Aws::SDKOptions options_;
};

}  // namespace

std::string FindOption(const char* variable, const char* profile_key) {
  const std::string value = Aws::Environment::GetEnv(variable);
  return value.empty()
             ? Aws::Config::GetCachedConfigValue(Aws::Auth::GetConfigProfileName(), profile_key)
             : value;
}

ClientConfiguration Configure(const std::string& service_id, const Settings& settings) {
  std::string endpoint = settings.endpoint;
  if (endpoint.empty()) {
    endpoint = Aws::Config::EndpointResolver::EndpointSource(service_id,
                                                             Aws::Auth::GetConfigProfileName());
  }
  std::string region = settings.region;
  region = region.empty() ? Aws::Environment::GetEnv("AWS_REGION") : region;
  region = region.empty() ? FindOption("AWS_DEFAULT_REGION", "region") : region;
  // Asking the EC2 instance for its region takes seconds on any other machine. A bucket tells its
  // own.
  const bool skips_instance = !region.empty() || !endpoint.empty() || service_id == "s3";
  ClientConfiguration configuration({.shouldDisableIMDS = skips_instance});
  if (!region.empty() || configuration.region.empty()) {
    configuration.region = region.empty() ? "us-east-1" : region;
  }
  configuration.endpointOverride =
      endpoint.empty() || endpoint.contains("://") ? endpoint : "https://" + endpoint;
  configuration.retryStrategy = std::make_shared<BackOff>();
  configuration.connectTimeoutMs = 10'000;
  // How long a transfer may stand still.
  configuration.requestTimeoutMs = 60'000;
  configuration.maxConnections = 128;
  configuration.allowSystemProxy = true;
  configuration.disableExpectHeader = true;
  configuration.followRedirects = Aws::Client::FollowRedirectsPolicy::NEVER;
  // Many stores other than Amazon's refuse the newer checksums.
  configuration.checksumConfig = {Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED,
                                  Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED};
  return configuration;
}

extern "C" Patience* CalveAwsPatience() {
  static Patience patience;
  return &patience;
}

extern "C" Sdk* CalveAwsSdk(const char* authorities) {
  static LoadedSdk sdk(authorities);
  return &sdk;
}

}  // namespace calve::storage::aws
