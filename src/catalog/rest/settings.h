#pragma once

#include <string>
#include <string_view>

#include "common/properties.h"

// `options` are the keys under `spark.sql.catalog.NAME.`.
namespace calve::catalog::rest {

// Amazon S3 Tables counts, since it has a REST endpoint.
bool IsRest(const Properties& options);

// Whether it is a REST catalog whose `warehouse` is a name that only the server understands.
bool HasNamedWarehouse(const Properties& options);

// Checks the options, and turns those of Amazon's S3 Tables catalog into those of its endpoint.
Properties RestOptions(std::string_view catalog, Properties options);

// Empty if it is missing.
std::string Option(const Properties& options, std::string_view key);

// The value of `key`, which is a URL, or a path below the catalog's `uri`.
std::string UrlOption(std::string_view catalog, const Properties& options, std::string_view key);

// The service's name in SigV4, or empty if requests are not signed.
std::string SigningName(const Properties& options);

// "none", "basic" or "oauth2": the login beside any signature. Refuses others by name.
std::string LoginType(const Properties& options);

}  // namespace calve::catalog::rest
