#include "exec/scan/parquet_source.h"

#include <algorithm>
#include <map>

#include "common/error.h"
#include "common/strings.h"
#include "exec/files/partition_filter.h"
#include "exec/scan/file_source.h"
#include "exec/scan/source_contents.h"
#include "exec/types.h"
#include "storage/read_ahead.h"

namespace calve::exec {
namespace {

using plan::DataType;
using plan::TypeKind;

// By their folded names. Refuses two names that differ only in case.
std::map<std::string, const FileColumn*> IndexByName(const std::string& location,
                                                     const std::vector<FileColumn>& columns) {
  std::map<std::string, const FileColumn*> index;
  for (const FileColumn& column : columns) {
    if (!index.emplace(FoldCase(column.name), &column).second) {
      throw Error("COLUMN_ALREADY_EXISTS", "The file {} has more than one column named `{}`.",
                  location, column.full_name);
    }
  }
  return index;
}

// The narrowest type that holds the values of both, if they are the same kind of number.
std::optional<DataType> WiderNumber(const DataType& left, const DataType& right) {
  if ((left.is_integral() && right.is_integral()) || (left.is_floating() && right.is_floating())) {
    return std::max(left.kind(), right.kind());
  }
  if (left.is(TypeKind::kDecimal) && right.is(TypeKind::kDecimal)) {
    const int scale = std::max(left.scale(), right.scale());
    const int digits = std::max(left.precision() - left.scale(), right.precision() - right.scale());
    if (digits + scale <= kMaxDecimalPrecision) {
      return DataType::Decimal(digits + scale, scale);
    }
  }
  return std::nullopt;
}

// Widens a schema so that it holds one more file.
class SchemaMerger {
 public:
  explicit SchemaMerger(const std::string& location) : location_(location) {}

  plan::Schema Merge(plan::Schema fields, const std::vector<FileColumn>& columns) const {
    auto unmatched = IndexByName(location_, columns);
    for (plan::Field& field : fields) {
      if (const auto match = unmatched.extract(FoldCase(field.name))) {
        field.type = Merge(field.type, *match.mapped());
      }
    }
    for (const FileColumn& column : columns) {
      if (unmatched.contains(FoldCase(column.name))) {
        fields.push_back({.name = column.name, .type = Merge(TypeKind::kNull, column)});
      }
    }
    return fields;
  }

 private:
  DataType Merge(const DataType& so_far, const FileColumn& column) const {
    CheckHasSparkType(location_, column);
    const DataType& known = so_far.is(TypeKind::kNull) ? column.type : so_far;
    if (known.is(TypeKind::kStruct) && column.type.is(TypeKind::kStruct)) {
      return DataType::Struct(Merge(known.fields(), column.children));
    }
    if (known.is_nested() && known.kind() == column.type.kind()) {
      std::vector<plan::Field> fields = known.fields();
      for (size_t i = 0; i < fields.size(); ++i) {
        fields[i].type = Merge(fields[i].type, column.children[i]);
      }
      return known.WithFields(std::move(fields));
    }
    if (known == column.type || column.type.is(TypeKind::kNull)) {
      return known;
    }
    if (const std::optional<DataType> wider = WiderNumber(known, column.type)) {
      return *wider;
    }
    throw Error("CANNOT_MERGE_SCHEMAS", "Column `{}` is {} in {}, but {} in an earlier file.",
                column.full_name, column.type.ToString(), location_, known.ToString())
        .WithHint("Load the files one at a time.");
  }

  const std::string& location_;
};

// Finds each field in one file by its name.
class NameMatcher {
 public:
  NameMatcher(const ParquetFile& file, const ParquetTimeRules& rules)
      : file_(file), location_(file.location()), rules_(rules) {}

  std::vector<Conversion> Convert(const plan::Schema& fields,
                                  const std::vector<FileColumn>& columns) const {
    const auto index = IndexByName(location_, columns);
    std::vector<Conversion> conversions;
    for (const plan::Field& field : fields) {
      const auto match = index.find(FoldCase(field.name));
      conversions.push_back(match == index.end() ? Conversion::Null(field.type)
                                                 : Convert(field.type, *match->second));
    }
    return conversions;
  }

 private:
  Conversion Convert(const DataType& type, const FileColumn& column) const {
    if (!type.is_nested() || column.children.empty()) {
      const bool drops = column.stored == Stored::kInt96 && rules_.drops_int96_nanoseconds;
      Conversion conversion = Conversion::Primitive(
          location_, column, type, drops ? Nanoseconds::kDrop : Nanoseconds::kRefuse);
      return HasLegacyCalendar(column)
                 ? std::move(conversion).RefusingEarlyValues(location_, column)
                 : std::move(conversion);
    }
    CheckReadableAs(location_, column, type);
    if (type.is(TypeKind::kStruct)) {
      return Conversion::Nested(column, type, Convert(type.fields(), column.children));
    }
    std::vector<Conversion> children;
    children.reserve(column.children.size());
    for (const FileColumn& child : column.children) {
      children.push_back(Convert(type.fields()[child.position].type, child));
    }
    return Conversion::Nested(column, type, std::move(children));
  }

  bool HasLegacyCalendar(const FileColumn& column) const {
    if (!column.type.is(TypeKind::kDate) && !column.type.is(TypeKind::kTimestamp)) {
      return false;
    }
    const std::optional<std::string> version = file_.FindMetadata("org.apache.spark.version");
    if (!version) {
      return rules_.presumes_legacy_calendar;
    }
    const bool is_int96 = column.stored == Stored::kInt96;
    return *version < (is_int96 ? "3.1.0" : "3.0.0") ||
           file_.FindMetadata(is_int96 ? "org.apache.spark.legacyINT96"
                                       : "org.apache.spark.legacyDateTime");
  }

  const ParquetFile& file_;
  const std::string& location_;
  const ParquetTimeRules& rules_;
};

class ParquetFiles final : public FileList {
 public:
  ParquetFiles(const ParquetListing& listing, const plan::Schema& schema, Conditions conditions)
      : listing_(listing),
        schema_(schema),
        conditions_(std::move(conditions)),
        storage_(*listing.storage, storage::ToFileInfos(listing.files),
                 storage::ReadAhead::Part::kEnd) {}

  size_t size() const override { return listing_.files.size(); }
  uint64_t RowCount(size_t file) const override { return listing_.files[file].row_count; }
  iceberg::ScanCounts counts() const override { return {.files = static_cast<int64_t>(size())}; }

  FilePlan Open(duckdb::ClientContext& client, size_t file,
                std::span<const size_t> columns) const override {
    const Partitions& partitions = listing_.partitions;
    FilePlan plan;
    if (!MayMatch(client, conditions_, schema_, partitions, file)) {
      plan.columns.resize(columns.size(), Conversion::Null(TypeKind::kInt));
      return plan;
    }
    const ListedParquetFile& listed = listing_.files[file];
    plan.file = std::make_unique<ParquetFile>(client, storage_,
                                              storage::FileInfo{listed.location, listed.size});
    plan::Schema stored;
    for (const size_t column : columns) {
      if (!partitions.Find(schema_[column].name)) {
        stored.push_back(schema_[column]);
      }
    }
    plan.columns =
        NameMatcher(*plan.file, listing_.time_rules).Convert(stored, plan.file->columns());
    for (size_t place = 0; place < columns.size(); ++place) {
      const plan::Field& field = schema_[columns[place]];
      if (const std::optional<size_t> key = partitions.Find(field.name)) {
        plan.columns.insert(
            plan.columns.begin() + static_cast<ptrdiff_t>(place),
            Conversion::Constant(ToDuckValue(partitions.values[file][*key], field.type)));
      }
    }
    plan.row_groups = RowGroupsOf(*plan.file);
    return plan;
  }

 private:
  const ParquetListing& listing_;
  const plan::Schema& schema_;
  Conditions conditions_;
  mutable storage::ReadAhead storage_;
};

class ParquetSource final : public FileSource {
 public:
  ParquetSource(plan::Schema schema, ParquetListing listing)
      : FileSource(std::move(schema)), listing_(std::move(listing)) {}

  const ParquetListing& listing() const { return listing_; }

  std::string Describe() const override {
    const std::vector<ListedParquetFile>& files = listing_.files;
    return files.size() == 1 ? "Parquet " + files[0].location
                             : Format("Parquet, {} files", files.size());
  }

  uint64_t EstimateRowCount() const override {
    uint64_t rows = 0;
    for (const ListedParquetFile& file : listing_.files) {
      rows += file.row_count;
    }
    return rows;
  }

  std::unique_ptr<FileList> ListFiles(duckdb::ClientContext& /*client*/,
                                      const Conditions& conditions) const override {
    return std::make_unique<ParquetFiles>(listing_, schema(), conditions);
  }

  std::string NameOfFile(const std::string& location) const override { return FileUri(location); }

  std::vector<std::string> InputFiles() const override {
    std::vector<std::string> files;
    std::ranges::transform(listing_.files, std::back_inserter(files), FileUri,
                           &ListedParquetFile::location);
    return files;
  }

 private:
  ParquetListing listing_;
};

}  // namespace

plan::SourcePtr MakeParquetSource(const Context& context,
                                  const std::vector<storage::FileInfo>& files) {
  plan::Schema schema;
  ParquetListing listing{.storage = context.storage};
  storage::ReadAhead storage(*context.storage, files, storage::ReadAhead::Part::kEnd);
  // DuckDB looks a geometry's coordinate system up in its catalog.
  context.client.RunFunctionInTransaction([&] {
    for (const storage::FileInfo& each : files) {
      const ParquetFile file(context.client, storage, each, /*checks_limits=*/true);
      schema = SchemaMerger(each.location).Merge(std::move(schema), file.columns());
      ListedParquetFile& listed = listing.files.emplace_back(each.location, each.size);
      for (size_t index = 0; index < file.row_group_count(); ++index) {
        listed.row_count += file.RowCount(index);
      }
    }
  });
  return std::make_shared<ParquetSource>(std::move(schema), std::move(listing));
}

plan::SourcePtr MakeParquetFolderSource(std::shared_ptr<storage::Storage> storage,
                                        const plan::Schema& schema,
                                        const std::vector<formats::text::File>& files,
                                        Partitions partitions, bool presumes_legacy_calendar) {
  constexpr uint64_t kUsualValueBytes = 4;
  const uint64_t row_bytes = 1 + kUsualValueBytes * schema.size();
  plan::Schema whole = partitions.AddColumnsTo(schema);
  ParquetListing listing{.storage = std::move(storage),
                         .partitions = std::move(partitions),
                         .time_rules = {.drops_int96_nanoseconds = true,
                                        .presumes_legacy_calendar = presumes_legacy_calendar}};
  for (const formats::text::File& file : files) {
    listing.files.push_back(
        {.location = file.location, .size = file.size, .row_count = 1 + file.size / row_bytes});
  }
  return std::make_shared<ParquetSource>(std::move(whole), std::move(listing));
}

const ParquetListing* FindParquetListing(const plan::Source& source) {
  const auto* parquet = dynamic_cast<const ParquetSource*>(&source);
  return parquet != nullptr ? &parquet->listing() : nullptr;
}

plan::SourcePtr MakeListedParquetSource(plan::Schema schema, ParquetListing listing) {
  return std::make_shared<ParquetSource>(std::move(schema), std::move(listing));
}

}  // namespace calve::exec
