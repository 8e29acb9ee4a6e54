#include "catalog/requests.h"

#include <array>
#include <chrono>

#include "catalog/metastore_operations.h"

namespace calve::catalog {

Effect LookQuietly(const std::function<Effect()>& look) {
  try {
    return look();
  } catch (const Error&) {
    return Effect::kCannotTell;
  }
}

bool Attempts::Wait() {
  constexpr std::array kPauseMillis{0, 100, 1000};
  if (repeats_ == std::ssize(kPauseMillis)) {
    return false;
  }
  return SleepUnlessInterrupted(std::chrono::milliseconds(kPauseMillis.at(repeats_++)));
}

void ChangeOnce(std::string_view subject, const std::function<void()>& change,
                const std::function<Effect()>& look) {
  CheckInterruption();
  Attempts attempts;
  for (bool is_repeat = false;; is_repeat = true) {
    try {
      change();
      return;
    } catch (const Error& error) {
      if (!is_repeat && !IsUnanswered(error)) {
        throw;
      }
      // A repeat can be refused because the first attempt has landed meanwhile.
      const Effect effect = LookQuietly(look);
      if (effect == Effect::kMade) {
        return;
      }
      if (effect == Effect::kCannotTell || !IsUnanswered(error) || !attempts.Wait()) {
        throw ChangeInDoubt(subject, error.message());
      }
    }
  }
}

Effect EffectOfDrop(const std::string& before, const std::optional<std::string>& now) {
  return now && now != before ? Effect::kCannotTell : MadeIf(!now);
}

}  // namespace calve::catalog
