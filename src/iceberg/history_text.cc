#include "iceberg/history_text.h"

#include <algorithm>

namespace calve::iceberg {
namespace {

void AppendQuoted(std::string& output, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (!std::ranges::all_of(text, is_plain)) {
    output += JsonText(text);
    return;
  }
  output += '"';
  output += text;
  output += '"';
}

// Appends one object to a text.
class ObjectText {
 public:
  // `start` is the text of an object with the first members, or is empty.
  explicit ObjectText(std::string& output, std::string_view start = "") : output_(output) {
    output_ += start.empty() ? "{" : start.substr(0, start.size() - 1);
  }

  // The caller appends the value.
  std::string& Key(std::string_view key) {
    if (output_.back() != '{') {
      output_ += ',';
    }
    AppendQuoted(output_, key);
    return output_ += ':';
  }

  void AddText(std::string_view key, std::string_view text) { AppendQuoted(Key(key), text); }

  void AddNumber(std::string_view key, std::optional<int64_t> number) {
    if (number) {
      Key(key) += std::to_string(*number);
    }
  }

  template <typename Item, typename Append>
  void AddArray(std::string_view key, const std::vector<Item>& items, const Append& append) {
    Key(key) += '[';
    for (const Item& item : items) {
      if (&item != items.data()) {
        output_ += ',';
      }
      append(item);
    }
    output_ += ']';
  }

  void Close() { output_ += '}'; }

 private:
  std::string& output_;
};

void AppendSummary(std::string& output, const Snapshot& snapshot) {
  ObjectText summary(output);
  summary.AddText("operation", snapshot.operation.empty() ? "overwrite" : snapshot.operation);
  for (const auto& [key, value] : snapshot.summary) {
    if (key != "operation") {
      summary.AddText(key, value);
    }
  }
  summary.Close();
}

void AppendSnapshot(std::string& output, const Snapshot& snapshot, int32_t format_version) {
  ObjectText object(output, snapshot.unknown_json);
  object.AddNumber("snapshot-id", snapshot.snapshot_id);
  object.AddNumber("timestamp-ms", snapshot.timestamp_ms);
  object.AddNumber("parent-snapshot-id", snapshot.parent_id);
  object.AddNumber("schema-id", snapshot.schema_id);
  object.AddNumber("first-row-id", snapshot.first_row_id);
  object.AddNumber("added-rows", snapshot.added_rows);
  if (format_version > 1) {
    object.AddNumber("sequence-number", snapshot.sequence_number);
  }
  if (!snapshot.operation.empty() || !snapshot.summary.empty()) {
    AppendSummary(object.Key("summary"), snapshot);
  }
  if (snapshot.manifest_list.empty()) {
    object.Key("manifests") += JsonText(snapshot.manifests);
  } else {
    object.AddText("manifest-list", snapshot.manifest_list);
  }
  object.Close();
}

}  // namespace

std::string JsonText(const Json& json) {
  try {
    return json.dump();
  } catch (const Json::exception& error) {
    throw Error("INVALID_UTF8_STRING", "A table's names and properties must be UTF-8: {}.",
                error.what());
  }
}

std::string SnapshotText(const Snapshot& snapshot, int32_t format_version) {
  std::string text;
  AppendSnapshot(text, snapshot, format_version);
  return text;
}

std::string TextWithHistory(const Json& rest, const TableMetadata& table) {
  std::string text;
  ObjectText object(text, JsonText(rest));
  object.AddArray("snapshots", table.snapshots, [&](const Snapshot& snapshot) {
    AppendSnapshot(text, snapshot, table.format_version);
  });
  object.AddArray("snapshot-log", table.snapshot_log, [&](const SnapshotLogEntry& entry) {
    ObjectText item(text);
    item.AddNumber("timestamp-ms", entry.timestamp_ms);
    item.AddNumber("snapshot-id", entry.snapshot_id);
    item.Close();
  });
  object.Close();
  return text;
}

}  // namespace calve::iceberg
