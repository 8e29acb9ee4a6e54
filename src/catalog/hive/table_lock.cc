#include "catalog/hive/table_lock.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <utility>

#include <unistd.h>

#include "catalog/requests.h"
#include "common/log.h"
#include "common/uuid.h"
#include "iceberg/retry.h"

namespace calve::catalog::hive {
namespace {

using LockClock = std::chrono::steady_clock;

constexpr int kAcquired = 1;
constexpr int kWaiting = 2;

// Of ShowLocksResponseElement.
namespace listed_lock {
constexpr int16_t kId = 1;
constexpr int16_t kLastHeartbeat = 8;
constexpr int16_t kUser = 10;
constexpr int16_t kHost = 11;
constexpr int16_t kAgent = 13;
}  // namespace listed_lock

std::string ThisHost() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Value LockArguments(int64_t id) {
  return Value::Struct({{1, Value::Struct({{1, Value::I64(id)}})}});
}

// The locking methods declare no exception for a failure of the metastore's own database, which
// may pass, so those count as no answer.
Reply CallLocking(Client& client, std::string_view method, const Value& arguments) {
  Reply reply = client.Call(method, arguments);
  if (reply.is_undeclared) {
    throw Error(kCatalogUnavailable, "The Hive metastore failed {}: {}", method, reply.message())
        .WithHint("Locks need its transaction tables. docs/hive.md says how to do without them.");
  }
  return reply;
}

Reply AskLocking(Client& client, std::string_view method, const Value& arguments) {
  return RepeatUntilAnswered([&] { return CallLocking(client, method, arguments); });
}

}  // namespace

TableLock::TableLock(Client& client, std::string database, std::string table,
                     const std::function<bool()>& is_wanted)
    : client_(client),
      database_(std::move(database)),
      table_(std::move(table)),
      agent_("Iceberg-" + FormatUuid(RandomUuid())) {
  // The metastore pastes them into its SQL.
  if (const std::string names = database_ + table_ + client_.settings().user;
      names.contains('\'') || names.contains('\\')) {
    throw Unsupported("Hive's locks for a table or a user whose name has a quote or a backslash");
  }
  try {
    is_lost_ = !is_wanted() || !Acquire(is_wanted);
    confirmed_ = LockClock::now();
    if (!is_lost_) {
      heartbeat_ = std::jthread([this](const std::stop_token& stop) { KeepAlive(stop); });
    }
  } catch (...) {
    Release();
    throw;
  }
}

TableLock::~TableLock() {
  heartbeat_ = {};
  Release();
}

bool TableLock::Acquire(const std::function<bool()>& is_wanted) {
  const LockSettings& limits = client_.settings().lock;
  const Interruption::Time start = LockClock::now();
  for (Status status = Request(); status.state != kAcquired;) {
    const auto waited = std::chrono::duration_cast<Millis>(LockClock::now() - start);
    if (waited > limits.timeout || status.state != kWaiting) {
      throw TimedOut();
    }
    // Locks are granted in order, so one who oversleeps holds up all the others.
    constexpr int kShareOfWait = 10;
    SleepUnlessInterrupted(
        std::max(limits.shortest_wait, std::min(waited / kShareOfWait, limits.longest_wait)));
    CheckInterruption();
    if (!is_wanted()) {
      return false;
    }
    UnlockStrays();
    const std::optional<Status> polled = Poll(status.id);
    status = polled ? *polled : Request();
  }
  return true;
}

TableLock::Status TableLock::Request() {
  constexpr int kExclusive = 3;
  constexpr int kTableLevel = 2;
  constexpr int kNoTransaction = 6;
  const Value component = Value::Struct({{1, Value::I32(kExclusive)},
                                         {2, Value::I32(kTableLevel)},
                                         {3, Value::Text(database_)},
                                         {4, Value::Text(table_)},
                                         {6, Value::I32(kNoTransaction)}});
  const Value request = Value::Struct({{1, Value::List(WireType::kStruct, {component})},
                                       {3, Value::Text(client_.settings().user)},
                                       {4, Value::Text(ThisHost())},
                                       {5, Value::Text(agent_)}});
  id_.reset();
  const Value response = RepeatUntilAnswered([&] {
    CheckInterruption();
    UnlockStrays();
    const bool had_strays = std::exchange(may_have_strays_, true);
    const Reply reply = CallLocking(client_, "lock", Value::Struct({{1, request}}));
    may_have_strays_ = had_strays;
    return ResultOf("lock", table_, reply);
  });
  id_ = response[1].number();
  return {*id_, response[2].number()};
}

// This counts as a heartbeat.
std::optional<TableLock::Status> TableLock::Poll(int64_t id) {
  constexpr int kNoSuchLock = 3;
  const Reply reply = AskLocking(client_, "check_lock", LockArguments(id));
  if (reply.failure() == kNoSuchLock) {
    return std::nullopt;
  }
  return Status{id, ResultOf("check_lock", table_, reply)[2].number()};
}

Error TableLock::TimedOut() {
  std::string hint;
  for (const Value& lock : ListLocks()) {
    if (hint.empty() && lock[listed_lock::kId].number() != id_) {
      hint = Format(
          "Lock {} of {} on {} is ahead, and had its last heartbeat {} s ago. A killed writer's "
          "lock stays until the metastore expires it.",
          lock[listed_lock::kId].number(), lock[listed_lock::kUser].text(),
          lock[listed_lock::kHost].text(),
          (iceberg::NowMillis() - lock[listed_lock::kLastHeartbeat].number()) / 1000);
    }
  }
  return Error("COMMIT_CONFLICT", "The Hive metastore did not grant the lock on {}.{} in {} ms.",
               database_, table_, client_.settings().lock.timeout.count())
      .WithHint(hint);
}

void TableLock::Beat() {
  constexpr int kNoSuchLock = 1;
  const Interruption::Time sent = LockClock::now();
  try {
    const int16_t failure =
        AskLocking(client_, "heartbeat", LockArguments(id_.value_or(0))).failure();
    if (failure == 0) {
      confirmed_ = sent;
    } else if (failure == kNoSuchLock) {
      is_lost_ = true;
    }
  } catch (const Error&) {
    return;
  }
}

void TableLock::KeepAlive(const std::stop_token& stop) {
  // So that the lock's end does not wait for a heartbeat that gets no answer.
  Interruption interruption;
  const InterruptionScope scope(&interruption);
  const std::stop_callback on_stop(stop, [&] { interruption.Request(); });
  std::mutex mutex;
  std::condition_variable_any wake_up;
  std::unique_lock lock(mutex);
  // Twice in each interval, so that one may fail.
  const auto period = std::chrono::microseconds(client_.settings().lock.heartbeat_interval) / 2;
  while (!wake_up.wait_for(lock, stop, period, [&] { return stop.stop_requested() || is_lost_; })) {
    Beat();
  }
}

bool TableLock::IsHeld() {
  if (is_lost_) {
    return false;
  }
  const Interruption::Time asked = LockClock::now();
  Beat();
  const Interruption::Time confirmed = confirmed_;
  return !is_lost_ && (confirmed >= asked ||
                       LockClock::now() - confirmed < client_.settings().lock.heartbeat_interval);
}

std::vector<Value> TableLock::ListLocks() {
  const Value request = Value::Struct({{1, Value::Text(database_)}, {2, Value::Text(table_)}});
  const Reply reply = AskLocking(client_, "show_locks", Value::Struct({{1, request}}));
  return ResultOf("show_locks", table_, reply)[1].elements();
}

// A lock that is gone already is no error.
void TableLock::Unlock(int64_t id) { AskLocking(client_, "unlock", LockArguments(id)); }

void TableLock::UnlockStrays() {
  if (!may_have_strays_) {
    return;
  }
  for (const Value& lock : ListLocks()) {
    if (lock[listed_lock::kAgent].text() == agent_ && lock[listed_lock::kId].number() != id_) {
      Unlock(lock[listed_lock::kId].number());
    }
  }
}

void TableLock::Release() noexcept {
  try {
    if (id_) {
      Unlock(*id_);
    }
    UnlockStrays();
  } catch (const std::exception& error) {
    Warn(Format("A lock on {}.{} may stay until the Hive metastore expires it. {}", database_,
                table_, error.what()));
  }
}

}  // namespace calve::catalog::hive
