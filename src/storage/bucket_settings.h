#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "storage/aws/settings.h"
#include "storage/storage.h"

// The way to some buckets, as values with which another process can reach them.
namespace calve::storage {

using BucketSettings = std::map<std::string, aws::Settings, std::less<>>;

// Adds how the storage reaches the location now: keys that change are the current ones. It does
// nothing for a local path, or for a bucket that is there already.
void AddBucket(Storage& storage, std::string_view location, BucketSettings& buckets);

// Local files, and those buckets.
std::shared_ptr<Storage> StorageOfBuckets(const BucketSettings& buckets);

}  // namespace calve::storage
