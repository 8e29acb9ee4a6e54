#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "catalog/hive/client.h"
#include "common/interruption.h"

namespace calve::catalog::hive {

// The metastore's exclusive lock on a table's name, which Java's writers take too. A thread keeps
// it alive. Whatever ends it, Ctrl-C included, gives it back, or else warns.
class TableLock {
 public:
  // Waits for it. Throws COMMIT_CONFLICT, which names the holder, if that takes too long.
  // It stops waiting, and is never held, once `is_wanted` says no.
  TableLock(Client& client, std::string database, std::string table,
            const std::function<bool()>& is_wanted);
  TableLock(const TableLock&) = delete;
  TableLock& operator=(const TableLock&) = delete;
  ~TableLock();

  // Asks the metastore. Without an answer, it counts as held for one interval of the heartbeat.
  bool IsHeld();

 private:
  struct Status {
    int64_t id = 0;
    int64_t state = 0;
  };

  bool Acquire(const std::function<bool()>& is_wanted);
  Status Request();
  // Nothing if the metastore has forgotten it.
  std::optional<Status> Poll(int64_t id);
  Error TimedOut();
  void Beat();
  void KeepAlive(const std::stop_token& stop);

  // All of the table's, held or awaited.
  std::vector<Value> ListLocks();
  void Unlock(int64_t id);
  void UnlockStrays();
  void Release() noexcept;

  Client& client_;
  std::string database_;
  std::string table_;
  // Tells its requests from others'.
  std::string agent_;
  std::optional<int64_t> id_;
  // A request that failed may have made a lock, or may still.
  bool may_have_strays_ = false;
  std::atomic<bool> is_lost_ = false;
  std::atomic<Interruption::Time> confirmed_;
  std::jthread heartbeat_;
};

}  // namespace calve::catalog::hive
