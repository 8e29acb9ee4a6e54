#include "catalog/hive/operations.h"

#include <optional>
#include <utility>

#include "catalog/hive/entry.h"
#include "catalog/hive/table_lock.h"
#include "catalog/requests.h"
#include "common/strings.h"

namespace calve::catalog::hive {
namespace {

// One change of an entry, with the repeats that it takes.
class EntrySwap {
 public:
  EntrySwap(Client& client, const EntryName& name, const iceberg::TableMetadata* base,
            const iceberg::TableMetadata& next)
      : client_(client), name_(name), base_(base), next_(next) {
    if (base != nullptr) {
      expected_ = base->metadata_file;
    }
    if (UsesLock((base != nullptr ? *base : next).properties, client.settings())) {
      // Writers that have been overtaken would each wait their turn only to find that out.
      lock_.emplace(client, name.database, name.table, [&] {
        return client.FindTable(name.database, name.table).and_then(MetadataLocationOf) ==
               expected_;
      });
    }
  }

  SwapOutcome Run() {
    Attempts attempts;
    do {
      try {
        if (std::optional<SwapOutcome> outcome = Attempt()) {
          return *std::move(outcome);
        }
      } catch (const Error&) {
        if (!doubt_) {
          throw;
        }
        break;
      }
    } while (attempts.Wait());
    return iceberg::Unknown{doubt_.value_or("")};
  }

  bool HasLostLock() { return lock_ && !lock_->IsHeld(); }

 private:
  // Nothing leaves it in doubt.
  std::optional<SwapOutcome> Attempt() {
    const std::optional<Value> old = client_.FindTable(name_.database, name_.table);
    const std::optional<std::string> location = old.and_then(MetadataLocationOf);
    if (doubt_ && location == next_.metadata_file) {
      return Swapped{};
    }
    if (location != expected_ || (old && !IsIceberg(*old))) {
      return Overtaken("another writer committed first");
    }
    const Value entry =
        NextEntry(old.value_or(BlankEntry(name_.database, name_.table, client_.settings().user)),
                  base_ != nullptr ? base_->properties : Properties(), next_, client_.settings());
    if (HasLostLock()) {
      return Overtaken("the Hive metastore took its lock away");
    }
    CheckInterruption();
    try {
      return old ? Alter(entry) : Create(entry);
    } catch (const Error& error) {
      if (!IsUnanswered(error)) {
        throw;
      }
      doubt_ = error.message();
      may_be_under_way_ = true;
      return std::nullopt;
    }
  }

  // The condition is sent under a lock too, where it stops a request that arrives late.
  std::optional<SwapOutcome> Alter(const Value& entry) {
    const Reply reply = client_.AlterTable(name_.database, name_.table, entry,
                                           sends_condition_ ? expected_ : std::nullopt);
    if (reply.failure() == 0) {
      return Swapped{};
    }
    if (FailsCondition(reply)) {
      return Overtaken("another writer committed first");
    }
    constexpr int kInvalidOperation = 1;
    const Error error = Refusal("alter_table", name_.ToString(), reply);
    if (reply.failure() == kInvalidOperation) {
      if (!client_.FindTable(name_.database, name_.table)) {
        return Overtaken("it was dropped or renamed");
      }
      throw Error(error);
    }
    // Some metastores' databases cannot check the condition.
    sends_condition_ = !lock_ || may_be_under_way_;
    doubt_ = error.message();
    return std::nullopt;
  }

  std::optional<SwapOutcome> Create(const Value& entry) {
    constexpr int kAlreadyExists = 1;
    constexpr int kMetaException = 3;
    const Reply reply = client_.Call("create_table", Value::Struct({{1, entry}}));
    if (reply.failure() == 0) {
      return Swapped{};
    }
    if (reply.failure() == kAlreadyExists) {
      return Overtaken("another writer created it first");
    }
    const Error error = Refusal("create_table", name_.ToString(), reply);
    if (reply.failure() != kMetaException && !reply.is_undeclared) {
      throw Error(error);
    }
    doubt_ = error.message();
    return std::nullopt;
  }

  // Locks are for metastores that may ignore the condition, where a late request can still land.
  SwapOutcome Overtaken(std::string reason) const {
    if (doubt_ && lock_) {
      return iceberg::Unknown{*doubt_};
    }
    return iceberg::Conflict{std::move(reason)};
  }

  Client& client_;
  const EntryName& name_;
  const iceberg::TableMetadata* base_;
  const iceberg::TableMetadata& next_;
  std::optional<std::string> expected_;
  std::optional<TableLock> lock_;
  bool sends_condition_ = true;
  // Why an earlier attempt may have taken effect, and whether it still may.
  std::optional<std::string> doubt_;
  bool may_be_under_way_ = false;
};

// Swaps from one version only, which is null for a new table.
class EntryPointer final : public MetadataPointer {
 public:
  EntryPointer(std::shared_ptr<Client> client, EntryName name, const iceberg::TableMetadata* base)
      : client_(std::move(client)), name_(std::move(name)), base_(base) {}

  std::optional<std::string> Read() override {
    return client_->FindTable(name_.database, name_.table).and_then(MetadataLocationOf);
  }

  SwapOutcome Swap(const std::optional<std::string>& /*expected*/,
                   const iceberg::TableMetadata& next) override {
    EntrySwap swap(*client_, name_, base_, next);
    SwapOutcome outcome = swap.Run();
    // Nobody overwrites a new table, whose name the metastore keeps unique.
    is_unprotected_ = base_ != nullptr && !std::holds_alternative<iceberg::Conflict>(outcome) &&
                      swap.HasLostLock();
    return outcome;
  }

  // The lock ran out during the swap, so its next holder may have read the old entry.
  bool is_unprotected() const { return is_unprotected_; }

 private:
  std::shared_ptr<Client> client_;
  EntryName name_;
  const iceberg::TableMetadata* base_;
  bool is_unprotected_ = false;
};

class EntryOperations final : public iceberg::TableOperations {
 public:
  EntryOperations(std::shared_ptr<storage::Storage> storage, std::shared_ptr<Client> client,
                  EntryName name)
      : storage_(std::move(storage)),
        client_(std::move(client)),
        name_(std::move(name)),
        reader_(storage_, std::make_shared<EntryPointer>(client_, name_, nullptr)) {}

  iceberg::TableMetadataPtr Load() override { return reader_.Load(); }

  iceberg::CommitOutcome Commit(const iceberg::TableMetadata* base,
                                iceberg::TableMetadata next) override {
    const auto pointer = std::make_shared<EntryPointer>(client_, name_, base);
    iceberg::CommitOutcome outcome =
        MetastoreOperations(storage_, pointer).Commit(base, std::move(next));
    if (pointer->is_unprotected()) {
      return iceberg::Unknown{
          "Its lock in the Hive metastore ran out during the commit, so another writer may "
          "overwrite it."};
    }
    return outcome;
  }

 private:
  std::shared_ptr<storage::Storage> storage_;
  std::shared_ptr<Client> client_;
  EntryName name_;
  MetastoreOperations reader_;
};

}  // namespace

bool UsesLock(const Properties& table_properties, const Settings& settings) {
  // All writers must agree, so any other text is false, as it is in Java.
  const auto value = FindProperty(table_properties, "engine.hive.lock-enabled");
  return value ? EqualsIgnoreCase(*value, "true") : settings.lock.is_enabled;
}

std::shared_ptr<iceberg::TableOperations> MakeOperations(std::shared_ptr<storage::Storage> storage,
                                                         std::shared_ptr<Client> client,
                                                         EntryName name) {
  return std::make_shared<EntryOperations>(std::move(storage), std::move(client), std::move(name));
}

bool RegisterEntry(std::shared_ptr<Client> client, const EntryName& name,
                   const iceberg::TableMetadata& metadata) {
  EntryPointer pointer(std::move(client), name, nullptr);
  return RegisterThrough(pointer, name.table, metadata);
}

}  // namespace calve::catalog::hive
