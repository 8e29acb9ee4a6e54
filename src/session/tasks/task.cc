#include "session/tasks/task.h"

#include "session/tasks/wire_types.h"

namespace calve::session {
namespace {

constexpr std::string_view kTaskMagic = "calve-task";
constexpr uint32_t kTaskFormatVersion = 1;

template <typename Message>
std::string EncodeMessage(const Message& message) {
  wire::Writer out;
  out.PutBytes(kTaskMagic);
  out.Put(kTaskFormatVersion, std::string(CALVE_VERSION), message);
  return std::move(out).bytes();
}

template <typename Message>
Message DecodeMessage(std::string_view bytes) {
  wire::Reader in(bytes);
  wire::Reader::Require(in.TakeBytes(kTaskMagic.size()) == kTaskMagic);
  const auto format = in.Take<uint32_t>();
  const auto release = in.Take<std::string>();
  if (format != kTaskFormatVersion || release != CALVE_VERSION) {
    throw Error("TASK_VERSION_MISMATCH",
                "Calve {}, with task format {}, cannot work with Calve {}, with task format {}.",
                CALVE_VERSION, kTaskFormatVersion, release, format)
        .WithHint("Install the same Calve on the driver and on every node.");
  }
  auto message = in.Take<Message>();
  wire::Reader::Require(in.is_at_end());
  return message;
}

}  // namespace

std::string EncodeTask(const Task& task) { return EncodeMessage(task); }

Task DecodeTask(std::string_view bytes) { return DecodeMessage<Task>(bytes); }

std::string EncodeResult(const TaskResult& result) { return EncodeMessage(result); }

TaskResult DecodeResult(std::string_view bytes) { return DecodeMessage<TaskResult>(bytes); }

}  // namespace calve::session
