#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "session/session.h"
#include "session/tasks/task.h"

// How a source is shared out among tasks.
namespace calve::session {

// Or else the reason why it runs on the driver, as a clause.
template <typename T>
using OnTasks = std::expected<T, std::string>;

// Work is weighed in bytes of text. A stored byte that is compressed stands for this many.
inline constexpr uint64_t kCompression = 4;

struct Sizing {
  // How many tasks can run at once.
  int64_t slots = 1;
  // The user's choice.
  std::optional<uint64_t> task_bytes;

  // Tasks are as few and as equal as keeps all slots busy, and as keeps a retry cheap.
  uint64_t BytesForEachTask(uint64_t total) const;
};

// A source's items, such as files, from `first` up to `end`.
struct Part {
  size_t first = 0;
  size_t end = 0;
  std::optional<FileSlice> slice;
  // What messages call the slice's file.
  std::string file_name;
};

// What a task's messages call its slice, whose first line it does not know.
std::string NameOfSlice(const Part& part);

// Each part has consecutive items of about that much weight.
std::vector<Part> PackItems(std::span<const uint64_t> weights, uint64_t weight_for_each);

class Divisible {
 public:
  virtual ~Divisible() = default;

  // In the order of the rows. A slice's end is a guess: its task fails at an unclosed quote if
  // that is within a row, and then the slice must be joined to the next.
  virtual std::vector<Part> Divide(const Sizing& sizing) = 0;
  // After Divide.
  virtual Share ShareOf(const Part& part) const = 0;
  // Tells the driver's source what a scan of the part would have told it. Parts come in order.
  virtual void Absorb(const Part& /*part*/, const TaskResult& /*result*/) const {}
};

using DivisiblePtr = std::shared_ptr<Divisible>;

// Each gives null for a source of another kind.
OnTasks<DivisiblePtr> DivideFiles(Session& session, const plan::SourcePtr& source);
// Files for which a condition cannot hold are left out.
DivisiblePtr DivideTable(Session& session, const plan::Settings& settings,
                         const plan::bound::Scan& scan, const plan::bound::Exprs& conditions);
DivisiblePtr DivideDatabase(const plan::SourcePtr& source);

DivisiblePtr DivideRange(const plan::bound::Range& range);

}  // namespace calve::session
