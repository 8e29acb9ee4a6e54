#pragma once

#include "storage/storage.h"

namespace calve::storage {

// Hands each call to the storage that a subclass picks for its location.
class ForwardingStorage : public Storage {
 public:
  std::unique_ptr<InputFile> Open(std::string_view location) override;
  std::unique_ptr<InputFile> OpenListed(const FileInfo& file) override;
  std::unique_ptr<OutputFile> Create(std::string_view location) override;
  bool PutIfAbsent(std::string_view location, std::string_view contents) override;
  void Replace(std::string_view location, std::string_view contents) override;
  std::optional<FileInfo> Stat(std::string_view location) override;
  std::vector<FileInfo> List(std::string_view folder) override;
  std::vector<FileInfo> ListFiles(std::string_view folder) override;
  void CreateFolder(std::string_view folder) override;
  void Delete(std::string_view location) override;
  void DeleteFiles(std::span<const std::string> locations) override;
  void DeleteFolder(std::string_view folder) override;
  std::string ReadAll(std::string_view location) override;

  // The storage at the end of all forwarding.
  Storage& Innermost(std::string_view location);

 private:
  virtual Storage& For(std::string_view location) = 0;
};

}  // namespace calve::storage
