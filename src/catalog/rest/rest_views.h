#pragma once

#include <memory>

#include "catalog/rest/client.h"
#include "catalog/views.h"

namespace calve::catalog::rest {

// Null if the server has no views.
std::unique_ptr<Views> MakeRestViews(std::shared_ptr<const Client> client);

}  // namespace calve::catalog::rest
