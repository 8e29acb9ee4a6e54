#include "catalog/rest/rest_catalog.h"

#include <mutex>
#include <set>
#include <utility>

#include "catalog/names.h"
#include "catalog/rest/namespaces.h"
#include "catalog/rest/operations.h"
#include "catalog/rest/rest_views.h"
#include "catalog/rest/settings.h"
#include "catalog/rest/table_access.h"
#include "common/log.h"
#include "iceberg/cleanup.h"
#include "iceberg/deletion.h"

namespace calve::catalog::rest {
namespace {

class RestCatalog final : public Catalog {
 public:
  RestCatalog(const std::string& name, const Properties& options,
              std::shared_ptr<storage::Storage> storage)
      : Catalog(name, RestOptions(name, options), std::move(storage)) {}

  bool needs_namespaces() const override { return true; }
  Views* views() override { return Connect().views.get(); }

  std::vector<Namespace> ListNamespaces(const Namespace& parent) override {
    return rest::ListNamespaces(client(), parent);
  }
  std::optional<Properties> FindNamespace(const Namespace& space) override {
    return rest::FindNamespace(client(), space);
  }
  void CreateNamespace(const Namespace& space, const Properties& properties) override {
    rest::CreateNamespace(client(), space, properties);
  }
  void AlterNamespace(const Namespace& space, const Properties& set,
                      const std::vector<std::string>& unset) override {
    rest::AlterNamespace(client(), space, set, unset);
  }
  void DropNamespace(const Namespace& space) override { rest::DropNamespace(client(), space); }

  std::vector<std::string> ListTables(const Namespace& space) override {
    return client().ListNames(kTablesPath, space);
  }

  std::optional<iceberg::Table> FindTable(const TableName& table) override {
    return FetchTable(client(), table).transform([&](const LoadedTable& loaded) {
      return ToTable(table, loaded);
    });
  }

  void RenameTable(const TableName& from, const TableName& to) override {
    CheckNewName(client(), to);
    const std::string uuid = LoadTable(from).metadata().table_uuid;
    const std::string action = "rename the table " + Dotted(from);
    const Reply reply = client().Change(
        {.endpoint = {"POST", "tables/rename"},
         .body = {{"source", IdentifierJson(from)}, {"destination", IdentifierJson(to)}}},
        action, [&] {
          const auto renamed = FindTable(to);
          return renamed && renamed->metadata().table_uuid == uuid && !FindTable(from);
        });
    if (reply.is_not_found()) {
      throw FindNamespace(to.space) ? TableNotFound(from) : NamespaceNotFound(to.space);
    }
    if (!reply.is_success()) {
      throw reply.status == 409 ? TableExists(to) : client().ErrorOf(action, reply);
    }
  }

  // As in Spark, the client purges unless told otherwise. S3 Tables lets only the server.
  bool DropTable(const TableName& table, bool purge) override {
    const std::optional<iceberg::Table> found = purge ? FindTable(table) : std::nullopt;
    if (purge ? !found : !client().CanName(table)) {
      return false;
    }
    const bool is_s3_tables = SigningName(client().options()) == "s3tables";
    const bool server_purges =
        purge && BoolProperty(client().options(), "rest-catalog-purge", is_s3_tables);
    std::set<std::string> files;
    if (server_purges) {
      CheckMayDeleteFiles(found->name(), found->metadata(), "purge", "CANNOT_PURGE_TABLE");
    } else if (purge) {
      files = iceberg::FilesToPurge(*found);
    }
    const std::string action = "drop the table " + Dotted(table);
    const Reply reply = client().Change(
        {{"DELETE", kTablePath}, table, {{"purgeRequested", server_purges ? "true" : "false"}}},
        action, [&] { return !FindTable(table); });
    if (reply.is_not_found()) {
      return false;
    }
    if (!reply.is_success()) {
      Error error = client().ErrorOf(action, reply);
      throw is_s3_tables && !purge && reply.status == 400
          ? std::move(error).WithHint("S3 Tables drops a table only with PURGE.")
          : error;
    }
    if (!files.empty()) {
      Purge(*found, files, reply);
    }
    return true;
  }

  // Only the server need be able to read the file.
  iceberg::Table RegisterTable(const TableName& table, const std::string& metadata_file) override {
    CheckNewName(client(), table);
    const std::string file = AbsoluteLocation(metadata_file);
    const std::string action = "register the table " + Dotted(table);
    std::optional<iceberg::Table> found;
    const auto is_registered = [&] {
      found = FindTable(table);
      return found && found->metadata().metadata_file == file;
    };
    Reply reply = client().Change({.endpoint = {"POST", "namespaces/{namespace}/register"},
                                   .subject = table,
                                   .body = {{"name", table.name}, {"metadata-location", file}}},
                                  action, is_registered);
    if (reply.is_not_found() && !FindNamespace(table.space)) {
      throw NamespaceNotFound(table.space);
    }
    if (!reply.is_success()) {
      throw reply.status == 409 ? TableExists(table) : client().ErrorOf(action, reply);
    }
    try {
      return found ? *found
                   : ToTable(table, ReadLoadedTable(client(), std::move(reply.body), action));
    } catch (const Error& error) {
      throw Error("COMMIT_STATE_UNKNOWN", "{} may have been registered. {}", FullName(table),
                  error.message());
    }
  }

 private:
  struct Connection {
    Connection(std::shared_ptr<const Client> connected, std::shared_ptr<storage::Storage> storage)
        : client(std::move(connected)),
          access(client, std::move(storage)),
          views(MakeRestViews(client)) {}

    std::shared_ptr<const Client> client;
    TableAccess access;
    std::unique_ptr<Views> views;
  };

  Connection& Connect() {
    const std::scoped_lock lock(mutex_);
    if (!connection_) {
      connection_.emplace(std::make_shared<const Client>(name(), options()), storage());
    }
    return *connection_;
  }

  const Client& client() { return *Connect().client; }

  iceberg::Table ToTable(const TableName& table, const LoadedTable& loaded) {
    auto files = Connect().access.StorageOf(table, loaded);
    return {FullName(table), loaded.metadata, files,
            std::make_shared<RestOperations>(RestOperations::Context{
                Connect().client, table, files, Option(loaded.access.config, "token")})};
  }

  // For a table that has not been loaded or staged.
  std::shared_ptr<iceberg::TableOperations> Operations(const TableName& table) override {
    return std::make_shared<RestOperations>(
        RestOperations::Context{.client = Connect().client, .table = table, .is_staged = false});
  }

  // The server has the default.
  std::string TableLocation(const TableName& table, const std::string& requested) override {
    CheckNewName(client(), table);
    return requested;
  }

  iceberg::Table StageTable(const TableName& table,
                            const iceberg::TableDefinition& definition) override {
    iceberg::TableDefinition completed = definition;
    completed.properties = PropertiesUnder(client().options(), "table-override.");
    completed.properties.insert(definition.properties.begin(), definition.properties.end());
    completed.properties.merge(PropertiesUnder(client().options(), "table-default."));
    auto first = std::make_shared<const iceberg::TableMetadata>(NewTableMetadata(completed));

    const std::string action = "create the table " + Dotted(table);
    Reply reply = client().Send(CreateCall(table, *first, /*is_staged=*/true));
    if (reply.is_success()) {
      return ToTable(table, ReadLoadedTable(client(), std::move(reply.body), action));
    }
    if (reply.is_not_found()) {
      throw NamespaceNotFound(table.space).WithHint("Create it with CREATE NAMESPACE.");
    }
    if (reply.status != 400 && reply.status != 406 && reply.status != 501) {
      throw reply.status == 409 ? TableExists(table) : client().ErrorOf(action, reply);
    }
    // Amazon's servers stage nothing. To create the table first would leave it behind on failure.
    Error refusal =
        Error("UNSUPPORTED_CATALOG_OPERATION",
              "Cannot create {} and fill it in one commit, as the catalog refuses to stage it. {}",
              FullName(table), reply.Describe())
            .WithHint("Run CREATE TABLE first, and then load the rows.");
    return {FullName(table), std::move(first), MakeRefusingStorage(std::move(refusal)),
            Operations(table)};
  }

  bool Register(const TableName& table, const iceberg::TableMetadata& metadata) override {
    RegisterTable(table, metadata.metadata_file);
    return true;
  }

  static void Purge(const iceberg::Table& table, const std::set<std::string>& files,
                    const Reply& of_drop) {
    // The name would be gone too if another writer had renamed the table.
    if (of_drop.is_in_doubt) {
      Warn(Format("{} is gone, but its files stay, because the catalog did not confirm the drop.",
                  table.name()));
      return;
    }
    try {
      table.storage()->DeleteFiles(std::vector<std::string>(files.begin(), files.end()));
    } catch (const Error& error) {
      Warn("The table was dropped, but not all of its files were deleted. " + error.message());
    }
  }

  std::mutex mutex_;
  std::optional<Connection> connection_;
};

}  // namespace
}  // namespace calve::catalog::rest

namespace calve::catalog {

std::shared_ptr<Catalog> MakeRestCatalog(const std::string& name, const Properties& options,
                                         std::shared_ptr<storage::Storage> storage) {
  return std::make_shared<rest::RestCatalog>(name, options, std::move(storage));
}

}  // namespace calve::catalog
