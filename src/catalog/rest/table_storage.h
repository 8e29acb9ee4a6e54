#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "common/properties.h"
#include "iceberg/json.h"
#include "storage/forwarding_storage.h"

namespace calve::catalog::rest {

// What a server says about reaching a table's files.
struct Access {
  struct Grant {
    std::string prefix;
    Properties config;
  };

  // From the reply to a load, a create or a request for credentials.
  static Access FromReply(const iceberg::Json& reply);

  // Whether it says anything about S3.
  bool concerns_s3() const;

  Properties config;
  std::vector<Grant> grants;
};

// The files of one table, or of all those for which the server says nothing. It reaches S3 by the
// catalog's options with the table's on top, and renews vended keys while files are open.
class TableStorage final : public storage::ForwardingStorage {
 public:
  // Asks the server again, given the last answer. It may be called from any thread.
  using Renewal = std::function<Access(const Access&)>;

  // `other` serves the locations outside S3.
  TableStorage(Properties catalog_options, std::shared_ptr<storage::Storage> other, Access access,
               Renewal renew);

  // Takes the newer keys of another load.
  void Update(Access access);

 private:
  class Vendor;
  class Keys;

  struct Route {
    std::string bucket;
    std::string prefix;
    std::unique_ptr<storage::Storage> storage;
  };

  storage::Storage& For(std::string_view location) override;

  Properties catalog_options_;
  std::shared_ptr<storage::Storage> other_;
  std::shared_ptr<Vendor> vendor_;
  std::mutex mutex_;
  std::vector<Route> routes_;
};

}  // namespace calve::catalog::rest
