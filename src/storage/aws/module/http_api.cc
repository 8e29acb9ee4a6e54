#include <sstream>
#include <utility>

#include <aws/core/auth/signer/AWSAuthV4Signer.h>
#include <aws/core/http/HttpClient.h>
#include <aws/core/http/HttpResponse.h>
#include <aws/core/utils/stream/ResponseStream.h>
#include <curl/curl.h>

#include "storage/aws/module/module.h"

namespace calve::storage::aws {
namespace {

namespace http = Aws::Http;
using Aws::Client::AWSAuthV4Signer;
using enum HttpReply::Failure;

std::shared_ptr<ExactRequest> ToSdkRequest(const HttpRequest& given) {
  using enum http::HttpMethod;
  const http::HttpMethod method = given.method == "GET"    ? HTTP_GET
                                  : given.method == "POST" ? HTTP_POST
                                                           : HTTP_DELETE;
  auto request = std::make_shared<ExactRequest>(given.url, method);
  request->SetResponseStreamFactory(Aws::Utils::Stream::DefaultResponseStreamFactoryMethod);
  for (const auto& [name, value] : given.headers) {
    request->SetHeaderValue(name, value);
  }
  if (method == HTTP_POST) {
    request->AddContentBody(std::make_shared<std::stringstream>(given.body));
    request->SetContentLength(std::to_string(given.body.size()));
  }
  return request;
}

HttpReply FailureOf(const std::string& message) {
  const auto has_code = [&](CURLcode code) {
    return message.starts_with("curlCode: " + std::to_string(code) + ",");
  };
  if (has_code(CURLE_PEER_FAILED_VERIFICATION) || has_code(CURLE_SSL_CACERT_BADFILE) ||
      has_code(CURLE_URL_MALFORMAT)) {
    return {.failure = kCannotSend, .body = message};
  }
  const bool is_unconnected = has_code(CURLE_COULDNT_RESOLVE_HOST) ||
                              has_code(CURLE_COULDNT_RESOLVE_PROXY) ||
                              has_code(CURLE_COULDNT_CONNECT) || has_code(CURLE_SSL_CONNECT_ERROR);
  return {.failure = is_unconnected ? kNotSent : kLost, .body = message};
}

class PlainHttp final : public HttpApi {
 public:
  explicit PlainHttp(const HttpSettings& settings)
      : configuration_(Configure("http", settings.aws)),
        most_reply_bytes_(settings.most_reply_bytes) {
    configuration_.connectTimeoutMs = settings.connect_timeout_ms;
    configuration_.requestTimeoutMs = settings.stall_timeout_ms;
    pooled_ = http::CreateHttpClient(configuration_);
    if (!settings.signing_name.empty()) {
      credentials_ = FindCredentials(settings.aws, configuration_.region);
      // The path is escaped once already, so one more time makes the two that SigV4 asks for.
      signer_ = std::make_unique<AWSAuthV4Signer>(
          credentials_, settings.signing_name.c_str(), configuration_.region,
          AWSAuthV4Signer::PayloadSigningPolicy::Always, /*urlEscapePath=*/false);
    }
  }

  HttpReply Send(const HttpRequest& given) override {
    const std::shared_ptr<ExactRequest> request = ToSdkRequest(given);
    if (Outcome<> signing = given.is_signed ? Sign(*request) : Outcome<>(); !signing) {
      return {.failure = kCannotSend, .body = std::move(signing).error().message};
    }
    uint64_t received = 0;
    request->SetDataReceivedEventHandler(
        [&](const auto*, const auto*, long long count) { received += count; });
    request->SetContinueRequestHandle([&](const auto*) { return received <= most_reply_bytes_; });
    // libcurl sends a request again by itself when a connection that it has reused breaks.
    const auto client = given.is_repeatable ? pooled_ : http::CreateHttpClient(configuration_);
    const std::shared_ptr<http::HttpResponse> response = client->MakeRequest(request);
    if (received > most_reply_bytes_) {
      return {.failure = kLost, .body = "the reply is too large"};
    }
    if (response->HasClientError()) {
      return FailureOf(response->GetClientErrorMessage());
    }
    std::ostringstream body;
    body << response->GetResponseBody().rdbuf();
    return {.status = static_cast<int>(response->GetResponseCode()),
            .body = std::move(body).str(),
            .retry_after =
                response->HasHeader("retry-after") ? response->GetHeader("retry-after") : ""};
  }

 private:
  Outcome<> Sign(http::HttpRequest& request) const {
    if (signer_ == nullptr) {
      return {};
    }
    // The signature takes the header's place, so Java's client sends a login under this name.
    if (request.HasHeader("authorization")) {
      request.SetHeaderValue("original-authorization", request.GetHeaderValue("authorization"));
      request.DeleteHeader("authorization");
    }
    return credentials_->Check().and_then([&]() -> Outcome<> {
      if (!signer_->SignRequest(request)) {
        return std::unexpected(Failure{.message = "the request cannot be signed"});
      }
      return {};
    });
  }

  Aws::Client::ClientConfiguration configuration_;
  uint64_t most_reply_bytes_;
  std::shared_ptr<http::HttpClient> pooled_;
  std::shared_ptr<Credentials> credentials_;
  std::unique_ptr<AWSAuthV4Signer> signer_;
};

}  // namespace

std::unique_ptr<HttpApi> MakeHttpApi(const HttpSettings& settings) {
  return std::make_unique<PlainHttp>(settings);
}

}  // namespace calve::storage::aws
