#include <algorithm>
#include <array>
#include <utility>

#include "common/strings.h"
#include "exec/files/read_options.h"
#include "exec/files/text_recipe.h"
#include "exec/scan/parquet_source.h"
#include "session/files/files.h"
#include "session/files/listing.h"
#include "storage/read_ahead.h"

namespace calve::session {
namespace {

namespace text = formats::text;
using plan::TypeKind;

// A file can hold a null anywhere, whatever the schema says.
plan::Schema AllNullable(plan::Schema schema) {
  for (plan::Field& field : schema) {
    field.nullable = true;
    if (field.type.is_nested()) {
      plan::Schema children = AllNullable(field.type.fields());
      if (field.type.is(TypeKind::kMap)) {
        children.front().nullable = false;
      }
      field.type = field.type.WithFields(std::move(children));
    }
  }
  return schema;
}

void RefuseOtherCodecs(const std::vector<text::File>& files) {
  constexpr auto kEndings =
      std::to_array<std::string_view>({".bz2", ".deflate", ".lz4", ".snappy"});
  for (const text::File& file : files) {
    for (const std::string_view ending : kEndings) {
      if (file.location.ends_with(ending)) {
        throw Unsupported(Format("reading {} files, such as {}", ending, file.name))
            .WithHint("It reads text that is plain, gzip or zstd.");
      }
    }
  }
}

class Opener {
 public:
  Opener(Session& session, const FileRead& read, std::optional<Listing> listing = {})
      : session_(session),
        format_(FileFormatNamed(read.format)),
        options_(read.options, session.configuration()),
        settings_(session.CurrentSettings()) {
    settings_.time_zone = options_.Zone(settings_.time_zone);
    for (const std::string_view key : {"ignoreCorruptFiles", "ignoreMissingFiles"}) {
      if (options_.FlagOrSetting(key, Format("spark.sql.files.{}", key), false)) {
        throw Unsupported(Format("the option {}=true", key));
      }
    }
    listing_ =
        listing ? *std::move(listing) : ListFiles(session, read, options_, settings_.time_zone);
    if (read.schema) {
      given_ = AllNullable(*read.schema);
      std::erase_if(*given_, [&](const plan::Field& field) {
        return listing_.partitions.Find(field.name).has_value();
      });
      CheckDistinctNames(*given_);
      CheckTypes(format_, *given_);
    } else if (format_ != FileFormat::kText && listing_.files.empty() &&
               (format_ == FileFormat::kParquet || !listing_.has_empty_files)) {
      throw Error("UNABLE_TO_INFER_SCHEMA", "There is no {} file in {} to take a schema from.",
                  NameOf(format_), read.paths.empty() ? "no path" : Join(read.paths, ", "))
          .WithHint("Give a schema. Names that start with . or _ are skipped.");
    }
  }

  plan::SourcePtr Open() {
    plan::SourcePtr source = format_ == FileFormat::kParquet ? OpenParquet() : OpenText();
    options_.WarnOfMisspellings();
    return source;
  }

 private:
  plan::SourcePtr OpenParquet() {
    if (options_.FlagOrSetting("binaryAsString", "spark.sql.parquet.binaryAsString", false)) {
      throw Unsupported("the setting spark.sql.parquet.binaryAsString=true");
    }
    bool presumes_legacy_calendar = false;
    for (const std::string_view key : {"datetimeRebaseMode", "int96RebaseMode"}) {
      const std::string setting = Format("spark.sql.parquet.{}InRead", key);
      presumes_legacy_calendar |=
          !EqualsIgnoreCase(options_.TextOrSetting(key, setting, "CORRECTED"), "CORRECTED");
    }
    const bool merges =
        options_.FlagOrSetting("mergeSchema", "spark.sql.parquet.mergeSchema", false);
    if (!given_) {
      std::vector<storage::FileInfo> files = storage::ToFileInfos(listing_.files);
      std::ranges::sort(files, {}, &storage::FileInfo::location);
      files.resize(merges ? files.size() : 1);
      const exec::Context context = session_.engine().MakeContext(settings_);
      given_ = AllNullable(exec::MakeParquetSource(context, files)->schema());
    }
    return exec::MakeParquetFolderSource(session_.storage(), *given_, listing_.files,
                                         std::move(listing_.partitions), presumes_legacy_calendar);
  }

  plan::SourcePtr OpenText() {
    RefuseOtherCodecs(listing_.files);
    exec::TextScan scan{.format_name = std::string(NameOf(format_)),
                        .input = {.storage = session_.storage(), .files = listing_.files},
                        .partitions = std::move(listing_.partitions),
                        .mode = ReadParseMode(options_)};
    corrupt_column_ = options_.TextOrSetting(
        "columnNameOfCorruptRecord", "spark.sql.columnNameOfCorruptRecord", "_corrupt_record");
    if (format_ == FileFormat::kText) {
      SetUpLines(scan);
    } else {
      format_ == FileFormat::kCsv ? SetUpCsv(scan) : SetUpJson(scan);
      CheckDistinctNames(scan.schema);
      FindCorruptColumn(scan);
    }
    return exec::MakeTextSource(std::move(scan));
  }

  void SetUpCsv(exec::TextScan& scan) {
    exec::CsvReading reading = ReadCsvReading(options_, settings_);
    reading.keeps_empty_strings = listing_.keeps_empty_strings;
    const exec::CsvInference inference = ReadCsvInference(options_);
    scan.input.encoding = options_.Encoding();
    exec::SetRecipe(scan, {reading});
    scan.schema = given_ ? *given_ : exec::InferCsvSchema(scan.input, reading, inference, Crew());
  }

  void SetUpJson(exec::TextScan& scan) {
    exec::JsonReading reading = ReadJsonReading(options_, settings_);
    reading.ignores_key_case = listing_.ignores_key_case;
    exec::JsonInference inference = ReadJsonInference(options_);
    inference.mode = scan.mode;
    inference.corrupt_column = corrupt_column_;
    scan.input.encoding = options_.Encoding();
    reading.keeps_source_text = scan.input.encoding.empty();
    exec::SetRecipe(scan, {exec::SparkJsonText{reading, options_.LineEnd()}});
    scan.schema = given_ ? *given_ : exec::InferJsonSchema(scan.input, reading, inference, Crew());
  }

  void SetUpLines(exec::TextScan& scan) {
    const bool takes_whole_files = options_.Flag("wholetext").value_or(false);
    exec::SetRecipe(scan, {exec::LineText{takes_whole_files, options_.LineEnd()}});
    scan.schema = given_.value_or(plan::Schema{{.name = "value", .type = TypeKind::kString}});
  }

  void FindCorruptColumn(exec::TextScan& scan) const {
    const auto column = std::ranges::find(scan.schema, corrupt_column_, &plan::Field::name);
    if (column == scan.schema.end()) {
      return;
    }
    if (!column->type.is(TypeKind::kString)) {
      throw Error("INVALID_CORRUPT_RECORD_TYPE",
                  "The column {} is for malformed records, and must be a STRING, not {}.",
                  plan::Quote(corrupt_column_), column->type.ToSql());
    }
    scan.corrupt_column = column - scan.schema.begin();
  }

  text::Crew Crew() {
    return {.threads = session_.engine().MakeContext(settings_).threads,
            .check_interrupt = [this] { session_.engine().CheckInterrupt(); }};
  }

  Session& session_;
  FileFormat format_;
  FileOptions options_;
  plan::Settings settings_;
  Listing listing_;
  // Without the partition columns.
  std::optional<plan::Schema> given_;
  std::string corrupt_column_;
};

}  // namespace

plan::RelationPtr ReadFiles(Session& session, const FileRead& read) {
  return plan::MakeRelation({plan::Scan{Opener(session, read).Open()}});
}

plan::SourcePtr OpenListing(Session& session, const FileRead& read, Listing listing) {
  return Opener(session, read, std::move(listing)).Open();
}

plan::SourcePtr OpenPath(Session& session, const plan::Name& name) {
  if (name.size() != 2 || !FindFileFormat(name[0]) ||
      name[1].find_first_of("/.*") == std::string::npos) {
    return nullptr;
  }
  return Opener(session, {.format = name[0], .paths = {name[1]}}).Open();
}

}  // namespace calve::session
