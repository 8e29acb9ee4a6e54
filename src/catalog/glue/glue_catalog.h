#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/glue/client.h"
#include "catalog/glue/glue_plain_tables.h"

namespace calve::catalog {

// AWS Glue's Data Catalog, as Java Iceberg's GlueCatalog uses it. A namespace is a database, and
// must exist before a table is created in it.
//
// As the session catalog it stands in for Spark's Hive metastore too: it lists and drops
// tables that are not Iceberg's, and the database `default` always exists.
class GlueCatalog : public Catalog {
 public:
  GlueCatalog(std::string name, const Properties& options,
              std::shared_ptr<storage::Storage> storage);

  bool folds_case() const override { return true; }
  bool needs_namespaces() const override { return true; }
  PlainTables* plain_tables() override { return plain_tables_.get(); }

  std::vector<Namespace> ListNamespaces(const Namespace& parent) override;
  std::optional<Properties> FindNamespace(const Namespace& space) override;
  void CreateNamespace(const Namespace& space, const Properties& properties) override;
  void AlterNamespace(const Namespace& space, const Properties& set,
                      const std::vector<std::string>& unset) override;
  void DropNamespace(const Namespace& space) override;

  std::vector<std::string> ListTables(const Namespace& space) override;
  void RenameTable(const TableName& from, const TableName& to) override;
  bool DropTable(const TableName& table, bool purge) override;

  // As TableLocation, for a table of any format.
  std::string PlaceTable(const TableName& table, const std::string& requested);

  // Of any format.
  std::optional<glue::TableEntry> FindEntry(const TableName& table);
  glue::Client& client() { return *client_; }
  bool is_session_catalog() const;

 private:
  std::shared_ptr<iceberg::TableOperations> Operations(const TableName& table) override;
  std::string TableLocation(const TableName& table, const std::string& requested) override;
  bool Register(const TableName& table, const iceberg::TableMetadata& metadata) override;
  Error MissingTable(const TableName& table) override;

  std::string DefaultLocation(const glue::Database& database, const std::string& table) const;
  bool Shows(const glue::TableEntry& entry) const;
  bool AlwaysExists(const Namespace& space) const;
  std::optional<glue::Database> FindDatabase(const Namespace& space);
  glue::Database RequireDatabase(const Namespace& space);
  std::vector<glue::TableEntry> ListEntries(const Namespace& space);
  void CheckNewName(const std::string& name, size_t longest) const;

  std::shared_ptr<glue::Client> client_;
  std::unique_ptr<PlainTables> plain_tables_ = MakeGluePlainTables(*this);
};

}  // namespace calve::catalog
