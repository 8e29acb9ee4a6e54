#include "catalog/rest/settings.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "common/error.h"
#include "common/strings.h"

namespace calve::catalog::rest {
namespace {

constexpr std::string_view kRestClass = "org.apache.iceberg.rest.RESTCatalog";
constexpr std::string_view kS3TablesClass = "software.amazon.s3tables.iceberg.S3TablesCatalog";

// The value is not shown, because it may hold a password.
Error BadOption(std::string_view catalog, std::string_view key, std::string_view expected) {
  return {"INVALID_CATALOG_CONFIGURATION", "spark.sql.catalog.{}.{} must be {}.", catalog, key,
          expected};
}

std::string S3TablesEndpoint(const Properties& options, const std::string& region) {
  if (std::string given = Option(options, "s3tables.endpoint"); !given.empty()) {
    return given;
  }
  for (const char* variable : {"AWS_ENDPOINT_URL_S3TABLES", "AWS_ENDPOINT_URL"}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') {
      return value;
    }
  }
  return Format("https://s3tables.{}.amazonaws.com{}", region,
                region.starts_with("cn-") ? ".cn" : "");
}

void PointAtS3Tables(std::string_view catalog, Properties& options) {
  const std::vector<std::string> arn = Split(Option(options, "warehouse"), ':');
  if (arn.size() != 6 || arn[0] != "arn" || arn[2] != "s3tables" || arn[3].empty() ||
      arn[3].find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    throw BadOption(catalog, "warehouse", "like arn:aws:s3tables:REGION:ACCOUNT:bucket/NAME");
  }
  for (const auto& [key, value] : PropertiesUnder(options, "s3tables.")) {
    if (key != "endpoint") {
      throw Unsupported(Format("the setting spark.sql.catalog.{}.s3tables.{}", catalog, key));
    }
  }
  const std::string endpoint = S3TablesEndpoint(options, arn[3]);
  options["uri"] = endpoint.substr(0, endpoint.find_last_not_of('/') + 1) + "/iceberg";
  options["rest.auth.type"] = "sigv4";
  options["rest.signing-name"] = "s3tables";
  options["rest.signing-region"] = arn[3];
  options.try_emplace("client.region", arn[3]);
}

bool IsPlainUrl(std::string_view url) {
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    return false;
  }
  const std::string_view rest = url.substr(url.find("://") + 3);
  const std::string_view host = rest.substr(0, rest.find('/'));
  return !host.empty() && !host.starts_with(':') && !host.contains('@') &&
         std::ranges::none_of(rest, [](unsigned char letter) {
           return letter <= ' ' || letter >= 0x7F || letter == '#';
         });
}

bool IsSigned(const Properties& options) {
  return BoolProperty(options, "rest.sigv4-enabled", false) ||
         AsciiLower(Option(options, "rest.auth.type")) == "sigv4";
}

}  // namespace

bool IsRest(const Properties& options) {
  const std::string java_class = Option(options, "catalog-impl");
  return AsciiLower(Option(options, "type")) == "rest" || java_class == kRestClass ||
         java_class == kS3TablesClass;
}

bool HasNamedWarehouse(const Properties& options) {
  const std::string warehouse = Option(options, "warehouse");
  return IsRest(options) && !warehouse.starts_with('/') && !warehouse.starts_with("file:") &&
         !warehouse.starts_with("s3://") && !warehouse.starts_with("s3a://");
}

Properties RestOptions(std::string_view catalog, Properties options) {
  if (Option(options, "catalog-impl") == kS3TablesClass) {
    PointAtS3Tables(catalog, options);
  }
  if (Option(options, "uri").empty()) {
    throw Error("INVALID_CATALOG_CONFIGURATION", "The catalog {} needs spark.sql.catalog.{}.uri.",
                catalog, catalog);
  }
  options["uri"] = UrlOption(catalog, options, "uri");
  LoginType(options);
  return options;
}

std::string Option(const Properties& options, std::string_view key) {
  return std::string(Trim(FindProperty(options, key).value_or("")));
}

std::string UrlOption(std::string_view catalog, const Properties& options, std::string_view key) {
  std::string url = Option(options, key);
  if (key != "uri" && !url.contains("://")) {
    url =
        Format("{}{}{}", UrlOption(catalog, options, "uri"), url.starts_with('/') ? "" : "/", url);
  }
  if (!IsPlainUrl(url) || (key == "uri" && url.contains('?'))) {
    throw BadOption(catalog, key, "like https://HOST[:PORT][/PATH], without a user's name");
  }
  return key == "uri" ? url.substr(0, url.find_last_not_of('/') + 1) : url;
}

std::string SigningName(const Properties& options) {
  if (!IsSigned(options)) {
    return "";
  }
  const std::string name = Option(options, "rest.signing-name");
  return name.empty() ? "execute-api" : name;
}

std::string LoginType(const Properties& options) {
  const std::string_view key =
      IsSigned(options) ? "rest.auth.sigv4.delegate-auth-type" : "rest.auth.type";
  const std::string type = AsciiLower(Option(options, key));
  if (!type.empty() && type != "none" && type != "basic" && type != "oauth2") {
    throw Unsupported(Format("the setting {}={}", key, Option(options, key)))
        .WithHint("rest.auth.type can be none, basic, oauth2 or sigv4.");
  }
  return type.empty() ? "oauth2" : type;
}

}  // namespace calve::catalog::rest
