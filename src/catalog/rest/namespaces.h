#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/rest/client.h"

// These do what Catalog's methods of the same names do.
namespace calve::catalog::rest {

std::vector<Namespace> ListNamespaces(const Client& client, const Namespace& parent);
std::optional<Properties> FindNamespace(const Client& client, const Namespace& space);
void CreateNamespace(const Client& client, const Namespace& space, const Properties& properties);
void AlterNamespace(const Client& client, const Namespace& space, const Properties& set,
                    const std::vector<std::string>& unset);
void DropNamespace(const Client& client, const Namespace& space);

// Throws unless a new table or view can have this name.
void CheckNewName(const Client& client, const TableName& name);

}  // namespace calve::catalog::rest
