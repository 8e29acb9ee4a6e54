#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "common/error.h"
#include "exec/sink/spill_file.h"

namespace calve::connect {

// The numbered responses of one operation, between the thread that makes them and the calls that
// send them. It holds a bounded amount in memory.
class ResponseLog {
 public:
  // If `rereadable`, the latest responses stay after they are sent, until they are released.
  explicit ResponseLog(bool rereadable);

  // Waits while the client is behind. Once `is_urgent` says that other work waits for this
  // operation to end, it writes to a temporary file instead. Throws if stopped while it waits.
  void Add(std::string response, const std::stop_token& stop,
           const std::function<bool()>& is_urgent);
  // Has a waiting Add ask `is_urgent` again.
  void Hurry();
  void Close(std::exception_ptr failure);
  bool is_closed() const;

  // Waits for the response. Past the last one it throws the operation's failure, or gives nothing.
  std::optional<std::string> Read(size_t index, const std::stop_token& stop);
  // Whether a client can go on from this response.
  bool CanResumeAt(size_t index) const;
  void ReleaseBefore(size_t index);

 private:
  struct Entry {
    size_t size;
    // Empty if it is in the file.
    std::string bytes;
    size_t file_offset;
  };

  void DropFirst();

  const size_t max_sent_bytes_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Entry> entries_;
  exec::SpillFile file_;
  size_t first_ = 0;
  size_t first_unsent_ = 0;
  // These count only what is in memory.
  size_t sent_bytes_ = 0;
  size_t unsent_bytes_ = 0;
  bool closed_ = false;
  std::exception_ptr failure_;
};

Error OperationCanceled();

}  // namespace calve::connect
