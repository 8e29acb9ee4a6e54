#include "catalog/rest/table_access.h"

#include <utility>

#include "catalog/names.h"
#include "catalog/rest/settings.h"

namespace calve::catalog::rest {
namespace {

constexpr size_t kMostRecentTables = 32;
constexpr std::string_view kRefreshKey = "client.refresh-credentials-endpoint";

class RefusingStorage final : public storage::ForwardingStorage {
 public:
  explicit RefusingStorage(Error refusal) : refusal_(std::move(refusal)) {}

 private:
  Storage& For(std::string_view /*location*/) override { throw Error(refusal_); }

  Error refusal_;
};

// Nothing if the server names no endpoint for it, or does not know the table there.
std::optional<Access> AskEndpoint(const Client& client, const Access& last,
                                  std::string_view action) {
  Properties options = last.config;
  for (const Access::Grant& grant : last.grants) {
    options.insert(grant.config.begin(), grant.config.end());
  }
  options.insert(client.options().begin(), client.options().end());
  if (Option(options, kRefreshKey).empty() ||
      !BoolProperty(options, "client.refresh-credentials-enabled", true)) {
    return std::nullopt;
  }
  const Reply reply =
      client.Get(UrlOption(client.catalog(), options, kRefreshKey), Option(last.config, "token"));
  if (reply.status == 404) {
    return std::nullopt;
  }
  if (!reply.is_success()) {
    throw client.ErrorOf(action, reply);
  }
  Access renewed = reply.body.is_object() ? Access::FromReply(reply.body) : Access();
  if (renewed.grants.empty()) {
    throw client.BadReply(action, "It has no storage-credentials.");
  }
  renewed.config = last.config;
  renewed.config.try_emplace(std::string(kRefreshKey), Option(options, kRefreshKey));
  return renewed;
}

// `staging` is the call that gave the first keys, if the table did not exist then.
Access RenewAccess(const Client& client, const TableName& table, const std::optional<Call>& staging,
                   const Access& last) {
  const std::string action = "renew the keys for " + Dotted(table);
  if (std::optional<Access> renewed = AskEndpoint(client, last, action)) {
    return *std::move(renewed);
  }
  if (std::optional<LoadedTable> loaded = FetchTable(client, table)) {
    return std::move(loaded->access);
  }
  if (const auto reply = staging ? client.Find(*staging, action) : std::nullopt) {
    return Access::FromReply(*reply);
  }
  throw TableNotFound(table);
}

}  // namespace

TableAccess::TableAccess(std::shared_ptr<const Client> client,
                         std::shared_ptr<storage::Storage> of_catalog)
    : client_(std::move(client)), of_catalog_(std::move(of_catalog)), common_(of_catalog_) {
  // Unless told otherwise, Java gives a REST catalog's tables S3FileIO, and so Iceberg's keys.
  if (!Option(client_->options(), "io-impl").ends_with(".HadoopFileIO")) {
    common_ = std::make_shared<TableStorage>(client_->options(), of_catalog_, Access(), nullptr);
  }
}

std::shared_ptr<storage::Storage> TableAccess::StorageOf(const TableName& table,
                                                         const LoadedTable& loaded) {
  if (!loaded.access.concerns_s3()) {
    return common_;
  }
  const iceberg::TableMetadata& metadata = *loaded.metadata;
  const std::string key = Format("{} {} {}", metadata.table_uuid, Dotted(table), metadata.location);
  const std::scoped_lock lock(mutex_);
  if (const auto known = recent_.find(key); known != recent_.end()) {
    known->second->Update(loaded.access);
    return known->second;
  }
  if (recent_.size() >= kMostRecentTables) {
    recent_.clear();
  }
  std::optional<Call> staging;
  if (metadata.metadata_file.empty()) {
    staging = CreateCall(table, metadata, /*is_staged=*/true);
  }
  return recent_[key] =
             std::make_shared<TableStorage>(client_->options(), of_catalog_, loaded.access,
                                            [client = client_, table, staging](const Access& last) {
                                              return RenewAccess(*client, table, staging, last);
                                            });
}

std::shared_ptr<storage::Storage> MakeRefusingStorage(Error refusal) {
  return std::make_shared<RefusingStorage>(std::move(refusal));
}

}  // namespace calve::catalog::rest
