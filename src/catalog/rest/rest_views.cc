#include "catalog/rest/rest_views.h"

#include <algorithm>
#include <utility>

#include "catalog/names.h"
#include "catalog/rest/changes.h"
#include "catalog/rest/namespaces.h"
#include "iceberg/metadata_json.h"
#include "iceberg/retry.h"

namespace calve::catalog::rest {
namespace {

using iceberg::ViewMetadata;

// The server numbers what is added, and -1 stands for the last of it.
void AddVersionUpdates(const ViewMetadata& base, const ViewMetadata& next, Json::array_t& updates) {
  if (base.current_version_id == next.current_version_id) {
    return;
  }
  const bool is_known = std::ranges::contains(base.versions, next.current_version_id,
                                              &iceberg::ViewVersion::version_id);
  if (!is_known) {
    Json version = ViewVersionToJson(next.current_version());
    if (!std::ranges::contains(base.schemas, next.schema().schema_id,
                               &iceberg::Schema::schema_id)) {
      updates.push_back({{"action", "add-schema"},
                         {"schema", SchemaToJson(next.schema())},
                         {"last-column-id", next.schema().HighestFieldId()}});
      version["schema-id"] = -1;
    }
    updates.push_back({{"action", "add-view-version"}, {"view-version", std::move(version)}});
  }
  updates.push_back({{"action", "set-current-view-version"},
                     {"view-version-id", is_known ? next.current_version_id : -1}});
}

Call ViewCommitCall(const TableName& view, const std::optional<ViewMetadata>& base,
                    const ViewMetadata& next) {
  if (!base) {
    Json body = {{"name", view.name},
                 {"schema", SchemaToJson(next.schema())},
                 {"view-version", ViewVersionToJson(next.current_version())},
                 {"properties", next.properties}};
    if (!next.location.empty()) {
      body["location"] = next.location;
    }
    return {.endpoint = {"POST", kViewsPath}, .subject = view, .body = std::move(body)};
  }
  Json::array_t updates;
  AddPropertyUpdates(base->properties, next.properties, updates);
  if (base->location != next.location) {
    updates.push_back({{"action", "set-location"}, {"location", next.location}});
  }
  AddVersionUpdates(*base, next, updates);
  const Json requirement = {{"type", "assert-view-uuid"}, {"uuid", base->view_uuid}};
  return {.endpoint = {"POST", kViewPath},
          .subject = view,
          .body = {{"requirements", Json::array({requirement})}, {"updates", std::move(updates)}}};
}

bool ShowsView(const ViewMetadata& current, const std::optional<ViewMetadata>& base,
               const ViewMetadata& next) {
  const auto keeps = [&](const auto& entry) {
    return FindProperty(current.properties, entry.first) ==
           FindProperty(next.properties, entry.first);
  };
  return current.current_version().representations == next.current_version().representations &&
         current.schema().fields == next.schema().fields &&
         std::ranges::all_of(next.properties, keeps) &&
         (!base || std::ranges::all_of(base->properties, keeps));
}

class RestViews final : public Views {
 public:
  explicit RestViews(std::shared_ptr<const Client> client) : client_(std::move(client)) {}

  std::vector<std::string> List(const Namespace& space) override {
    return client_->ListNames(kViewsPath, space);
  }

  std::optional<ViewMetadata> Find(const TableName& view) override {
    const std::string action = "load the view " + Dotted(view);
    std::optional<Json> reply =
        client_->CanName(view) ? client_->Find({{"GET", kViewPath}, view}, action) : std::nullopt;
    if (!reply) {
      return std::nullopt;
    }
    try {
      ViewMetadata metadata = iceberg::ViewFromJson(std::move(reply->at("metadata")));
      metadata.schema();
      metadata.metadata_file = TextMember(*reply, "metadata-location");
      return metadata;
    } catch (const Json::exception& error) {
      throw client_->BadReply(action, error.what());
    } catch (const Error& error) {
      throw client_->BadReply(action, error.message());
    }
  }

  void Create(const TableName& view, iceberg::ViewDefinition definition, bool or_replace) override {
    CheckNewName(*client_, view);
    Properties properties = PropertiesUnder(client_->options(), "view-override.");
    properties.merge(definition.properties);
    properties.merge(PropertiesUnder(client_->options(), "view-default."));
    definition.properties = std::move(properties);
    definition.location = AbsoluteLocation(definition.location);
    Commit(view, [&](ViewMetadata& metadata) {
      if (!metadata.versions.empty() && !or_replace) {
        throw ViewExists(view);
      }
      DefineView(metadata, definition);
    });
  }

  void UpdateProperties(const TableName& view, const Properties& set,
                        const std::vector<std::string>& unset) override {
    Commit(view, [&](ViewMetadata& metadata) {
      if (metadata.versions.empty()) {
        throw ViewNotFound(view);
      }
      UpdateViewProperties(metadata, set, unset);
    });
  }

  void Rename(const TableName& from, const TableName& to) override {
    CheckNewName(*client_, to);
    const std::optional<ViewMetadata> old = Find(from);
    if (!old) {
      throw ViewNotFound(from);
    }
    const std::string action = "rename the view " + Dotted(from);
    const Reply reply = client_->Change(
        {.endpoint = {"POST", "views/rename"},
         .body = {{"source", IdentifierJson(from)}, {"destination", IdentifierJson(to)}}},
        action, [&] { return Find(to).value_or(ViewMetadata()).view_uuid == old->view_uuid; });
    if (reply.is_not_found()) {
      throw FindNamespace(*client_, to.space) ? ViewNotFound(from) : NamespaceNotFound(to.space);
    }
    if (!reply.is_success()) {
      throw reply.status == 409 ? ViewExists(to) : client_->ErrorOf(action, reply);
    }
  }

  bool Drop(const TableName& view) override {
    if (!client_->CanName(view)) {
      return false;
    }
    const std::string action = "drop the view " + Dotted(view);
    const Reply reply =
        client_->Change({{"DELETE", kViewPath}, view}, action, [&] { return !Find(view); });
    if (!reply.is_success() && !reply.is_not_found()) {
      throw client_->ErrorOf(action, reply);
    }
    return reply.is_success();
  }

 private:
  // Applies the change to the newest version, which is empty if there is no view, until it commits.
  void Commit(const TableName& view, const std::function<void(ViewMetadata&)>& change) {
    const std::string action = "save the view " + Dotted(view);
    std::optional<iceberg::Retry> retry;
    do {
      const std::optional<ViewMetadata> base = Find(view);
      ViewMetadata next = base.value_or(ViewMetadata());
      change(next);
      if (!retry) {
        retry = iceberg::Retry::ForCommit(next.properties);
      }
      const Reply reply = client_->Change(ViewCommitCall(view, base, next), action, [&] {
        const std::optional<ViewMetadata> current = Find(view);
        return current && ShowsView(*current, base, next);
      });
      if (reply.is_success()) {
        return;
      }
      if (reply.is_not_found()) {
        throw base ? ViewNotFound(view) : NamespaceNotFound(view.space);
      }
      if (reply.status != 409) {
        throw client_->ErrorOf(action, reply);
      }
      if (!base && !Find(view)) {
        throw ViewExists(view).WithHint("It is a table.");
      }
    } while (retry->Wait());
    throw Error("COMMIT_CONFLICT", "Other writers kept changing the view {}.", Dotted(view));
  }

  std::shared_ptr<const Client> client_;
};

}  // namespace

std::unique_ptr<Views> MakeRestViews(std::shared_ptr<const Client> client) {
  const bool has_views = client->Lists({"GET", kViewPath}) ||
                         BoolProperty(client->options(), "view-endpoints-supported", false);
  return has_views ? std::make_unique<RestViews>(std::move(client)) : nullptr;
}

}  // namespace calve::catalog::rest
