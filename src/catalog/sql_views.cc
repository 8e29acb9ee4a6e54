#include "catalog/sql_views.h"

#include <utility>

#include "catalog/names.h"
#include "catalog/sql_store.h"
#include "common/format.h"

namespace calve::catalog {
namespace {

class SqlViews final : public MetastoreViews {
  using enum SqlStore::Access;
  using enum SqlStore::Kind;

 public:
  SqlViews(Catalog& catalog, SqlCatalogSettings settings, const Properties& options,
           std::shared_ptr<storage::Storage> storage,
           std::function<std::string(const TableName&)> place)
      : MetastoreViews(options, std::move(storage)),
        catalog_(catalog),
        settings_(std::move(settings)),
        place_(std::move(place)) {}

  std::vector<std::string> List(const Namespace& space) override {
    RequireNamespace(space);
    return SqlStore(settings_, kRead).List(kView, space);
  }

  void Rename(const TableName& from, const TableName& to) override {
    RequireNamespace(to.space);
    RenameEntry(settings_, kView, from, to, [&](SqlStore& store) {
      if (!store.Read(kView, from)) {
        throw ViewNotFound(from);
      }
      if (!store.Rename(kView, from, to)) {
        throw ViewExists(to);
      }
    });
  }

  // Its files stay, as a table's do.
  bool Drop(const TableName& view) override { return DropEntry(settings_, kView, view); }

 private:
  std::optional<std::string> ReadPointer(const TableName& view) override {
    return SqlStore(settings_, kRead).Read(kView, view);
  }

  SwapOutcome SwapPointer(const TableName& view, const std::optional<std::string>& expected,
                          const std::string& next) override {
    return SqlStore(settings_, kWrite).Swap(kView, view, expected, next);
  }

  std::string PlaceView(const TableName& view) override {
    SqlStore store(settings_, kRead);
    if (store.IsTaken(view) && !store.Read(kView, view)) {
      throw ViewExists(view).WithHint("It is a table.");
    }
    if (!store.has_views()) {
      Upgrade();
    }
    return place_(view);
  }

  // As in Java, only on request: a client that knows the first version alone would take a view for
  // a table.
  void Upgrade() const {
    if (!settings_.may_upgrade) {
      throw Unsupported(
          Format("views in {}, which has the first version of Iceberg's schema", settings_.place()))
          .WithHint(Format("spark.sql.catalog.{}.jdbc.schema-version=V1 adds the column for them.",
                           catalog_.name()));
    }
    SqlStore(settings_, kWrite).AddViews();
  }

  void RequireNamespace(const Namespace& space) const {
    if (!catalog_.FindNamespace(space)) {
      throw NamespaceNotFound(space);
    }
  }

  Catalog& catalog_;
  SqlCatalogSettings settings_;
  std::function<std::string(const TableName&)> place_;
};

}  // namespace

std::unique_ptr<Views> MakeSqlViews(Catalog& catalog, SqlCatalogSettings settings,
                                    const Properties& options,
                                    std::shared_ptr<storage::Storage> storage,
                                    std::function<std::string(const TableName&)> place) {
  return std::make_unique<SqlViews>(catalog, std::move(settings), options, std::move(storage),
                                    std::move(place));
}

}  // namespace calve::catalog
