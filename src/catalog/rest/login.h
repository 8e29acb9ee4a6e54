#pragma once

#include <cstdint>
#include <limits>
#include <mutex>
#include <string>

#include "catalog/rest/transport.h"
#include "common/properties.h"

namespace calve::catalog::rest {

// The Authorization header of a catalog's requests: none, Basic, or an OAuth2 token that it renews.
// Safe to use from many threads.
class Login {
 public:
  Login(const std::string& catalog, const Properties& options);

  // Whether the two sets of options log in alike, so that one token serves both.
  static bool IsSame(const Properties& left, const Properties& right);

  // Empty if there is none. Throws if it needs a new token and gets none.
  std::string Header(const Transport& transport);
  // The server has refused `header`. Returns whether Header will give another.
  bool Forget(const std::string& header);

 private:
  static constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

  void Renew(const Transport& transport);
  void Keep(std::string token, int64_t lifetime_ms);

  std::string basic_;
  std::string token_url_;
  // The fields of a request for a token, other than its grant.
  Properties form_;
  std::string credential_;
  bool renews_early_ = true;

  std::mutex mutex_;
  std::string token_;
  int64_t renewal_ms_ = kNever;
  int64_t expiry_ms_ = kNever;
};

// When to renew a token or a key that is new now: 5 minutes early, or halfway through a short life.
int64_t RenewalTime(int64_t now_ms, int64_t expiry_ms);

}  // namespace calve::catalog::rest
