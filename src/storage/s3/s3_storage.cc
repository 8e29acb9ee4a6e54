#include "storage/s3/s3_storage.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "common/interruption.h"
#include "common/uuid.h"
#include "storage/s3/object.h"
#include "storage/s3/transfers.h"
#include "storage/whole_files.h"

namespace calve::storage::s3 {
namespace {

// Where the bucket's name ends.
size_t RootLength(std::string_view location) {
  return std::min(location.find('/', location.find("//") + 2), location.size());
}

// What the keys in a folder start with.
std::string PrefixOf(const Object& folder) {
  return folder.key.empty() || folder.key.ends_with('/') ? folder.key : folder.key + "/";
}

// In the same bucket, and with the same scheme.
std::string LocationOf(const Object& neighbour, std::string_view key) {
  return Format("{}/{}", neighbour.location.substr(0, RootLength(neighbour.location)), key);
}

FileInfo ToFile(std::string location, aws::ObjectInfo object) {
  return {.location = std::move(location),
          .size = object.size,
          .modified_micros = object.modified_micros,
          .etag = std::move(object.etag)};
}

FileInfo ToFolder(std::string location) {
  // A folder without a name keeps its slash, or it would be its own parent.
  if (location.ends_with('/') && !location.ends_with("//")) {
    location.pop_back();
  }
  return {.location = std::move(location), .is_folder = true};
}

class S3Storage final : public Storage {
 public:
  S3Storage(const std::string& bucket, const aws::Settings& settings)
      : settings_(settings), api_(aws::LoadSdk().OpenBucket(bucket, settings)) {}

  const aws::Settings& settings() const { return settings_; }

  std::unique_ptr<InputFile> Open(std::string_view location) override {
    const Object file = FileAt(location);
    return OpenListed(ToFile(file.location, file.Require("open", api_->Head(file.key))));
  }

  std::unique_ptr<InputFile> OpenListed(const FileInfo& file) override {
    return OpenObject(FileAt(file.location), file.size, transfers_);
  }

  std::string ReadAll(std::string_view location) override {
    const Object file = FileAt(location);
    auto contents = file.Require("read", api_->GetAll(file.key, kMaxWholeFileBytes));
    if (!contents) {
      throw TooLargeToReadWhole(location);
    }
    return *std::move(contents);
  }

  std::unique_ptr<OutputFile> Create(std::string_view location) override {
    return CreateObject(FileAt(location), transfers_);
  }

  bool PutIfAbsent(std::string_view location, std::string_view contents) override {
    constexpr int kExists = 412;
    const Object file = FileAt(location);
    const std::string writer = FormatUuid(RandomUuid());
    const aws::Outcome<> outcome = api_->Put(file.key, contents, writer, /*if_absent=*/true);
    if (outcome) {
      return true;
    }
    if (outcome.error().status != kExists) {
      throw file.ErrorOf("create", outcome.error());
    }
    // After a lost reply, the repeated request finds the first one's object.
    return file.Require("tell who created", api_->Head(file.key)).writer == writer;
  }

  void Replace(std::string_view location, std::string_view contents) override {
    WriteAll(location, contents);
  }

  // One listing mostly tells a file from a folder and from nothing. It takes other rights than
  // reading does, so a refusal of it is not the end.
  std::optional<FileInfo> Stat(std::string_view location) override {
    const Object object = ObjectAt(location);
    if (object.key != PrefixOf(object)) {
      auto page = api_->List({.prefix = object.key, .has_folders = true, .most_entries = 16});
      if (!page && page.error().status != 400 && page.error().status != 403) {
        throw object.ErrorOf("look up", page.error());
      }
      if (std::optional<aws::ObjectInfo> file = FindFile(object, page)) {
        return ToFile(object.location, *std::move(file));
      }
      if (page && page->next_token.empty() &&
          !std::ranges::contains(page->folders, PrefixOf(object))) {
        return std::nullopt;
      }
    }
    return IsFolder(object)
               ? std::optional(FileInfo{.location = object.location, .is_folder = true})
               : std::nullopt;
  }

  std::vector<FileInfo> List(std::string_view folder) override {
    return ListBelow(ObjectAt(folder), /*has_folders=*/true);
  }

  std::vector<FileInfo> ListFiles(std::string_view folder) override {
    return ListBelow(ObjectAt(folder), /*has_folders=*/false);
  }

  void CreateFolder(std::string_view location) override {
    if (const Object folder = ObjectAt(location); !folder.key.empty()) {
      folder.Require("create the folder",
                     api_->Put(PrefixOf(folder), "", FormatUuid(RandomUuid()), false));
    }
  }

  void Delete(std::string_view location) override {
    const Object file = FileAt(location);
    DeleteKeys(file, std::span(&file.key, 1));
  }

  void DeleteFiles(std::span<const std::string> locations) override {
    std::vector<std::string> keys;
    for (const std::string& location : locations) {
      keys.push_back(FileAt(location).key);
    }
    if (!keys.empty()) {
      DeleteKeys(ObjectAt(locations.front()), keys);
    }
  }

  void DeleteFolder(std::string_view location) override {
    const Object folder = ObjectAt(location);
    std::vector<std::string> keys;
    for (aws::ObjectInfo& object : AllPages(folder, /*has_folders=*/false).objects) {
      keys.push_back(std::move(object.key));
    }
    // A folder's own object goes after what it holds, as stores with real folders need.
    std::ranges::sort(keys, std::greater());
    DeleteKeys(folder, keys);
  }

 private:
  Object ObjectAt(std::string_view location) const {
    const std::string_view key =
        location.substr(std::min(RootLength(location) + 1, location.size()));
    return {api_, std::string(location), std::string(key)};
  }

  Object FileAt(std::string_view location) const {
    Object file = ObjectAt(location);
    if (file.key == PrefixOf(file)) {
      throw Error("IO_ERROR", "{} is a folder, not a file.", location);
    }
    return file;
  }

  std::optional<aws::ObjectInfo> FindFile(const Object& file,
                                          const aws::Outcome<aws::ListPage>& page) const {
    if (page) {
      // It would come first.
      const auto found = std::ranges::find(page->objects, file.key, &aws::ObjectInfo::key);
      return found == page->objects.end() ? std::nullopt : std::optional(*found);
    }
    aws::Outcome<aws::ObjectInfo> found = api_->Head(file.key);
    // Without the right to list, S3 refuses to say that an object is missing.
    if (!found && found.error().status != 403 && found.error().status != 404) {
      throw file.ErrorOf("look up", found.error());
    }
    return found ? std::optional(*std::move(found)) : std::nullopt;
  }

  bool IsFolder(const Object& folder) const {
    const aws::ListPage page = folder.Require(
        "look up",
        api_->List({.prefix = PrefixOf(folder), .has_folders = true, .most_entries = 1}));
    return folder.key.empty() || !page.objects.empty() || !page.folders.empty() ||
           !page.next_token.empty();
  }

  aws::ListPage AllPages(const Object& folder, bool has_folders) const {
    aws::ListRequest request{.prefix = PrefixOf(folder), .has_folders = has_folders};
    aws::ListPage all;
    do {
      // The first page may be for cleaning up.
      if (!request.page_token.empty()) {
        CheckInterruption();
      }
      aws::ListPage page = folder.Require("list", api_->List(request));
      all.objects.append_range(page.objects | std::views::as_rvalue);
      all.folders.append_range(page.folders | std::views::as_rvalue);
      request.page_token = std::move(page.next_token);
    } while (!request.page_token.empty());
    return all;
  }

  std::vector<FileInfo> ListBelow(const Object& folder, bool has_folders) const {
    aws::ListPage all = AllPages(folder, has_folders);
    std::vector<FileInfo> entries;
    for (aws::ObjectInfo& object : all.objects) {
      // These stand for folders. The second kind is EMR's.
      if (!object.key.ends_with('/') && !object.key.ends_with("_$folder$")) {
        std::string location = LocationOf(folder, object.key);
        entries.push_back(ToFile(std::move(location), std::move(object)));
      }
    }
    for (const std::string& prefix : all.folders) {
      if (prefix != PrefixOf(folder)) {
        entries.push_back(ToFolder(LocationOf(folder, prefix)));
      }
    }
    std::ranges::sort(entries, {}, &FileInfo::location);
    return entries;
  }

  // `named` is the object that an error names.
  void DeleteKeys(const Object& named, std::span<const std::string> keys) const {
    constexpr size_t kLargestBatch = 1000;
    for (const std::span<const std::string> batch : keys | std::views::chunk(kLargestBatch)) {
      if (batch.size() > 1 && api_->DeleteMany(batch)) {
        continue;
      }
      // Not every store takes batches, and a batch can fail in part.
      for (const std::string& key : batch) {
        if (const aws::Outcome<> outcome = api_->Delete(key);
            !outcome && outcome.error().status != 404) {
          throw ObjectAt(LocationOf(named, key)).ErrorOf("delete", outcome.error());
        }
      }
    }
  }

  aws::Settings settings_;
  std::shared_ptr<aws::S3Api> api_;
  std::shared_ptr<Transfers> transfers_ = Transfers::Shared();
};

}  // namespace

std::string BucketOf(std::string_view location) {
  const size_t start = location.find("//") + 2;
  const std::string_view bucket = location.substr(start, RootLength(location) - start);
  if (bucket.find_first_of(":@") != std::string_view::npos) {
    // The location is not shown, because it may hold a secret key.
    throw Unsupported("an S3 location with credentials or a port before its key")
        .WithHint("Write s3://BUCKET/KEY. Credentials and the endpoint are settings.");
  }
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
  };
  if (bucket.empty() || !std::ranges::all_of(bucket, is_allowed)) {
    throw Error("IO_ERROR", "{} does not start with the name of a bucket.", location);
  }
  return std::string(bucket);
}

std::unique_ptr<Storage> MakeS3Storage(const std::string& bucket, const aws::Settings& settings) {
  return std::make_unique<S3Storage>(bucket, settings);
}

const aws::Settings& SettingsOf(const Storage& storage) {
  return dynamic_cast<const S3Storage&>(storage).settings();
}

}  // namespace calve::storage::s3
