#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "common/error.h"
#include "common/interruption.h"

// How a catalog repeats the requests that its server does not answer.
namespace calve::catalog {

// The error class of a request that failed and certainly changed nothing.
inline constexpr std::string_view kCatalogRefused = "CATALOG_REFUSED";
// That of one without an answer. It may have taken effect, or may still.
inline constexpr std::string_view kCatalogUnavailable = "CATALOG_UNAVAILABLE";

inline bool IsUnanswered(const Error& error) { return error.error_class() == kCatalogUnavailable; }

// Paces a few attempts. The second comes at once, since most often an idle connection was closed.
class Attempts {
 public:
  // False if there is to be no further one, as after Ctrl-C.
  bool Wait();

 private:
  int repeats_ = 0;
};

// For a request that does no harm if it takes effect twice.
template <typename Request>
auto RepeatUntilAnswered(const Request& request) {
  Attempts attempts;
  while (true) {
    try {
      return request();
    } catch (const Error& error) {
      if (!IsUnanswered(error)) {
        throw;
      }
      if (!attempts.Wait()) {
        CheckInterruption();
        throw;
      }
    }
  }
}

// What a look at the catalog says of a change that got no answer.
enum class Effect { kMade, kNotMade, kCannotTell };

// An error is kCannotTell.
Effect LookQuietly(const std::function<Effect()>& look);

// For any other request. It is repeated only while `look` finds that it has not taken effect.
// `subject` is such as "The renaming of t", for COMMIT_STATE_UNKNOWN.
void ChangeOnce(std::string_view subject, const std::function<void()>& change,
                const std::function<Effect()>& look);

inline Effect MadeIf(bool is_made) { return is_made ? Effect::kMade : Effect::kNotMade; }

// Of dropping a table, from its metadata file before and now. A table that has changed since may be
// a new one, which a repeat must not drop.
Effect EffectOfDrop(const std::string& before, const std::optional<std::string>& now);

}  // namespace calve::catalog
