#pragma once

#include <memory>
#include <string>

#include "catalog/catalog.h"

namespace calve::catalog {

// A client of Iceberg's REST catalog API. `options` are those for which rest::IsRest holds.
std::shared_ptr<Catalog> MakeRestCatalog(const std::string& name, const Properties& options,
                                         std::shared_ptr<storage::Storage> storage);

}  // namespace calve::catalog
