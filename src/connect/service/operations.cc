#include "connect/service/operations.h"

namespace calve::connect {
namespace {

constexpr std::chrono::minutes kDetachedTimeout(5);

}  // namespace

Operations::Attachment Operations::Add(std::shared_ptr<Operation> operation) {
  const std::scoped_lock lock(mutex_);
  const std::string id = operation->id;
  RefuseAbandoned(id);
  const auto attachment = std::make_shared<const std::shared_ptr<Operation>>(std::move(operation));
  if (!entries_.emplace(id, Entry{attachment, Clock::now()}).second) {
    throw Error("INVALID_HANDLE.OPERATION_ALREADY_EXISTS", "The operation {} exists already.", id);
  }
  return attachment;
}

Operations::Attachment Operations::Attach(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  RefuseAbandoned(id);
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) {
    throw Error("INVALID_HANDLE.OPERATION_NOT_FOUND", "There is no operation {}.", id);
  }
  entry->second.last_attached = Clock::now();
  return entry->second.attachment;
}

std::shared_ptr<Operation> Operations::Find(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.find(id);
  return entry == entries_.end() ? nullptr : *entry->second.attachment;
}

void Operations::Release(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  if (const auto node = entries_.extract(id)) {
    (*node.mapped().attachment)->stop.request_stop();
  }
}

std::vector<std::string> Operations::Interrupt(
    const std::function<bool(const Operation&)>& matches) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> ids;
  for (const auto& [id, entry] : entries_) {
    Operation& operation = **entry.attachment;
    if (matches(operation) && !operation.responses.is_closed() && operation.stop.request_stop()) {
      ids.push_back(id);
    }
  }
  return ids;
}

void Operations::Hurry() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, entry] : entries_) {
    (*entry.attachment)->responses.Hurry();
  }
}

void Operations::ReleaseAbandoned() {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  for (auto& [id, entry] : entries_) {
    if (entry.attachment.use_count() > 1) {
      entry.last_attached = now;
    } else if (now - entry.last_attached > kDetachedTimeout) {
      (*entry.attachment)->stop.request_stop();
      abandoned_.insert(id);
    }
  }
  std::erase_if(entries_, [this](const auto& entry) { return abandoned_.contains(entry.first); });
}

void Operations::RefuseAbandoned(const std::string& id) const {
  if (abandoned_.contains(id)) {
    throw Error("INVALID_HANDLE.OPERATION_ABANDONED",
                "The operation {} was dropped after {} minutes without its client.", id,
                kDetachedTimeout.count());
  }
}

}  // namespace calve::connect
