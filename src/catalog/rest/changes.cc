#include "catalog/rest/changes.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "common/format.h"
#include "iceberg/metadata_json.h"

namespace calve::catalog::rest {
namespace {

using iceberg::Json;
using iceberg::PartitionSpec;
using iceberg::Schema;
using iceberg::Snapshot;
using iceberg::SortOrder;
using iceberg::TableMetadata;
using Updates = Json::array_t;

// The items of `left` whose ids `right` lacks.
template <typename Item, typename Id>
std::vector<const Item*> OnlyIn(const std::vector<Item>& left, const std::vector<Item>& right,
                                Id Item::* id) {
  const auto known = std::ranges::to<std::set<Id>>(std::views::transform(right, id));
  std::vector<const Item*> items;
  for (const Item& item : left) {
    if (!known.contains(item.*id)) {
      items.push_back(&item);
    }
  }
  return items;
}

std::vector<const Snapshot*> SnapshotsOnlyIn(const TableMetadata& left,
                                             const TableMetadata& right) {
  return OnlyIn(left.snapshots, right.snapshots, &Snapshot::snapshot_id);
}

// Every id of a real table differs from this one's.
const TableMetadata& NoTable() {
  static const TableMetadata kNone{.format_version = 0,
                                   .current_schema_id = -1,
                                   .default_spec_id = -1,
                                   .default_sort_order_id = -1};
  return kNone;
}

// The server numbers what is added, and -1 stands for the last of it.
template <typename Item>
void AddChoice(const char* action, const char* key, int32_t before, int32_t after,
               const std::vector<const Item*>& added, int32_t Item::* id, Updates& updates) {
  if (before != after) {
    const bool is_last_added = !added.empty() && added.back()->*id == after;
    updates.push_back({{"action", action}, {key, is_last_added ? -1 : after}});
  }
}

// The schema comes first, because the server binds the other two to the current one.
void AddDefinitionUpdates(const TableMetadata& base, const TableMetadata& next, Updates& updates) {
  const auto schemas = OnlyIn(next.schemas, base.schemas, &Schema::schema_id);
  for (const Schema* schema : schemas) {
    updates.push_back({{"action", "add-schema"},
                       {"schema", SchemaToJson(*schema)},
                       {"last-column-id", next.last_column_id}});
  }
  AddChoice("set-current-schema", "schema-id", base.current_schema_id, next.current_schema_id,
            schemas, &Schema::schema_id, updates);

  const auto specs = OnlyIn(next.specs, base.specs, &PartitionSpec::spec_id);
  for (const PartitionSpec* spec : specs) {
    updates.push_back({{"action", "add-spec"}, {"spec", SpecToJson(*spec)}});
  }
  AddChoice("set-default-spec", "spec-id", base.default_spec_id, next.default_spec_id, specs,
            &PartitionSpec::spec_id, updates);

  const auto orders = OnlyIn(next.sort_orders, base.sort_orders, &SortOrder::order_id);
  for (const SortOrder* order : orders) {
    updates.push_back({{"action", "add-sort-order"}, {"sort-order", SortOrderToJson(*order)}});
  }
  AddChoice("set-default-sort-order", "sort-order-id", base.default_sort_order_id,
            next.default_sort_order_id, orders, &SortOrder::order_id, updates);
}

Json SetRef(std::string_view name, const iceberg::SnapshotRef& ref) {
  Json update = RefToJson(ref);
  update["action"] = "set-snapshot-ref";
  update["ref-name"] = name;
  return update;
}

Json RemoveRef(std::string_view name) {
  return {{"action", "remove-snapshot-ref"}, {"ref-name", name}};
}

// A cherry-pick borrows the files of a snapshot that no reference need hold, and an expiry that got
// in first would delete them. No requirement says that a snapshot exists, but tagging it does.
void RequireSource(const TableMetadata& base, const Snapshot& snapshot, Updates& updates) {
  const std::string source_id = FindProperty(snapshot.summary, "source-snapshot-id").value_or("");
  for (const Snapshot& source : base.snapshots) {
    if (!source_id.empty() && std::to_string(source.snapshot_id) == source_id) {
      const std::string tag = Format("calve-source-of-{}", snapshot.snapshot_id);
      updates.push_back(SetRef(tag, {.snapshot_id = source.snapshot_id, .is_tag = true}));
      updates.push_back(RemoveRef(tag));
    }
  }
}

void AddHistoryUpdates(const TableMetadata& base, const TableMetadata& next, Updates& updates) {
  for (const Snapshot* snapshot : SnapshotsOnlyIn(next, base)) {
    RequireSource(base, *snapshot, updates);
    updates.push_back(
        {{"action", "add-snapshot"}, {"snapshot", SnapshotToJson(*snapshot, next.format_version)}});
  }
  for (const auto& [name, ref] : next.refs) {
    const auto old = base.refs.find(name);
    if (old == base.refs.end() || RefToJson(old->second) != RefToJson(ref)) {
      updates.push_back(SetRef(name, ref));
    }
  }
  for (const auto& [name, ref] : base.refs) {
    if (!next.refs.contains(name)) {
      updates.push_back(RemoveRef(name));
    }
  }
}

void AddStatisticsRemovals(const TableMetadata& base, const TableMetadata& next, Updates& updates) {
  if (base.unknown_json == next.unknown_json) {
    return;
  }
  Json before = iceberg::ObjectWith(base.unknown_json);
  Json after = iceberg::ObjectWith(next.unknown_json);
  for (const char* list : {"statistics", "partition-statistics"}) {
    for (Json& file : before[list]) {
      if (!std::ranges::contains(after[list], file)) {
        updates.push_back(
            {{"action", Format("remove-{}", list)}, {"snapshot-id", file["snapshot-id"]}});
      }
    }
  }
}

template <typename Item>
void AddRemoval(const char* action, const char* key, const std::vector<Item>& before,
                const std::vector<Item>& after, int32_t Item::* id, Updates& updates) {
  std::vector<int32_t> ids;
  for (const Item* item : OnlyIn(before, after, id)) {
    ids.push_back(item->*id);
  }
  if (!ids.empty()) {
    updates.push_back({{"action", action}, {key, ids}});
  }
}

void AddRemovals(const TableMetadata& base, const TableMetadata& next, Updates& updates) {
  AddStatisticsRemovals(base, next, updates);
  // Servers built on older releases of Java Iceberg take one id in each.
  for (const Snapshot* snapshot : SnapshotsOnlyIn(base, next)) {
    updates.push_back(
        {{"action", "remove-snapshots"}, {"snapshot-ids", Json::array({snapshot->snapshot_id})}});
  }
  AddRemoval("remove-partition-specs", "spec-ids", base.specs, next.specs, &PartitionSpec::spec_id,
             updates);
  AddRemoval("remove-schemas", "schema-ids", base.schemas, next.schemas, &Schema::schema_id,
             updates);
}

Json RefIdOf(const TableMetadata& table, std::string_view name) {
  const auto ref = table.refs.find(name);
  return ref == table.refs.end() ? Json() : Json(ref->second.snapshot_id);
}

// Every branch, since a commit to any takes a sequence number and row ids, and may carry a
// bookmark's marker. A tag matters only if it changes, or if snapshots or definitions are removed.
std::set<std::string> RefsToAssert(const TableMetadata& base, const TableMetadata& next) {
  const bool removes = !SnapshotsOnlyIn(base, next).empty() ||
                       next.specs.size() < base.specs.size() ||
                       next.schemas.size() < base.schemas.size();
  std::set<std::string> names = {std::string(iceberg::kMainBranch)};
  for (const TableMetadata* table : {&base, &next}) {
    for (const auto& [name, ref] : table->refs) {
      if (removes || !ref.is_tag || !base.refs.contains(name) || !next.refs.contains(name) ||
          RefToJson(base.refs.at(name)) != RefToJson(next.refs.at(name))) {
        names.insert(name);
      }
    }
  }
  return names;
}

}  // namespace

Updates UpdatesBetween(const TableMetadata* base, const TableMetadata& next) {
  const TableMetadata& before = base != nullptr ? *base : NoTable();
  Updates updates;
  if (before.table_uuid != next.table_uuid) {
    updates.push_back({{"action", "assign-uuid"}, {"uuid", next.table_uuid}});
  }
  if (before.format_version != next.format_version) {
    updates.push_back(
        {{"action", "upgrade-format-version"}, {"format-version", next.format_version}});
  }
  AddDefinitionUpdates(before, next, updates);
  if (before.location != next.location) {
    updates.push_back({{"action", "set-location"}, {"location", next.location}});
  }
  AddPropertyUpdates(before.properties, next.properties, updates);
  AddHistoryUpdates(before, next, updates);
  AddRemovals(before, next, updates);
  return updates;
}

Json::array_t RequirementsOf(const TableMetadata* base, const TableMetadata& next) {
  Json::array_t requirements;
  if (base == nullptr) {
    requirements.push_back(Json::object({{"type", "assert-create"}}));
    return requirements;
  }
  const auto require = [&](std::string_view what, const char* key, Json value) {
    requirements.push_back({{"type", Format("assert-{}", what)}, {key, std::move(value)}});
  };
  if (!base->table_uuid.empty()) {
    require("table-uuid", "uuid", base->table_uuid);
  }
  // New files were checked against this definition, and a replacement reuses its ids.
  require("current-schema-id", "current-schema-id", base->current_schema_id);
  require("last-assigned-field-id", "last-assigned-field-id", base->last_column_id);
  require("default-spec-id", "default-spec-id", base->default_spec_id);
  require("default-sort-order-id", "default-sort-order-id", base->default_sort_order_id);
  if (!OnlyIn(next.specs, base->specs, &PartitionSpec::spec_id).empty()) {
    require("last-assigned-partition-id", "last-assigned-partition-id", base->last_partition_id);
  }
  for (const std::string& name : RefsToAssert(*base, next)) {
    require("ref-snapshot-id", "snapshot-id", RefIdOf(*base, name));
    requirements.back()["ref"] = name;
  }
  return requirements;
}

bool ProvesCommit(const TableMetadata& current, const TableMetadata* base,
                  const TableMetadata& next) {
  return (base == nullptr && current.table_uuid == next.table_uuid) ||
         std::ranges::any_of(SnapshotsOnlyIn(next, base != nullptr ? *base : NoTable()),
                             [&](const Snapshot* added) {
                               return current.SnapshotById(added->snapshot_id) != nullptr;
                             });
}

bool ShowsChanges(const TableMetadata& current, const TableMetadata& base,
                  const TableMetadata& next) {
  const auto keeps = [&](auto part) {
    return part(base) == part(next) || part(current) == part(next);
  };
  const auto keeps_keys = [&](const auto& before, const auto& after, auto value_of) {
    const auto keeps_key = [&](const auto& entry) {
      return keeps([&](const TableMetadata& table) { return value_of(table, entry.first); });
    };
    return std::ranges::all_of(before, keeps_key) && std::ranges::all_of(after, keeps_key);
  };
  const auto is_gone = [&](const Snapshot* removed) {
    return current.SnapshotById(removed->snapshot_id) == nullptr;
  };
  return current.table_uuid == next.table_uuid && SnapshotsOnlyIn(next, base).empty() &&
         std::ranges::all_of(SnapshotsOnlyIn(base, next), is_gone) &&
         keeps([](const auto& table) { return table.format_version; }) &&
         keeps([](const auto& table) { return table.location; }) &&
         keeps([](const auto& table) { return table.schema(); }) &&
         keeps([](const auto& table) { return table.spec(); }) &&
         keeps([](const auto& table) { return table.sort_order(); }) &&
         keeps([](const auto& table) { return table.schemas.size(); }) &&
         keeps([](const auto& table) { return table.specs.size(); }) &&
         keeps_keys(base.properties, next.properties,
                    [](const auto& table, const auto& key) {
                      return FindProperty(table.properties, key);
                    }) &&
         keeps_keys(base.refs, next.refs, [](const auto& table, const auto& name) {
           return table.refs.contains(name) ? RefToJson(table.refs.at(name)) : Json();
         });
}

void AddPropertyUpdates(const Properties& base, const Properties& next, Updates& updates) {
  Properties set = next;
  std::erase_if(set,
                [&](const auto& entry) { return FindProperty(base, entry.first) == entry.second; });
  if (!set.empty()) {
    updates.push_back({{"action", "set-properties"}, {"updates", set}});
  }
  auto removed = std::ranges::to<std::vector<std::string>>(std::views::keys(base));
  std::erase_if(removed, [&](const std::string& key) { return next.contains(key); });
  if (!removed.empty()) {
    updates.push_back({{"action", "remove-properties"}, {"removals", removed}});
  }
}

Json SpecToJson(const PartitionSpec& spec) {
  return {{"spec-id", spec.spec_id}, {"fields", PartitionFieldsToJson(spec.fields)}};
}

}  // namespace calve::catalog::rest
