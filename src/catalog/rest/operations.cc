#include "catalog/rest/operations.h"

#include <utility>

#include "catalog/names.h"
#include "catalog/rest/changes.h"
#include "common/log.h"
#include "iceberg/metadata_file.h"
#include "iceberg/metadata_json.h"
#include "iceberg/retry.h"

namespace calve::catalog::rest {
namespace {

using iceberg::TableMetadata;
using iceberg::TableMetadataPtr;

// Besides a failed requirement, an update may not fit a version that is newer than its base: a
// sequence number or row ids that are taken, or a snapshot that has expired.
bool MayMeanConflict(int status) { return status == 409 || status == 400 || status == 422; }

}  // namespace

LoadedTable ReadLoadedTable(const Client& client, Json reply, std::string_view action) {
  try {
    TableMetadata metadata = iceberg::MetadataFromJson(std::move(reply.at("metadata")));
    metadata.metadata_file = TextMember(reply, "metadata-location");
    return {std::make_shared<const TableMetadata>(std::move(metadata)), Access::FromReply(reply)};
  } catch (const Json::exception& error) {
    throw client.BadReply(action, error.what());
  } catch (const Error& error) {
    throw Error(error.error_class(), "Cannot {} in the catalog {}: {}", action, client.catalog(),
                error.message());
  }
}

std::optional<LoadedTable> FetchTable(const Client& client, const TableName& table) {
  if (!client.CanName(table)) {
    return std::nullopt;
  }
  const std::string action = "load the table " + Dotted(table);
  // With fewer snapshots, the files of the others would pass for orphans.
  std::optional<Json> reply =
      client.Find({{"GET", kTablePath}, table, {{"snapshots", "all"}}}, action);
  if (!reply) {
    return std::nullopt;
  }
  LoadedTable loaded = ReadLoadedTable(client, *std::move(reply), action);
  // Its own file would pass for one too.
  if (loaded.metadata->metadata_file.empty()) {
    throw client.BadReply(action, "It has no metadata-location.");
  }
  return loaded;
}

Call CreateCall(const TableName& table, const TableMetadata& first, bool is_staged) {
  Json body = {{"name", table.name},
               {"schema", SchemaToJson(first.schema())},
               {"partition-spec", SpecToJson(first.spec())},
               {"write-order", SortOrderToJson(first.sort_order())},
               {"stage-create", is_staged},
               {"properties", first.properties}};
  body["properties"]["format-version"] = std::to_string(first.format_version);
  if (!first.location.empty()) {
    body["location"] = first.location;
  }
  return {.endpoint = {"POST", kTablesPath},
          .subject = table,
          .body = std::move(body),
          .is_repeatable = is_staged};
}

TableMetadataPtr RestOperations::Load() {
  const auto loaded = FetchTable(*context_.client, context_.table);
  return loaded ? loaded->metadata : nullptr;
}

iceberg::CommitOutcome RestOperations::Commit(const TableMetadata* base, TableMetadata next) {
  // An error in these limits must come now, while it is still certain that nothing was committed.
  iceberg::Retry::ForStatusCheck(next.properties);
  Call call{.endpoint = {"POST", kTablePath}, .subject = context_.table, .token = context_.token};
  if (base == nullptr && !context_.is_staged) {
    Check(next.snapshots.empty(), "a table that was not staged is created empty");
    call = CreateCall(context_.table, next, /*is_staged=*/false);
  } else if (Json::array_t updates = UpdatesBetween(base, next); !updates.empty()) {
    call.body = {{"identifier", IdentifierJson(context_.table)},
                 {"requirements", RequirementsOf(base, next)},
                 {"updates", std::move(updates)}};
  } else {
    return iceberg::Committed{std::make_shared<const TableMetadata>(*base)};
  }

  Reply reply = context_.client->Send(call);
  if (reply.is_success()) {
    try {
      const auto committed =
          ReadLoadedTable(*context_.client, std::move(reply.body), "read the new version").metadata;
      if (base != nullptr) {
        WarnOfLostReferences(*base, next, *committed);
      }
      return iceberg::Committed{committed};
    } catch (const Error& error) {
      // It may be a proxy's page, and no answer from the catalog at all.
      reply = {.error_message = error.message(), .is_in_doubt = true};
    }
  }
  if (!reply.is_in_doubt && !MayMeanConflict(reply.status)) {
    throw Refusal(reply, base == nullptr);
  }
  return Settle(reply, base, next);
}

iceberg::CommitOutcome RestOperations::Settle(const Reply& reply, const TableMetadata* base,
                                              const TableMetadata& next) {
  const std::optional<TableMetadataPtr> look = LookAgain(next.properties);
  const TableMetadataPtr current = look.value_or(nullptr);
  if (current != nullptr && HasLanded(*current, reply, base, next)) {
    return iceberg::Committed{current};
  }
  if (reply.is_in_doubt) {
    return iceberg::Unknown{reply.Describe()};
  }
  if (!look) {
    return iceberg::Unknown{"The catalog refused it, and then could not be read."};
  }
  const bool is_overtaken =
      current != nullptr && (base == nullptr || current->metadata_file != base->metadata_file);
  if (reply.status == 409 || is_overtaken) {
    std::string reason = "the catalog answered " + reply.Describe();
    reason.erase(reason.find_last_not_of('.') + 1);
    return iceberg::Conflict{std::move(reason)};
  }
  throw Refusal(reply, base == nullptr);
}

std::optional<TableMetadataPtr> RestOperations::LookAgain(const Properties& table_properties) {
  iceberg::Retry retry = iceberg::Retry::ForStatusCheck(table_properties);
  do {
    try {
      return Load();
    } catch (const Error&) {
      continue;
    }
  } while (retry.Wait());
  return std::nullopt;
}

bool RestOperations::HasLanded(const TableMetadata& current, const Reply& reply,
                               const TableMetadata* base, const TableMetadata& next) const {
  if (ProvesCommit(current, base, next)) {
    return true;
  }
  // After a plain refusal, the same change is another writer's.
  if (!reply.is_in_doubt) {
    return false;
  }
  try {
    if (base != nullptr) {
      return ShowsChanges(current, *base, next);
    }
    // Without staging, the server chooses the UUID.
    return !context_.is_staged && current.snapshots.empty() &&
           current.schema().fields == next.schema().fields &&
           current.spec().fields == next.spec().fields;
  } catch (const Error&) {
    return false;
  }
}

Error RestOperations::Refusal(const Reply& reply, bool creates) const {
  if (reply.is_not_found()) {
    return creates
               ? NamespaceNotFound(context_.table.space)
               : Error("TABLE_OR_VIEW_NOT_FOUND", "The table {} was dropped or renamed meanwhile.",
                       Dotted(context_.table));
  }
  return context_.client->ErrorOf(
      Format("{} the table {}", creates ? "create" : "commit to", Dotted(context_.table)), reply);
}

// No requirement can say that there is no new branch or tag, and the server drops one together with
// its snapshot. The version that the commit replaced shows whether that happened.
void RestOperations::WarnOfLostReferences(const TableMetadata& base, const TableMetadata& next,
                                          const TableMetadata& committed) const {
  if (next.snapshots.size() >= base.snapshots.size() || committed.metadata_log.empty() ||
      committed.metadata_log.back().metadata_file == base.metadata_file ||
      context_.storage == nullptr) {
    return;
  }
  try {
    const auto replaced =
        iceberg::ReadMetadataFile(*context_.storage, committed.metadata_log.back().metadata_file);
    for (const auto& [name, ref] : replaced->refs) {
      if (!base.refs.contains(name) && !committed.refs.contains(name)) {
        Warn(
            Format("The {} {} of {} was made while its snapshot {} was being expired, and is gone.",
                   ref.is_tag ? "tag" : "branch", name, Dotted(context_.table), ref.snapshot_id));
      }
    }
  } catch (const Error& error) {
    Warn(Format("Another writer changed {} while its snapshots were being expired. {}",
                Dotted(context_.table), error.message()));
  }
}

}  // namespace calve::catalog::rest
