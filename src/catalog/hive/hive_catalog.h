#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace calve::catalog {

namespace hive {
class Client;
class Value;
}  // namespace hive

// A Hive metastore, as Java Iceberg's HiveCatalog uses it. A namespace is a database, and must
// exist before a table is created in it.
//
// As the session catalog it lists Hive's other tables and views too, and refuses each by name.
class HiveCatalog : public Catalog {
 public:
  // Hadoop's keys come from the session's `configuration`.
  HiveCatalog(std::string name, const Properties& options, const Properties& configuration,
              std::shared_ptr<storage::Storage> storage);

  bool folds_case() const override { return true; }
  bool needs_namespaces() const override { return true; }

  std::vector<Namespace> ListNamespaces(const Namespace& parent) override;
  std::optional<Properties> FindNamespace(const Namespace& space) override;
  void CreateNamespace(const Namespace& space, const Properties& properties) override;
  void AlterNamespace(const Namespace& space, const Properties& set,
                      const std::vector<std::string>& unset) override;
  void DropNamespace(const Namespace& space) override;

  std::vector<std::string> ListTables(const Namespace& space) override;
  void RenameTable(const TableName& from, const TableName& to) override;
  bool DropTable(const TableName& table, bool purge) override;

  // Throws if the database holds what DropTable would refuse.
  void CheckAllIceberg(const Namespace& space);

 private:
  std::shared_ptr<iceberg::TableOperations> Operations(const TableName& table) override;
  std::string TableLocation(const TableName& table, const std::string& requested) override;
  bool Register(const TableName& table, const iceberg::TableMetadata& metadata) override;
  Error MissingTable(const TableName& table) override;

  bool is_session_catalog() const;
  std::optional<hive::Value> FindDatabase(const Namespace& space);
  hive::Value RequireDatabase(const Namespace& space);
  // Of any format.
  std::optional<hive::Value> FindEntry(const TableName& table);
  std::optional<std::string> ReadPointer(const TableName& table);
  std::vector<std::string> OnlyIceberg(const Namespace& space,
                                       const std::vector<std::string>& names);

  std::shared_ptr<hive::Client> client_;
};

}  // namespace calve::catalog
