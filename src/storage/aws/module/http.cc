#include <mutex>
#include <utility>

#include <aws/core/http/curl/CurlHttpClient.h>
#include <aws/core/http/standard/StandardHttpRequest.h>
#include <openssl/ssl.h>

#include "common/wake_ups.h"
#include "storage/aws/module/module.h"
#include "storage/aws/patience.h"

namespace calve::storage::aws {
namespace {

namespace http = Aws::Http;
using Aws::Client::ClientConfiguration;
using Aws::Utils::RateLimits::RateLimiterInterface;

// A thread makes one request at a time.
thread_local std::chrono::steady_clock::time_point request_started;
thread_local const ExactRequest* exact_request;

// Read once, on first use. libcurl would parse the file again for each connection.
class Authorities {
 public:
  explicit Authorities(std::string system_file) : system_file_(std::move(system_file)) {}

  static CURLcode Install(CURL* /*handle*/, void* context, void* authorities) {
    auto& self = *static_cast<Authorities*>(authorities);
    std::call_once(self.loading_, &Authorities::Load, &self);
    if (self.store_ == nullptr) {
      return CURLE_SSL_CACERT_BADFILE;
    }
    SSL_CTX_set1_cert_store(static_cast<SSL_CTX*>(context), self.store_.get());
    return CURLE_OK;
  }

 private:
  void Load() {
    const std::string bundle = FindOption("AWS_CA_BUNDLE", "ca_bundle");
    const std::string& file = bundle.empty() ? system_file_ : bundle;
    store_.reset(X509_STORE_new());
    // As in libcurl, a certificate in the file need not be a root.
    if (store_ != nullptr && (X509_STORE_load_file(store_.get(), file.c_str()) != 1 ||
                              X509_STORE_set_flags(store_.get(), X509_V_FLAG_PARTIAL_CHAIN) != 1)) {
      store_.reset();
    }
  }

  std::string system_file_;
  std::once_flag loading_;
  std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> store_{nullptr, X509_STORE_free};
};

class HttpClient final : public http::CurlHttpClient {
 public:
  HttpClient(const ClientConfiguration& configuration, std::shared_ptr<Authorities> authorities)
      : CurlHttpClient(configuration), authorities_(std::move(authorities)) {}

  std::shared_ptr<http::HttpResponse> MakeRequest(
      const std::shared_ptr<http::HttpRequest>& request, RateLimiterInterface* read_limiter,
      RateLimiterInterface* write_limiter) const override {
    // While a server is silent, libcurl would report progress only once a second.
    const WakeUps wake_ups;
    request_started = std::chrono::steady_clock::now();
    exact_request = dynamic_cast<const ExactRequest*>(request.get());
    return CurlHttpClient::MakeRequest(request, read_limiter, write_limiter);
  }

 private:
  static int OnProgress(void* /*unused*/, curl_off_t /*to_receive*/, curl_off_t /*received*/,
                        curl_off_t /*to_send*/, curl_off_t /*sent*/) {
    return CalveAwsPatience()->is_out_of_patience(request_started) ? 1 : 0;
  }

  void OverrideOptionsOnConnectionHandle(CURL* handle) const override {
    if (exact_request != nullptr) {
      curl_easy_setopt(handle, CURLOPT_URL, exact_request->url.c_str());
    }
    // "." and ".." are ordinary parts of a key.
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_CAINFO, static_cast<const char*>(nullptr));
    curl_easy_setopt(handle, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_FUNCTION, &Authorities::Install);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_DATA, authorities_.get());
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, &OnProgress);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
  }

  std::shared_ptr<Authorities> authorities_;
};

class HttpFactory final : public http::HttpClientFactory {
 public:
  explicit HttpFactory(const std::string& system_authorities)
      : authorities_(std::make_shared<Authorities>(system_authorities)) {}

  std::shared_ptr<http::HttpClient> CreateHttpClient(
      const ClientConfiguration& configuration) const override {
    return std::make_shared<HttpClient>(configuration, authorities_);
  }

  std::shared_ptr<http::HttpRequest> CreateHttpRequest(
      const Aws::String& uri, http::HttpMethod method,
      const Aws::IOStreamFactory& streams) const override {
    return CreateHttpRequest(http::URI(uri), method, streams);
  }

  std::shared_ptr<http::HttpRequest> CreateHttpRequest(
      const http::URI& uri, http::HttpMethod method,
      const Aws::IOStreamFactory& streams) const override {
    auto request = std::make_shared<http::Standard::StandardHttpRequest>(uri, method);
    request->SetResponseStreamFactory(streams);
    return request;
  }

  void InitStaticState() override { http::CurlHttpClient::InitGlobalState(); }

 private:
  std::shared_ptr<Authorities> authorities_;
};

}  // namespace

std::shared_ptr<http::HttpClientFactory> MakeHttpFactory(const std::string& system_authorities) {
  return std::make_shared<HttpFactory>(system_authorities);
}

}  // namespace calve::storage::aws
