#include "catalog/rest/table_storage.h"

#include <algorithm>
#include <utility>

#include "catalog/rest/login.h"
#include "catalog/rest/settings.h"
#include "catalog/rest/transport.h"
#include "iceberg/retry.h"
#include "storage/aws/settings.h"
#include "storage/location.h"
#include "storage/s3/s3_storage.h"

namespace calve::catalog::rest {
namespace {

using iceberg::NowMillis;

// For temporary keys that do not say: the shortest life that AWS gives any.
constexpr int64_t kAssumedLifeMs = int64_t{15} * 60'000;
// Keeps a server that fails, or that gives the same old keys, from being asked for each request.
constexpr int64_t kLeastPauseMs = 1000;

// The grant with the longest prefix of `location`, over the table's config.
Access::Grant GrantFor(const Access& access, std::string_view location) {
  // A folder may be named without its last slash, and the schemes of S3 are one.
  const auto normal = [](std::string_view text) {
    return text.contains("://") && storage::IsS3(text) ? Format("s3{}", text.substr(text.find(':')))
                                                       : std::string(text);
  };
  const std::string path = normal(location) + "/";
  Access::Grant best;
  for (const Access::Grant& grant : access.grants) {
    if (path.starts_with(normal(grant.prefix)) && grant.prefix.size() >= best.prefix.size()) {
      best = grant;
    }
  }
  Properties general = access.config;
  // A token and its time belong to their own keys.
  if (best.config.contains("s3.access-key-id")) {
    std::erase_if(general,
                  [](const auto& entry) { return entry.first.starts_with("s3.session-token"); });
  }
  best.config.merge(general);
  return best;
}

}  // namespace

Access Access::FromReply(const Json& reply) {
  Access access{.config = PropertiesMember(reply, "config")};
  for (const Json& grant : reply.value("storage-credentials", Json())) {
    access.grants.push_back({TextMember(grant, "prefix"), PropertiesMember(grant, "config")});
  }
  return access;
}

bool Access::concerns_s3() const {
  return !grants.empty() || std::ranges::any_of(config, [](const auto& entry) {
    return entry.first.starts_with("s3.") || entry.first.starts_with("client.");
  });
}

// The newest answer of the server.
class TableStorage::Vendor {
 public:
  Vendor(Access access, Renewal renew) : access_(std::move(access)), renew_(std::move(renew)) {}

  void Update(Access access) {
    const std::scoped_lock lock(mutex_);
    Keep(std::move(access));
  }

  Access::Grant Find(std::string_view location) {
    const std::scoped_lock lock(mutex_);
    return GrantFor(access_, location);
  }

  // Throws only if the keys have expired and there are no new ones.
  Properties FreshConfig(std::string_view location) {
    const std::scoped_lock lock(mutex_);
    Properties config = GrantFor(access_, location).config;
    if (Option(config, "s3.session-token").empty()) {
      return config;
    }
    const int64_t expiry_ms = std::max<int64_t>(
        0, IntProperty(config, "s3.session-token-expires-at-ms", received_ms_ + kAssumedLifeMs));
    const int64_t now = NowMillis();
    if (now >= RenewalTime(received_ms_, expiry_ms) && now >= next_try_ms_) {
      Renew(expiry_ms);
      config = GrantFor(access_, location).config;
    }
    if (failure_ && config.contains("s3.session-token-expires-at-ms") && NowMillis() >= expiry_ms) {
      throw Error(*failure_);
    }
    return config;
  }

 private:
  void Keep(Access access) {
    access_ = std::move(access);
    received_ms_ = NowMillis();
    failure_.reset();
  }

  void Renew(int64_t expiry_ms) {
    try {
      Keep(renew_(access_));
      next_try_ms_ = received_ms_ + kLeastPauseMs;
    } catch (const Error& error) {
      failure_ = error;
      const int64_t now = NowMillis();
      next_try_ms_ = now + std::max(kLeastPauseMs, (expiry_ms - now) / 4);
    }
  }

  std::mutex mutex_;
  Access access_;
  Renewal renew_;
  int64_t received_ms_ = NowMillis();
  int64_t next_try_ms_ = 0;
  // Of the last renewal.
  std::optional<Error> failure_;
};

class TableStorage::Keys final : public storage::aws::KeySource {
 public:
  Keys(std::shared_ptr<Vendor> vendor, std::string location)
      : vendor_(std::move(vendor)), location_(std::move(location)) {}

  std::expected<storage::aws::AccessKeys, std::string> Current() override {
    try {
      Properties config = vendor_->FreshConfig(location_);
      std::erase_if(config, [](const auto& entry) { return !IsSecretKey(entry.first); });
      // This also refuses keys that no header can hold.
      auto settings = storage::aws::IcebergSettings("s3", config);
      if (settings.access_key.empty()) {
        return std::unexpected("the catalog no longer gives keys for it.");
      }
      return storage::aws::AccessKeys{std::move(settings.access_key),
                                      std::move(settings.secret_key),
                                      std::move(settings.session_token)};
    } catch (const Error& error) {
      return std::unexpected("the catalog gave no keys that are still valid. " + error.message());
    }
  }

 private:
  std::shared_ptr<Vendor> vendor_;
  std::string location_;
};

TableStorage::TableStorage(Properties catalog_options, std::shared_ptr<storage::Storage> other,
                           Access access, Renewal renew)
    : catalog_options_(std::move(catalog_options)),
      other_(std::move(other)),
      vendor_(std::make_shared<Vendor>(std::move(access), std::move(renew))) {}

void TableStorage::Update(Access access) { vendor_->Update(std::move(access)); }

storage::Storage& TableStorage::For(std::string_view location) {
  if (!storage::IsS3(location)) {
    return *other_;
  }
  const std::string bucket = storage::s3::BucketOf(location);
  Access::Grant grant = vendor_->Find(location);
  const std::scoped_lock lock(mutex_);
  for (const Route& route : routes_) {
    if (route.bucket == bucket && route.prefix == grant.prefix) {
      return *route.storage;
    }
  }
  const bool is_vended = !Option(grant.config, "s3.access-key-id").empty();
  grant.config.insert(catalog_options_.begin(), catalog_options_.end());
  if (is_vended) {
    // Remote signing is only another way to the same files.
    grant.config.erase("s3.remote-signing-enabled");
  } else if (BoolProperty(grant.config, "s3.remote-signing-enabled", false)) {
    throw Unsupported(Format("remote signing, by which the catalog gives access to {}", location))
        .WithHint(
            "Ask it for keys: set its header.X-Iceberg-Access-Delegation to vended-credentials.");
  }
  storage::aws::Settings settings = storage::aws::IcebergSettings("s3", grant.config);
  if (is_vended) {
    settings.key_source = std::make_shared<Keys>(vendor_, std::string(location));
  }
  return *routes_.emplace_back(bucket, grant.prefix, storage::s3::MakeS3Storage(bucket, settings))
              .storage;
}

}  // namespace calve::catalog::rest
