#include "connect/service/response_log.h"

namespace calve::connect {
namespace {

constexpr size_t kMaxUnsentBytes = 8 << 20;
// More than can be on its way when a connection breaks.
constexpr size_t kMaxSentBytes = 64 << 20;

}  // namespace

Error OperationCanceled() { return {"OPERATION_CANCELED", "The operation was canceled."}; }

ResponseLog::ResponseLog(bool rereadable) : max_sent_bytes_(rereadable ? kMaxSentBytes : 0) {}

void ResponseLog::Add(std::string response, const std::stop_token& stop,
                      const std::function<bool()>& is_urgent) {
  std::unique_lock lock(mutex_);
  const auto has_room = [this] { return unsent_bytes_ < kMaxUnsentBytes; };
  if (!changed_.wait(lock, stop, [&] { return has_room() || is_urgent(); })) {
    throw OperationCanceled();
  }
  Entry entry{.size = response.size(), .file_offset = file_.size()};
  if (has_room()) {
    unsent_bytes_ += response.size();
    entry.bytes = std::move(response);
  } else {
    file_.Append(response);
  }
  entries_.push_back(std::move(entry));
  changed_.notify_all();
}

void ResponseLog::Hurry() {
  const std::scoped_lock lock(mutex_);
  changed_.notify_all();
}

void ResponseLog::Close(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  failure_ = std::move(failure);
  changed_.notify_all();
}

bool ResponseLog::is_closed() const {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

std::optional<std::string> ResponseLog::Read(size_t index, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto exists = [&] { return index < first_ + entries_.size(); };
  if (!changed_.wait(lock, stop, [&] { return exists() || closed_; })) {
    throw OperationCanceled();
  }
  if (!exists()) {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    return std::nullopt;
  }
  if (index < first_) {
    throw Error("INVALID_CURSOR.DISCONNECTED", "Another call has taken this operation over.");
  }
  const Entry& entry = entries_[index - first_];
  std::string response = entry.bytes;
  if (response.empty()) {
    response.resize(entry.size);
    file_.Read(entry.file_offset, response);
  }
  if (index == first_unsent_) {
    ++first_unsent_;
    unsent_bytes_ -= entry.bytes.size();
    sent_bytes_ += entry.bytes.size();
    changed_.notify_all();
  }
  while (sent_bytes_ > max_sent_bytes_) {
    DropFirst();
  }
  return response;
}

bool ResponseLog::CanResumeAt(size_t index) const {
  const std::scoped_lock lock(mutex_);
  return index >= first_ && index <= first_unsent_;
}

void ResponseLog::ReleaseBefore(size_t index) {
  const std::scoped_lock lock(mutex_);
  while (first_ < std::min(index, first_unsent_)) {
    DropFirst();
  }
}

void ResponseLog::DropFirst() {
  sent_bytes_ -= entries_.front().bytes.size();
  entries_.pop_front();
  ++first_;
}

}  // namespace calve::connect
