#include <algorithm>
#include <utility>

#include "common/interruption.h"
#include "common/strings.h"
#include "iceberg/avro/file.h"
#include "iceberg/manifest.h"
#include "iceberg/manifest_search.h"

// The numbers in this file are the specification's field ids for `manifest_entry` and `data_file`.
namespace calve::iceberg {
namespace {

using avro::Child;
using avro::Decoder;
using avro::Node;

// The fields whose metrics are to be read. Null for all.
using WantedMetrics = const std::set<FieldId>*;

// A map from field id is stored as an array of key-value records.
template <typename Value>
void ReadMetric(Decoder& decoder, const Node& type, std::optional<Value> ColumnMetrics::* metric,
                WantedMetrics wanted, DataFile& file) {
  decoder.Array(type, [&](const Node& pair) {
    std::optional<FieldId> id;
    ColumnMetrics* metrics = nullptr;
    decoder.Record(pair, [&](const Child&, const Node& value) {
      if (!id) {
        id = static_cast<FieldId>(decoder.Integer(value));
        metrics = wanted == nullptr || wanted->contains(*id) ? &file.metrics[*id] : nullptr;
      } else if constexpr (std::is_same_v<Value, std::string>) {
        if (const std::string_view bytes = decoder.TextView(value); metrics != nullptr) {
          metrics->*metric = bytes;
        }
      } else if (const int64_t count = decoder.Integer(value); metrics != nullptr) {
        metrics->*metric = count;
      }
    });
  });
}

PartitionValues ReadPartition(Decoder& decoder, const Node& type, const PartitionSpec& spec) {
  if (type.children.size() < spec.fields.size() && !spec.is_unpartitioned()) {
    throw avro::Malformed("Its partitions have fewer fields than their spec.");
  }
  PartitionValues values(spec.fields.size());
  decoder.Record(type, [&](const Child& child, const Node& value_type) {
    // Format v1 did not promise that the ids match the spec's, only the order.
    const auto field = std::ranges::find(spec.fields, child.field_id, &PartitionField::field_id);
    const size_t position =
        field != spec.fields.end() ? field - spec.fields.begin() : &child - type.children.data();
    Literal value = decoder.Value(value_type);
    if (position < values.size()) {
      values[position] = std::move(value);
    }
  });
  return values;
}

DataFile ReadDataFile(Decoder& decoder, const Node& type, const PartitionSpec& spec,
                      WantedMetrics wanted) {
  DataFile file{.format = "", .spec_id = spec.spec_id, .record_count = -1, .file_size = -1};
  decoder.Record(type, [&](const Child& field, const Node& value) {
    switch (field.field_id.value_or(-1)) {
      case 134:
        file.content = static_cast<FileContent>(decoder.Integer(value));
        return;
      case 100:
        file.path = decoder.Text(value);
        return;
      case 101:
        file.format = AsciiUpper(decoder.Text(value));
        return;
      case 102:
        file.partition = ReadPartition(decoder, value, spec);
        return;
      case 103:
        file.record_count = decoder.Integer(value);
        return;
      case 104:
        file.file_size = decoder.Integer(value);
        return;
      case 108:
        return ReadMetric(decoder, value, &ColumnMetrics::size, wanted, file);
      case 109:
        return ReadMetric(decoder, value, &ColumnMetrics::value_count, wanted, file);
      case 110:
        return ReadMetric(decoder, value, &ColumnMetrics::null_count, wanted, file);
      case 137:
        return ReadMetric(decoder, value, &ColumnMetrics::nan_count, wanted, file);
      case 125:
        return ReadMetric(decoder, value, &ColumnMetrics::lower_bound, wanted, file);
      case 128:
        return ReadMetric(decoder, value, &ColumnMetrics::upper_bound, wanted, file);
      case 131:
        file.key_metadata = decoder.Text(value);
        return;
      case 132:
        return decoder.Array(
            value, [&](const Node& item) { file.split_offsets.push_back(decoder.Integer(item)); });
      case 135:
        return decoder.Array(
            value, [&](const Node& item) { file.equality_ids.push_back(decoder.Integer(item)); });
      case 140:
        file.sort_order_id = decoder.Integer(value);
        return;
      case 143:
        file.referenced_data_file = decoder.Text(value);
        return;
      case 142:
        file.first_row_id = decoder.Integer(value);
        return;
      case 144:
        file.content_offset = decoder.Integer(value);
        return;
      case 145:
        file.content_size = decoder.Integer(value);
        return;
      default:
        decoder.Skip(value);
    }
  });
  return file;
}

ManifestEntry ReadEntry(Decoder& decoder, const Node& type, const ManifestFile& manifest,
                        const PartitionSpec& spec, WantedMetrics wanted = nullptr) {
  ManifestEntry entry{.snapshot_id = manifest.added_snapshot_id};
  int64_t status = -1;
  std::optional<int64_t> sequence_number;
  decoder.Record(type, [&](const Child& field, const Node& value) {
    switch (field.field_id.value_or(-1)) {
      case 0:
        status = decoder.Integer(value);
        return;
      case 1:
        entry.snapshot_id = decoder.Integer(value);
        return;
      case 3:
        sequence_number = decoder.Integer(value);
        return;
      case 4:
        entry.file_sequence_number = decoder.Integer(value);
        return;
      case 2:
        entry.file = ReadDataFile(decoder, value, spec, wanted);
        return;
      default:
        decoder.Skip(value);
    }
  });
  const DataFile& file = entry.file;
  if (status < 0 || status > 2 || file.path.empty() || file.format.empty() || file.file_size < 0 ||
      file.partition.size() != spec.fields.size()) {
    throw avro::Malformed("An entry lacks a required field, or the field lacks its id.");
  }
  entry.status = static_cast<EntryStatus>(status);
  if (entry.is_live() && (file.content != FileContent::kData) != manifest.holds_deletes) {
    throw avro::Malformed("It mixes data files and delete files.");
  }
  if (file.content < FileContent::kData || file.content > FileContent::kEqualityDeletes) {
    throw avro::Malformed(Format("{} holds an unknown kind of content.", file.path));
  }
  if (file.is_deletion_vector() && !file.referenced_data_file) {
    throw avro::Malformed(Format("A deletion vector in {} names no data file.", file.path));
  }
  // Only an added file should lack its number. For another, the lowest is the safe guess: it makes
  // every delete file that might apply do so.
  const bool inherits = entry.status == EntryStatus::kAdded || manifest.sequence_number == 0;
  const bool use_highest = inherits || manifest.holds_deletes;
  entry.sequence_number = sequence_number.value_or(use_highest ? manifest.sequence_number
                                                               : manifest.min_sequence_number);
  if (inherits && !entry.file_sequence_number) {
    entry.file_sequence_number = manifest.sequence_number;
  }
  entry.file.data_sequence_number = entry.sequence_number;
  entry.file.file_sequence_number = entry.file_sequence_number;
  return entry;
}

// The specification's "First Row ID Inheritance". It must see each entry once, in order.
class RowIdInheritance {
 public:
  explicit RowIdInheritance(const ManifestFile& manifest)
      : next_(manifest.holds_deletes ? std::nullopt : manifest.first_row_id) {}

  void Apply(ManifestEntry& entry) {
    if (next_ && entry.is_live() && !entry.file.first_row_id) {
      entry.file.first_row_id = next_;
      if (__builtin_add_overflow(*next_, entry.file.record_count, &*next_)) {
        throw avro::Malformed("Its row ids pass the largest BIGINT.");
      }
    }
  }

 private:
  std::optional<int64_t> next_;
};

// `read_entry` consumes one, and returns whether it is live. Returns how many were.
int64_t ForEachEntry(storage::Storage& storage, const ManifestFile& manifest,
                     const std::function<bool(Decoder&, const Node&)>& read_entry) {
  if (manifest.key_metadata) {
    throw Unsupported(Format("encrypted manifests, such as {}", manifest.path));
  }
  CheckInterruption();
  const std::string contents = storage.ReadAll(manifest.path);
  int64_t live = 0;
  avro::ReadFile(manifest.path, contents, [&](Decoder& decoder, const Node& type) {
    live += read_entry(decoder, type) ? 1 : 0;
  });
  // Tools that rewrite a table's paths leave stale lengths, so the length alone proves nothing.
  if (std::ssize(contents) < manifest.length && manifest.live_files() != live) {
    throw Error("INVALID_TABLE_METADATA", "Cannot read {}: It is cut short, at {} of {} bytes.",
                manifest.path, contents.size(), manifest.length);
  }
  return live;
}

}  // namespace

void ReadManifest(storage::Storage& storage, const TableMetadata& table,
                  const ManifestFile& manifest, const std::function<void(ManifestEntry)>& visit) {
  const PartitionSpec& spec = table.SpecById(manifest.spec_id);
  RowIdInheritance row_ids(manifest);
  std::vector<ManifestEntry> entries;
  ForEachEntry(storage, manifest, [&](Decoder& decoder, const Node& type) {
    row_ids.Apply(entries.emplace_back(ReadEntry(decoder, type, manifest, spec)));
    return entries.back().is_live();
  });
  for (ManifestEntry& entry : entries) {
    visit(std::move(entry));
  }
}

// An entry is skimmed, and read again if it passes. Files that pass tend to be neighbours, so the
// one after is read whole at once.
FoundFiles SearchManifest(storage::Storage& storage, const TableMetadata& table,
                          const ManifestFile& manifest, const FileTest& test) {
  const PartitionSpec& spec = table.SpecById(manifest.spec_id);
  RowIdInheritance row_ids(manifest);
  FoundFiles found;
  bool skims = false;
  found.live_files = ForEachEntry(storage, manifest, [&](Decoder& decoder, const Node& type) {
    Decoder at_start = decoder;
    ManifestEntry entry = ReadEntry(decoder, type, manifest, spec, skims ? &test.fields : nullptr);
    row_ids.Apply(entry);
    const bool is_live = entry.is_live();
    const bool passes = is_live && test.passes(entry.file);
    if (passes && skims) {
      entry.file.metrics = ReadEntry(at_start, type, manifest, spec).file.metrics;
    }
    if (passes) {
      found.passing.push_back(std::move(entry.file));
    }
    skims = !passes;
    return is_live;
  });
  return found;
}

std::set<FieldId> FieldsTestedBy(const Filter& filter) {
  std::set<FieldId> ids;
  if (filter.op > FilterOp::kOr) {
    ids.insert(filter.field_id);
  }
  for (const Filter& child : filter.children) {
    ids.merge(FieldsTestedBy(child));
  }
  return ids;
}

}  // namespace calve::iceberg
