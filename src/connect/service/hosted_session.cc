#include "connect/service/hosted_session.h"

#include "common/interruption.h"
#include "common/uuid.h"
#include "plan/python_function.h"
#include "session/runs/job_run.h"

namespace calve::connect {
namespace {

constexpr size_t kMaxErrors = 20;

}  // namespace

HostedSession::HostedSession(session::SessionOptions options, std::shared_ptr<session::JobRun> run)
    : server_id_(FormatUuid(RandomUuid())),
      session_(std::move(options)),
      planner_(session_, blocks_),
      configuration_(session_.configuration()) {
  if (run == nullptr && session_.python() != nullptr) {
    files_ = std::make_unique<SessionFiles>();
    session_.python()->configuration["calve.python.sessionFolder"] = files_->folder().string();
  }
  session_.job_run() = std::move(run);
}

void HostedSession::TakeTurn(const std::stop_token& stop, const Work& work) {
  BeginTurn(stop);
  Interruption interruption;
  const InterruptionScope scope(&interruption);
  try {
    const auto interrupt = [&] {
      interruption.Request();
      session_.engine().Interrupt();
    };
    const std::stop_callback on_stop(stop, interrupt);
    const std::stop_callback on_close(closing_.get_token(), interrupt);
    session_.engine().CheckInterrupt();
    work(session_, planner_);
  } catch (const std::exception& exception) {
    EndTurn(&exception);
    throw;
  }
  EndTurn(nullptr);
}

void HostedSession::BeginTurn(const std::stop_token& stop) {
  ++waiting_;
  operations_.Hurry();
  std::unique_lock lock(mutex_);
  const bool is_free = turn_ended_.wait(lock, stop, [this] { return !is_busy_; });
  --waiting_;
  if (!is_free) {
    throw OperationCanceled();
  }
  is_busy_ = true;
}

void HostedSession::EndTurn(const std::exception* failure) {
  if (session_.job_run() != nullptr) {
    session_.job_run()->EndCall(session_, failure);
  }
  session_.engine().ClearInterrupt();
  const std::scoped_lock lock(mutex_);
  is_busy_ = false;
  turn_ended_.notify_all();
  configuration_ = session_.configuration();
}

void HostedSession::Close() {
  closing_.request_stop();
  operations_.Interrupt([](const Operation& /*operation*/) { return true; });
}

Properties HostedSession::configuration() const {
  const std::scoped_lock lock(mutex_);
  return configuration_;
}

std::string HostedSession::RememberError(const Error& error) {
  const std::scoped_lock lock(mutex_);
  if (errors_.size() == kMaxErrors) {
    errors_.pop_front();
  }
  return errors_.emplace_back(FormatUuid(RandomUuid()), error).first;
}

std::optional<Error> HostedSession::FindError(std::string_view id) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [known, error] : errors_) {
    if (known == id) {
      return error;
    }
  }
  return std::nullopt;
}

}  // namespace calve::connect
