#include "catalog/rest/login.h"

#include <algorithm>
#include <array>
#include <utility>

#include "catalog/rest/settings.h"
#include "common/base64.h"
#include "common/strings.h"
#include "iceberg/retry.h"

namespace calve::catalog::rest {
namespace {

using iceberg::NowMillis;

// A longer life counts as endless, which also keeps sums of times from overflowing.
constexpr int64_t kLongestLifeMs = int64_t{1} << 50;

// Some servers send the number as text.
int64_t SecondsAsMillis(const Json& object, const char* key) {
  Json seconds = object.is_object() ? object.value(key, Json()) : Json();
  if (seconds.is_string()) {
    seconds = Json::parse(seconds.get<std::string>(), nullptr, /*allow_exceptions=*/false);
  }
  return seconds.is_number() && seconds.get<double>() > 0
             ? static_cast<int64_t>(std::min<double>(seconds.get<double>() * 1000, kLongestLifeMs))
             : kLongestLifeMs;
}

// A JSON Web Token says when it expires.
int64_t LifetimeOf(const std::string& token) {
  std::vector<std::string> parts = Split(token, '.');
  if (parts.size() != 3) {
    return kLongestLifeMs;
  }
  std::ranges::replace(parts[1], '-', '+');
  std::ranges::replace(parts[1], '_', '/');
  const Json claims =
      Json::parse(DecodeBase64(parts[1]).value_or(""), nullptr, /*allow_exceptions=*/false);
  return SecondsAsMillis(claims, "exp") - NowMillis();
}

// Without a credential, the token that is about to expire pays for the next.
void AddGrant(const std::string& credential, const std::string& token,
              storage::aws::HttpRequest& request, Properties& form) {
  if (credential.empty()) {
    form["grant_type"] = "urn:ietf:params:oauth:grant-type:token-exchange";
    form["subject_token"] = token;
    form["subject_token_type"] = "urn:ietf:params:oauth:token-type:access_token";
    request.headers["authorization"] = "Bearer " + token;
    return;
  }
  const size_t colon = credential.find(':');
  form["grant_type"] = "client_credentials";
  form["client_secret"] = credential.substr(colon + 1);
  if (colon != std::string::npos) {
    form["client_id"] = credential.substr(0, colon);
  }
}

}  // namespace

int64_t RenewalTime(int64_t now_ms, int64_t expiry_ms) {
  return expiry_ms - std::min<int64_t>((expiry_ms - now_ms) / 2, 5 * 60'000);
}

Login::Login(const std::string& catalog, const Properties& options) {
  const std::string type = LoginType(options);
  if (type == "basic") {
    basic_ =
        "Basic " + EncodeBase64(Option(options, "rest.auth.basic.username") + ":" +
                                FindProperty(options, "rest.auth.basic.password").value_or(""));
  }
  if (type != "oauth2") {
    return;
  }
  Properties with_defaults = options;
  with_defaults.try_emplace("oauth2-server-uri", "v1/oauth/tokens");
  with_defaults.try_emplace("scope", "catalog");
  token_url_ = UrlOption(catalog, with_defaults, "oauth2-server-uri");
  for (const char* key : {"scope", "audience", "resource"}) {
    if (std::string value = Option(with_defaults, key); !value.empty()) {
      form_[key] = std::move(value);
    }
  }
  credential_ = Option(options, "credential");
  renews_early_ = BoolProperty(options, "token-refresh-enabled", true) &&
                  (!credential_.empty() || BoolProperty(options, "token-exchange-enabled", true));
  if (const std::string token = Option(options, "token"); !token.empty()) {
    const int64_t stated = IntProperty(options, "token-expires-in-ms", kLongestLifeMs);
    Keep(token, std::min(LifetimeOf(token), std::max<int64_t>(stated, 0)));
  }
}

bool Login::IsSame(const Properties& left, const Properties& right) {
  constexpr std::array kKeys{"uri",      "token",    "credential",        "scope",
                             "audience", "resource", "oauth2-server-uri", "token-refresh-enabled"};
  return PropertiesUnder(left, "rest.auth.") == PropertiesUnder(right, "rest.auth.") &&
         std::ranges::all_of(
             kKeys, [&](const char* key) { return Option(left, key) == Option(right, key); });
}

std::string Login::Header(const Transport& transport) {
  const std::scoped_lock lock(mutex_);
  if (token_.empty() ? !credential_.empty() : renews_early_ && NowMillis() >= renewal_ms_) {
    Renew(transport);
  }
  return token_.empty() ? basic_ : "Bearer " + token_;
}

bool Login::Forget(const std::string& header) {
  const std::scoped_lock lock(mutex_);
  if (credential_.empty()) {
    return false;
  }
  if (header == "Bearer " + token_) {
    token_.clear();
  }
  return true;
}

void Login::Renew(const Transport& transport) {
  storage::aws::HttpRequest request{
      .method = "POST",
      .url = token_url_,
      .headers = {{"content-type", "application/x-www-form-urlencoded"}},
      .is_repeatable = true};
  Properties form = form_;
  AddGrant(credential_, token_, request, form);
  request.body = EncodeForm(form);
  Reply reply = transport.Send(std::move(request));
  std::string token = reply.is_success() ? TextMember(reply.body, "access_token") : "";
  if (!token.empty()) {
    const int64_t stated = SecondsAsMillis(reply.body, "expires_in");
    // The token's own time is by another clock, so one that seems over already is not believed.
    const int64_t own = LifetimeOf(token);
    Keep(std::move(token), stated < kLongestLifeMs || own <= 0 ? stated : own);
  } else if (!token_.empty()) {
    // The old one serves until the catalog refuses it.
    const int64_t now = NowMillis();
    renewal_ms_ = now < expiry_ms_ && !credential_.empty() ? now + (expiry_ms_ - now) / 2 : kNever;
  } else {
    reply.error_message = reply.is_success() ? "It has no access_token." : reply.error_message;
    throw transport.ErrorOf(Format("get a token from {} for use", Split(token_url_, '?').front()),
                            reply);
  }
}

void Login::Keep(std::string token, int64_t lifetime_ms) {
  const int64_t now = NowMillis();
  token_ = std::move(token);
  expiry_ms_ = now + lifetime_ms;
  renewal_ms_ = RenewalTime(now, expiry_ms_);
}

}  // namespace calve::catalog::rest
