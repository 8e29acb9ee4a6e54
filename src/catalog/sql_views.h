#pragma once

#include <functional>
#include <memory>

#include "catalog/sql_catalog.h"
#include "catalog/views.h"

namespace calve::catalog {

// The views of a JDBC catalog, which must outlive them. `place` gives a new one's folder.
std::unique_ptr<Views> MakeSqlViews(Catalog& catalog, SqlCatalogSettings settings,
                                    const Properties& options,
                                    std::shared_ptr<storage::Storage> storage,
                                    std::function<std::string(const TableName&)> place);

}  // namespace calve::catalog
