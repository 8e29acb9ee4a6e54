#include "storage/bucket_settings.h"

#include <utility>

#include "common/error.h"
#include "storage/forwarding_storage.h"
#include "storage/local_storage.h"
#include "storage/location.h"
#include "storage/s3/s3_storage.h"

namespace calve::storage {
namespace {

class KnownBuckets final : public ForwardingStorage {
 public:
  explicit KnownBuckets(const BucketSettings& buckets) {
    for (const auto& [bucket, settings] : buckets) {
      buckets_.emplace(bucket, s3::MakeS3Storage(bucket, settings));
    }
  }

 private:
  Storage& For(std::string_view location) override {
    return IsS3(location) ? *buckets_.at(s3::BucketOf(location)) : local_;
  }

  LocalStorage local_;
  std::map<std::string, std::unique_ptr<Storage>> buckets_;
};

}  // namespace

void AddBucket(Storage& storage, std::string_view location, BucketSettings& buckets) {
  if (!IsS3(location) || buckets.contains(s3::BucketOf(location))) {
    return;
  }
  aws::Settings settings =
      s3::SettingsOf(dynamic_cast<ForwardingStorage&>(storage).Innermost(location));
  if (const std::shared_ptr<aws::KeySource> source = std::exchange(settings.key_source, nullptr)) {
    const auto keys = source->Current();
    if (!keys) {
      throw Error("IO_ERROR", "There are no credentials for {}. {}", location, keys.error());
    }
    settings.access_key = keys->access_key;
    settings.secret_key = keys->secret_key;
    settings.session_token = keys->session_token;
    settings.is_anonymous = false;
    settings.role.clear();
  }
  buckets.emplace(s3::BucketOf(location), std::move(settings));
}

std::shared_ptr<Storage> StorageOfBuckets(const BucketSettings& buckets) {
  return std::make_shared<KnownBuckets>(buckets);
}

}  // namespace calve::storage
