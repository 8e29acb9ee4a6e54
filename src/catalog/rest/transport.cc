#include "catalog/rest/transport.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <chrono>
#include <utility>

#include "catalog/rest/settings.h"
#include "common/interruption.h"
#include "common/strings.h"
#include "common/uuid.h"
#include "storage/aws/sdk.h"
#include "storage/whole_files.h"

namespace calve::catalog::rest {
namespace {

using storage::aws::HttpReply;
using storage::aws::HttpRequest;
using Failure = HttpReply::Failure;

bool IsUnreserved(unsigned char letter) {
  return (letter < 0x80 && std::isalnum(letter) != 0) || std::string_view("-._~").contains(letter);
}

void CheckHeader(std::string_view catalog, std::string_view name, std::string_view value) {
  if (name.empty() || !std::ranges::all_of(name, IsUnreserved) ||
      std::ranges::any_of(value, [](unsigned char letter) { return letter < ' '; })) {
    throw Error("INVALID_CATALOG_CONFIGURATION",
                "The catalog {} cannot send the header {}: it has a character that HTTP forbids.",
                catalog, EscapeUrl(name));
  }
}

// What a server's message might repeat: each secret, and the part of it after an id or a scheme.
void AddSecret(std::string_view value, std::vector<std::string>& secrets) {
  constexpr size_t kShortest = 6;
  for (const std::string_view secret : {value, value.substr(value.find_first_of(": ") + 1)}) {
    if (secret.size() >= kShortest) {
      secrets.emplace_back(secret);
      secrets.push_back(EscapeUrl(secret));
    }
  }
}

// Only the first line: Amazon's next ones repeat the signed headers, and Java's are a stack trace.
std::string Presentable(std::string message, const std::vector<std::string>& secrets) {
  constexpr size_t kLongest = 1000;
  for (const std::string& secret : secrets) {
    for (size_t at = 0; (at = message.find(secret, at)) != std::string::npos; at += 3) {
      message.replace(at, secret.size(), "***");
    }
  }
  size_t end = std::min({message.find_first_of("\r\n"), message.size(), kLongest});
  while (end > 0 && (message[end] & 0xC0) == 0x80) {
    --end;
  }
  return message.substr(0, end);
}

bool MayHaveApplied(const HttpReply& reply) {
  return reply.failure == Failure::kLost || reply.status == 408 ||
         (reply.status >= 500 && reply.status != 501);
}

// Java's rules, which the API's description of 503 follows.
bool MayTryAgain(const HttpRequest& request, const HttpReply& reply) {
  return reply.failure == Failure::kNotSent || reply.status == 429 ||
         (reply.status == 503 && !reply.retry_after.empty()) ||
         (request.is_repeatable && MayHaveApplied(reply));
}

std::chrono::milliseconds PauseAfter(const HttpReply& reply, int64_t retries) {
  const std::string& asked = reply.retry_after;
  uint32_t seconds = 0;
  std::from_chars(asked.data(), asked.data() + asked.size(), seconds);
  const int64_t least = int64_t{100} << std::min<int64_t>(retries, 7);
  const int64_t stretched = least + least * RandomUuid().front() / 256;
  return std::chrono::milliseconds(std::clamp(int64_t{1000} * seconds, stretched, int64_t{60'000}));
}

storage::aws::HttpSettings HttpSettingsOf(const Properties& options) {
  storage::aws::HttpSettings settings{
      .connect_timeout_ms = IntProperty(options, "rest.client.connection-timeout-ms", 10'000),
      .stall_timeout_ms = IntProperty(options, "rest.client.socket-timeout-ms", 60'000),
      .most_reply_bytes = storage::kMaxWholeFileBytes,
      .signing_name = SigningName(options)};
  if (!settings.signing_name.empty()) {
    settings.aws = storage::aws::IcebergSettings("rest", options);
    if (std::string region = Option(options, "rest.signing-region"); !region.empty()) {
      settings.aws.region = std::move(region);
    }
  }
  settings.aws.endpoint = Option(options, "uri");
  return settings;
}

}  // namespace

std::string Reply::Describe() const {
  if (status == 0) {
    return Format("The request failed ({}).", error_message);
  }
  return Format("{} (status {}).{}{}", error_type.empty() ? "An error" : error_type, status,
                error_message.empty() ? "" : " ", error_message);
}

Transport::Transport(std::string catalog, const Properties& options)
    : catalog_(std::move(catalog)),
      uri_(UrlOption(catalog_, options, "uri")),
      retries_(IntProperty(options, "rest.client.max-retries", 5)),
      api_(storage::aws::LoadSdk().OpenHttp(HttpSettingsOf(options))) {
  for (const auto& [name, value] : PropertiesUnder(options, "header.")) {
    headers_[AsciiLower(name)] = value;
    if (!EqualsIgnoreCase(name, "X-Iceberg-Access-Delegation")) {
      AddSecret(value, secrets_);
    }
  }
  headers_.try_emplace("accept", "application/json");
  headers_.try_emplace("user-agent", "calve");
  for (const auto& [key, value] : options) {
    if (IsSecretKey(key)) {
      AddSecret(Trim(value), secrets_);
    }
  }
}

Reply Transport::Send(HttpRequest request) const {
  request.headers.insert(headers_.begin(), headers_.end());
  for (const auto& [name, value] : request.headers) {
    CheckHeader(catalog_, name, value);
  }
  // A signature is for the catalog, and an identity provider elsewhere would not know it.
  request.is_signed = request.url.starts_with(uri_ + "/");
  bool is_in_doubt = false;
  for (int64_t retries = 0;; ++retries) {
    HttpReply received = api_->Send(request);
    is_in_doubt = is_in_doubt || MayHaveApplied(received);
    if (retries >= retries_ || !MayTryAgain(request, received) ||
        !SleepUnlessInterrupted(PauseAfter(received, retries))) {
      Reply reply = Read(std::move(received), request);
      reply.is_in_doubt = reply.is_in_doubt || (is_in_doubt && !reply.is_success());
      return reply;
    }
  }
}

Reply Transport::Read(HttpReply received, const HttpRequest& request) const {
  Reply reply{.status = received.status};
  if (received.failure != Failure::kNone) {
    reply.error_message = Presentable(std::move(received.body), secrets_);
    return reply;
  }
  try {
    if (Json body = iceberg::ParseJson(received.body); body.is_object()) {
      reply.body = std::move(body);
    }
  } catch (const std::exception&) {
    // The parser's message would quote the text, which may hold keys.
    if (reply.is_success() && !Trim(received.body).empty()) {
      reply.error_message = "The reply is not JSON, and may be a proxy's page.";
      reply.is_in_doubt = true;
    }
    return reply;
  }
  if (reply.is_success() || !reply.body.is_object()) {
    return reply;
  }
  std::vector<std::string> secrets = secrets_;
  AddSecret(Option(request.headers, "authorization"), secrets);
  // The API's errors, then OAuth's, then those of Amazon's gateways.
  const Json error = reply.body.value("error", Json());
  reply.error_type =
      Presentable(TextMember(error, "type") + TextMember(reply.body, "error"), secrets);
  reply.error_message =
      Presentable(TextMember(error, "message") + TextMember(reply.body, "error_description") +
                      TextMember(reply.body, "message") + TextMember(reply.body, "Message"),
                  secrets);
  return reply;
}

Error Transport::ErrorOf(std::string_view action, const Reply& reply) const {
  if (IsInterrupted()) {
    return {"OPERATION_CANCELED", "Stopped trying to {}, because the statement was canceled.",
            action};
  }
  const bool is_down = reply.status == 0 || reply.status == 429 || reply.is_in_doubt;
  Error error(is_down ? "CATALOG_UNAVAILABLE" : "CATALOG_REFUSED",
              "Cannot {} in the catalog {} at {}. {}", action, catalog_, uri_, reply.Describe());
  if (reply.refuses_login()) {
    return std::move(error).WithHint(
        Format("Check spark.sql.catalog.{}.credential, .token or .rest.auth.type.", catalog_));
  }
  if (reply.status == 0 && reply.error_message.contains("certificate")) {
    return std::move(error).WithHint("SSL_CERT_FILE names a PEM file of the authorities to trust.");
  }
  return error;
}

std::string EscapeUrl(std::string_view text) {
  std::string escaped;
  for (const unsigned char letter : text) {
    escaped += IsUnreserved(letter) ? std::string(1, static_cast<char>(letter))
                                    : Format("%{:02X}", letter);
  }
  return escaped;
}

std::string EncodeForm(const Properties& fields) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : fields) {
    pairs.push_back(Format("{}={}", name, EscapeUrl(value)));
  }
  return Join(pairs, "&");
}

std::string TextMember(const Json& object, const char* key) {
  const auto member = object.find(key);
  return member != object.end() && member->is_string() ? member->get<std::string>() : "";
}

Properties PropertiesMember(const Json& object, const char* key) {
  Properties properties;
  if (const auto member = object.find(key); member != object.end() && member->is_object()) {
    for (const auto& [name, value] : member->items()) {
      if (!value.is_null()) {
        properties[name] = value.is_string() ? value.get<std::string>() : value.dump();
      }
    }
  }
  return properties;
}

}  // namespace calve::catalog::rest
