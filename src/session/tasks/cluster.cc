#include "session/tasks/cluster.h"

#include <utility>

namespace calve::session {
namespace {

std::vector<std::string> BridgeCommand(const RayOptions& options) {
  std::vector<std::string> command = options.bridge_command;
  command.push_back(options.address);
  command.push_back(std::to_string(options.local_cpus.value_or(0)));
  return command;
}

}  // namespace

RayCluster::RayCluster(RayOptions options)
    : options_(std::move(options)), bridge_(BridgeCommand(options_)) {
  while (!Next()) {
  }
}

RayCluster::~RayCluster() {
  if (tasks_done_ > 0 && options_.report) {
    options_.report(tasks_done_, std::ssize(nodes_));
  }
}

std::unique_lock<std::timed_mutex> RayCluster::TakeTurn(const Patience& patience) {
  std::unique_lock turn(turn_, std::defer_lock);
  while (!turn.try_lock_for(Bridge::kMoment)) {
    patience();
  }
  return turn;
}

RayCluster::Capacity RayCluster::Measure(const Patience& patience) {
  bridge_.Send({"measure"}, patience);
  while (true) {
    patience();
    if (const auto message = Next(); message && message->at(0) == "capacity") {
      return {std::stoll(message->at(1)), std::stoll(message->at(2)), std::stoull(message->at(3))};
    }
  }
}

uint64_t RayCluster::Submit(std::string task, int64_t cpus, int64_t retries,
                            const Patience& patience) {
  bridge_.Send({"submit", std::to_string(++last_id_), std::to_string(cpus), std::to_string(retries),
                std::move(task)},
               patience);
  return last_id_;
}

void RayCluster::Cancel(uint64_t id) {
  bridge_.Send({"cancel", std::to_string(id)}, [] {});
}

std::optional<RayCluster::Reply> RayCluster::Receive() {
  std::optional<Bridge::Message> message = Next();
  if (!message || message->at(0) == "capacity") {
    return std::nullopt;
  }
  Reply reply{.id = std::stoull(message->at(1)), .messages = std::move(message->at(2))};
  if (message->at(0) == "done") {
    reply.result = std::move(message->at(3));
    nodes_.insert(message->at(4));
    ++tasks_done_;
  }
  return reply;
}

std::optional<Bridge::Message> RayCluster::Next() {
  if (!failure_) {
    std::optional<Bridge::Message> message = bridge_.Receive();
    if (!message || message->at(0) != "fatal") {
      return message;
    }
    failure_ = Error(message->at(1), "{}", message->at(2)).WithHint(message->at(3));
  }
  throw Error(*failure_);
}

}  // namespace calve::session
