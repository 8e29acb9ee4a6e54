#include "catalog/views.h"

#include <utility>

#include "catalog/names.h"
#include "common/strings.h"
#include "iceberg/cleanup.h"
#include "iceberg/retry.h"

namespace calve::catalog {
namespace {

std::string QuotedViewName(const TableName& view) {
  Namespace parts = view.space;
  parts.push_back(view.name);
  return Format("`{}`", Join(parts, "`.`"));
}

}  // namespace

Error ViewNotFound(const TableName& view) {
  return {"VIEW_NOT_FOUND", "The view {} cannot be found.", QuotedViewName(view)};
}

Error ViewExists(const TableName& view) {
  return {"VIEW_ALREADY_EXISTS", "A view or a table named {} already exists.",
          QuotedViewName(view)};
}

MetastoreViews::MetastoreViews(Properties options, std::shared_ptr<storage::Storage> storage)
    : options_(std::move(options)), storage_(std::move(storage)) {}

std::optional<iceberg::ViewMetadata> MetastoreViews::Find(const TableName& view) {
  return ReadPointer(view).transform(
      [&](const std::string& file) { return iceberg::ReadViewFile(*storage_, file); });
}

void MetastoreViews::Create(const TableName& view, iceberg::ViewDefinition definition,
                            bool or_replace) {
  Properties properties = PropertiesUnder(options_, "view-override.");
  properties.merge(definition.properties);
  properties.merge(PropertiesUnder(options_, "view-default."));
  definition.properties = std::move(properties);
  definition.location = AbsoluteLocation(definition.location);
  Commit(view, [&](iceberg::ViewMetadata& metadata) {
    if (metadata.metadata_file.empty()) {
      metadata.location = PlaceView(view);
    } else if (!or_replace) {
      throw ViewExists(view);
    }
    DefineView(metadata, definition);
  });
}

void MetastoreViews::UpdateProperties(const TableName& view, const Properties& set,
                                      const std::vector<std::string>& unset) {
  Commit(view, [&](iceberg::ViewMetadata& metadata) {
    if (metadata.metadata_file.empty()) {
      throw ViewNotFound(view);
    }
    UpdateViewProperties(metadata, set, unset);
  });
}

void MetastoreViews::Commit(const TableName& view,
                            const std::function<void(iceberg::ViewMetadata&)>& change) {
  std::optional<iceberg::Retry> retry;
  do {
    iceberg::ViewMetadata metadata = Find(view).value_or(iceberg::ViewMetadata());
    const auto expected =
        metadata.metadata_file.empty() ? std::nullopt : std::optional(metadata.metadata_file);
    change(metadata);
    if (!retry) {
      retry = iceberg::Retry::ForCommit(metadata.properties);
    }
    WriteNextViewFile(*storage_, metadata);
    SwapOutcome outcome;
    try {
      outcome = SwapPointer(view, expected, metadata.metadata_file);
    } catch (const Error&) {
      iceberg::DeleteQuietly(*storage_, metadata.metadata_file);
      throw;
    }
    const auto is_swapped = [&] { return ReadPointer(view) == metadata.metadata_file; };
    if (HasSwapped(outcome, is_swapped, "The change to the view " + QuotedViewName(view))) {
      return;
    }
    iceberg::DeleteQuietly(*storage_, metadata.metadata_file);
  } while (retry->Wait());
  throw Error("COMMIT_CONFLICT", "Other writers kept changing the view {}.", QuotedViewName(view));
}

}  // namespace calve::catalog
