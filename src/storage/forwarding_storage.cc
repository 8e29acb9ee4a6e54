#include "storage/forwarding_storage.h"

#include <map>

namespace calve::storage {

std::unique_ptr<InputFile> ForwardingStorage::Open(std::string_view location) {
  return For(location).Open(location);
}

std::unique_ptr<InputFile> ForwardingStorage::OpenListed(const FileInfo& file) {
  return For(file.location).OpenListed(file);
}

std::unique_ptr<OutputFile> ForwardingStorage::Create(std::string_view location) {
  return For(location).Create(location);
}

bool ForwardingStorage::PutIfAbsent(std::string_view location, std::string_view contents) {
  return For(location).PutIfAbsent(location, contents);
}

void ForwardingStorage::Replace(std::string_view location, std::string_view contents) {
  For(location).Replace(location, contents);
}

std::optional<FileInfo> ForwardingStorage::Stat(std::string_view location) {
  return For(location).Stat(location);
}

std::vector<FileInfo> ForwardingStorage::List(std::string_view folder) {
  return For(folder).List(folder);
}

std::vector<FileInfo> ForwardingStorage::ListFiles(std::string_view folder) {
  return For(folder).ListFiles(folder);
}

void ForwardingStorage::CreateFolder(std::string_view folder) { For(folder).CreateFolder(folder); }

void ForwardingStorage::Delete(std::string_view location) { For(location).Delete(location); }

void ForwardingStorage::DeleteFiles(std::span<const std::string> locations) {
  std::map<Storage*, std::vector<std::string>> groups;
  for (const std::string& location : locations) {
    groups[&For(location)].push_back(location);
  }
  for (const auto& [storage, group] : groups) {
    storage->DeleteFiles(group);
  }
}

void ForwardingStorage::DeleteFolder(std::string_view folder) { For(folder).DeleteFolder(folder); }

std::string ForwardingStorage::ReadAll(std::string_view location) {
  return For(location).ReadAll(location);
}

Storage& ForwardingStorage::Innermost(std::string_view location) {
  Storage& next = For(location);
  auto* forwarding = dynamic_cast<ForwardingStorage*>(&next);
  return forwarding != nullptr ? forwarding->Innermost(location) : next;
}

}  // namespace calve::storage
