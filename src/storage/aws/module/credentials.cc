#include <chrono>
#include <mutex>
#include <utility>

#include <aws/core/Globals.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/crt/io/TlsOptions.h>
#include <aws/sts/STSClient.h>
#include <aws/sts/model/AssumeRoleRequest.h>

#include "storage/aws/module/module.h"

namespace calve::storage::aws {
namespace {

using Aws::Auth::AWSCredentials;
using ProviderPtr = std::shared_ptr<Aws::Auth::AWSCredentialsProvider>;

std::unexpected<Failure> Missing(std::string message) {
  return std::unexpected(Failure{0, std::string(kNoCredentials), std::move(message)});
}

// Web identity goes through the SDK's other HTTP client, which finds the system's store itself.
void SetUpTlsOfProviders() {
  auto options = Aws::Crt::Io::TlsContextOptions::InitDefaultClient();
  if (const std::string bundle = FindOption("AWS_CA_BUNDLE", "ca_bundle"); !bundle.empty()) {
    options.OverrideDefaultTrustStore(nullptr, bundle.c_str());
  }
  const Aws::Crt::Io::TlsContext context(options, Aws::Crt::Io::TlsMode::CLIENT);
  Aws::SetDefaultTlsConnectionOptions(
      std::make_shared<Aws::Crt::Io::TlsConnectionOptions>(context.NewConnectionOptions()));
}

class Fixed final : public Credentials {
 public:
  explicit Fixed(AWSCredentials value) : value_(std::move(value)) {}

  AWSCredentials GetAWSCredentials() override { return value_; }
  Outcome<> Check() override { return {}; }

 private:
  AWSCredentials value_;
};

class Supplied final : public Credentials {
 public:
  explicit Supplied(std::shared_ptr<KeySource> source) : source_(std::move(source)) {}

  AWSCredentials GetAWSCredentials() override {
    const AccessKeys keys = source_->Current().value_or(AccessKeys());
    return {keys.access_key, keys.secret_key, keys.session_token};
  }

  Outcome<> Check() override {
    const auto keys = source_->Current();
    return keys ? Outcome<>() : Missing(keys.error());
  }

 private:
  std::shared_ptr<KeySource> source_;
};

// The SDK's chain: variables, the profile's keys, process, web identity or SSO, the container, and
// the instance.
class Chain final : public Credentials {
 public:
  // With `own_keys_only`, as for a source_profile, the variables do not count.
  Chain(const std::string& profile, const std::string& region, bool own_keys_only)
      : profile_(profile) {
    static std::once_flag setting_up;
    std::call_once(setting_up, SetUpTlsOfProviders);
    const Aws::Client::ClientConfiguration defaults(profile.c_str(), /*shouldDisableIMDS=*/true);
    auto configuration = defaults.ResolveCredentialProviderConfig();
    configuration.profile = profile;
    configuration.region = region;
    configuration.imdsConfig.disableImds = false;
    const auto chain =
        std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>(configuration);
    chain_ = own_keys_only ? std::make_shared<WithoutVariables>(*chain) : ProviderPtr(chain);
  }

  AWSCredentials GetAWSCredentials() override { return chain_->GetAWSCredentials(); }

  Outcome<> Check() override {
    if (GetAWSCredentials().IsEmpty()) {
      return Missing(
          "there are no AWS credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
          "in the profile '" +
          profile_ + "', or from a container's or an instance's role.");
    }
    return {};
  }

 private:
  struct WithoutVariables : Aws::Auth::AWSCredentialsProviderChain {
    explicit WithoutVariables(const AWSCredentialsProviderChain& whole) {
      for (const ProviderPtr& provider : whole.GetProviders()) {
        if (!std::dynamic_pointer_cast<Aws::Auth::EnvironmentAWSCredentialsProvider>(provider)) {
          AddProvider(provider);
        }
      }
    }
  };

  std::string profile_;
  ProviderPtr chain_;
};

class AssumedRole final : public Credentials {
 public:
  AssumedRole(std::shared_ptr<Credentials> source, const Settings& role, const std::string& region)
      : source_(std::move(source)), client_(source_, Configure("sts", {.region = region})) {
    request_.SetRoleArn(role.role);
    request_.SetRoleSessionName(role.role_session.empty() ? "calve" : role.role_session);
    if (!role.external_id.empty()) {
      request_.SetExternalId(role.external_id);
    }
  }

  AWSCredentials GetAWSCredentials() override { return Current().value_or(AWSCredentials()); }
  Outcome<> Check() override {
    return Current().transform([](const AWSCredentials&) {});
  }

 private:
  Outcome<AWSCredentials> Current() {
    const std::scoped_lock lock(mutex_);
    const auto soon = Aws::Utils::DateTime::Now() + std::chrono::minutes(5);
    if (!value_.IsEmpty() && value_.GetExpiration() > soon) {
      return value_;
    }
    if (Outcome<> found = source_->Check(); !found) {
      return std::unexpected(std::move(found).error());
    }
    const auto outcome = client_.AssumeRole(request_);
    if (outcome.IsSuccess()) {
      const auto& given = outcome.GetResult().GetCredentials();
      value_ = {given.GetAccessKeyId(), given.GetSecretAccessKey(), given.GetSessionToken(),
                given.GetExpiration()};
    } else if (value_.IsExpiredOrEmpty()) {
      const Failure failure = ToFailure(outcome.GetError());
      return Missing("the role " + request_.GetRoleArn() + " cannot be assumed. " + failure.name +
                     ": " + failure.message);
    }
    return value_;
  }

  std::shared_ptr<Credentials> source_;
  Aws::STS::STSClient client_;
  Aws::STS::Model::AssumeRoleRequest request_;
  std::mutex mutex_;
  AWSCredentials value_;
};

std::string ProfileValue(const std::string& profile, const char* key) {
  const std::string value = Aws::Config::GetCachedCredentialsProfile(profile).GetValue(key);
  return value.empty() ? Aws::Config::GetCachedConfigValue(profile, key) : value;
}

// The SDK's chain does not follow a profile's role_arn, as AWS's other clients do.
std::shared_ptr<Credentials> OfProfile(const std::string& profile, const std::string& region,
                                       int depth) {
  constexpr int kLongestChain = 8;
  const Settings role{.role = ProfileValue(profile, "role_arn"),
                      .role_session = ProfileValue(profile, "role_session_name"),
                      .external_id = ProfileValue(profile, "external_id")};
  const std::string source = ProfileValue(profile, "source_profile");
  const bool has_source = !source.empty() || !ProfileValue(profile, "credential_source").empty();
  if (role.role.empty() || !has_source || depth == kLongestChain) {
    return std::make_shared<Chain>(profile, region, depth > 0);
  }
  return std::make_shared<AssumedRole>(
      source.empty() || source == profile
          ? std::make_shared<Chain>(profile, region, !source.empty())
          : OfProfile(source, region, depth + 1),
      role, region);
}

std::shared_ptr<Credentials> BeforeRole(const Settings& settings, const std::string& region) {
  if (settings.is_anonymous) {
    return std::make_shared<Fixed>(AWSCredentials());
  }
  if (!settings.access_key.empty()) {
    return std::make_shared<Fixed>(
        AWSCredentials(settings.access_key, settings.secret_key, settings.session_token));
  }
  const std::string profile = Aws::Auth::GetConfigProfileName();
  // The chain would find these first too, but it takes long to make.
  AWSCredentials variables = Aws::Auth::EnvironmentAWSCredentialsProvider().GetAWSCredentials();
  if (!variables.GetAWSSecretKey().empty() &&
      ProfileValue(profile, "credential_source") != "Environment") {
    return std::make_shared<Fixed>(std::move(variables));
  }
  return OfProfile(profile, region, 0);
}

}  // namespace

std::shared_ptr<Credentials> FindCredentials(const Settings& settings, const std::string& region) {
  if (settings.key_source != nullptr) {
    return std::make_shared<Supplied>(settings.key_source);
  }
  std::shared_ptr<Credentials> found = BeforeRole(settings, region);
  return settings.role.empty() ? found : std::make_shared<AssumedRole>(found, settings, region);
}

}  // namespace calve::storage::aws
