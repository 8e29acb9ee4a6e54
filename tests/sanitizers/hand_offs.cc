// Linked into the programs of `make sanitize-thread`. DuckDB and gRPC are built without the
// sanitizer, which so cannot see the atomics by which they pass work between threads. Each function
// here stands before one of theirs, and tells the sanitizer of an order that it brings about.
#include <cstdint>

#include <absl/base/options.h>
#include <dlfcn.h>

void Acquire(void* address) asm("__tsan_acquire");
void Release(void* address) asm("__tsan_release");

// Each of these functions takes at most six pointers or integers, the first being its object.
#define CALVE_PARAMETERS \
  void *object, void *second, void *third, void *fourth, void *fifth, void *sixth
#define CALVE_AROUND(name, symbol, before, after)                                           \
  uintptr_t name(CALVE_PARAMETERS) asm(symbol);                                             \
  uintptr_t name(CALVE_PARAMETERS) {                                                        \
    static const auto next = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, symbol)); \
    before;                                                                                 \
    const uintptr_t result = next(object, second, third, fourth, fifth, sixth);             \
    after;                                                                                  \
    return result;                                                                          \
  }
#define CALVE_TEXT(words) #words
#define CALVE_ABSEIL_IN(version) "_ZN4absl12" CALVE_TEXT(version)
#define CALVE_ABSEIL CALVE_ABSEIL_IN(ABSL_OPTION_INLINE_NAMESPACE_NAME)

namespace {

// The end of a task comes before the start of any later one. Tasks that overlap stay unordered.
char tasks;
// A window counts the rows that are through each of its stages, and then starts the next.
char window_sunk;
char window_finalized;

void AcquireIf(uintptr_t result, void* address) {
  if (static_cast<uint8_t>(result) != 0) {
    Acquire(address);
  }
}

}  // namespace

CALVE_AROUND(
    Enqueue,
    "_ZN6duckdb15ConcurrentQueue7EnqueueERNS_13ProducerTokenENS_10shared_ptrINS_4TaskELb1EEE",
    Release(&tasks), )
CALVE_AROUND(EnqueueBulk,
             "_ZN6duckdb15ConcurrentQueue11EnqueueBulkERNS_13ProducerTokenERNS_6vectorINS_"
             "10shared_ptrINS_4TaskELb1EEELb1ESaIS6_EEE",
             Release(&tasks), )
CALVE_AROUND(Dequeue, "_ZN6duckdb15ConcurrentQueue7DequeueERNS_10shared_ptrINS_4TaskELb1EEE", ,
             AcquireIf(result, &tasks))
CALVE_AROUND(DequeueFromProducer,
             "_ZN6duckdb15ConcurrentQueue19DequeueFromProducerERNS_13ProducerTokenERNS_"
             "10shared_ptrINS_4TaskELb1EEE",
             , AcquireIf(result, &tasks))
CALVE_AROUND(FinishTask, "_ZN6duckdb5Event10FinishTaskEv", Release(&tasks), )
CALVE_AROUND(FinishEvent, "_ZN6duckdb5Event6FinishEv", Acquire(&tasks), )
CALVE_AROUND(CompleteDependency, "_ZN6duckdb5Event18CompleteDependencyEv", Release(&tasks), )
CALVE_AROUND(DestroyTask, "_ZN6duckdb12ExecutorTaskD2Ev", Release(&tasks), )
// It waits until every task of the query has been destroyed.
CALVE_AROUND(CancelTasks, "_ZN6duckdb8Executor11CancelTasksEv", Acquire(&tasks), Acquire(&tasks))

CALVE_AROUND(SinkWindow,
             "_ZNK6duckdb23WindowAggregateExecutor4SinkERNS_16ExecutionContextERNS_9DataChunkES4_"
             "mRNS_17OperatorSinkInputE",
             , Release(&window_sunk))
CALVE_AROUND(FinalizeWindow,
             "_ZNK6duckdb23WindowAggregateExecutor8FinalizeERNS_16ExecutionContextENS_12optional_"
             "ptrINS_16WindowCollectionELb1EEERNS_17OperatorSinkInputE",
             Acquire(&window_sunk), Release(&window_finalized))
CALVE_AROUND(ReadWindow,
             "_ZN6duckdb22WindowLocalSourceState7GetDataERNS_16ExecutionContextERNS_9DataChunkERNS_"
             "14InterruptStateE",
             Acquire(&window_finalized), )

CALVE_AROUND(Lock, CALVE_ABSEIL "5Mutex4lockEv", , Acquire(object))
CALVE_AROUND(TryLock, CALVE_ABSEIL "5Mutex8try_lockEv", , AcquireIf(result, object))
CALVE_AROUND(Unlock, CALVE_ABSEIL "5Mutex6unlockEv", Release(object), )
CALVE_AROUND(Wait,
             CALVE_ABSEIL
             "7CondVar10WaitCommonEPNS0_5MutexENS0_24synchronization_internal13KernelTimeoutE",
             Release(second), Acquire(second))

// Under the sanitizer Abseil's header calls this, which its library lacks, as it is empty there.
void DestroyMutex(void* mutex) asm(CALVE_ABSEIL "5Mutex4DtorEv");
void DestroyMutex(void* /*mutex*/) {}
