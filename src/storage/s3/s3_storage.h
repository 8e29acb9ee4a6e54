#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "storage/aws/settings.h"
#include "storage/storage.h"

namespace calve::storage::s3 {

// Throws if the location has none, or has credentials in its place.
std::string BucketOf(std::string_view location);

// The objects of one bucket. It differs from local storage in these ways:
// - A folder exists while a key starts with it. An empty one is an object whose key ends with "/".
// - Create does not look for an existing file, and replaces it at Close.
// - After PutIfAbsent, Replace or Close has thrown, the file may still appear.
std::unique_ptr<Storage> MakeS3Storage(const std::string& bucket, const aws::Settings& settings);

// Those that the storage, which must be from MakeS3Storage, was made with.
const aws::Settings& SettingsOf(const Storage& storage);

}  // namespace calve::storage::s3
