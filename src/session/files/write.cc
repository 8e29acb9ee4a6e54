#include <algorithm>
#include <utility>

#include "common/log.h"
#include "common/strings.h"
#include "common/uuid.h"
#include "exec/files/folder_sink.h"
#include "exec/sink/parquet_sink.h"
#include "session/configuration.h"
#include "session/files/file_style.h"
#include "session/files/files.h"
#include "session/files/output_folder.h"
#include "session/files/write_options.h"
#include "session/runs/job_run.h"
#include "session/runs/tracking.h"
#include "session/tasks/file_tasks.h"
#include "session/tasks/fragments.h"
#include "storage/location.h"

namespace calve::session {
namespace {

using Existing = OutputFolder::Existing;
using plan::TypeKind;

std::vector<size_t> FindPartitionColumns(const plan::Schema& schema,
                                         const std::vector<std::string>& wanted) {
  std::vector<std::string> names;
  for (const plan::Field& field : schema) {
    names.push_back(field.name);
  }
  std::vector<size_t> positions;
  for (const std::string& name : wanted) {
    const auto is_named = [&](const std::string& each) { return EqualsIgnoreCase(each, name); };
    const size_t position = std::ranges::find_if(names, is_named) - names.begin();
    if (position == names.size()) {
      throw Error("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "There is no column {} to partition by.",
                  plan::Quote(name))
          .WithHint(SuggestName(name, names));
    }
    if (std::ranges::contains(positions, position) || std::ranges::count_if(names, is_named) > 1) {
      throw Error("COLUMN_ALREADY_EXISTS", "There are two partition columns named {}.",
                  plan::Quote(name));
    }
    const plan::DataType& type = schema[position].type;
    if (type.is_nested() || type.is(TypeKind::kNull)) {
      throw Error("INVALID_PARTITION_COLUMN_DATA_TYPE", "Cannot partition by {}, of the type {}.",
                  plan::Quote(name), type.ToSql());
    }
    positions.push_back(position);
  }
  if (!positions.empty() && positions.size() == schema.size()) {
    throw Error("ALL_PARTITION_COLUMNS_NOT_ALLOWED",
                "Every column is a partition column, which leaves none for the files.");
  }
  return positions;
}

// The columns of the files, and then each partition value as a string.
ResultSet ArrangeColumns(Session& session, const FileWrite& write) {
  ResultSet rows = session.Analyze(*write.query);
  const plan::Schema& schema = rows.schema();
  const std::vector<size_t> keys = FindPartitionColumns(schema, write.partition_by);
  if (keys.empty()) {
    return rows;
  }
  const auto column_at = [&](size_t position) {
    return plan::MakeExpr({plan::ColumnAt{position, {schema[position].name}}});
  };
  plan::Select select{.input = write.query};
  for (size_t position = 0; position < schema.size(); ++position) {
    if (!std::ranges::contains(keys, position)) {
      select.outputs.push_back(column_at(position));
    }
  }
  for (const size_t key : keys) {
    select.outputs.push_back(plan::MakeExpr({plan::Cast{column_at(key), TypeKind::kString}}));
  }
  return session.Analyze({std::move(select)});
}

Existing ReadExisting(const FileWrite& write, FileOptions& options) {
  const std::string mode =
      options.TextOrSetting("partitionOverwriteMode", kOverwriteModeKey, "static");
  const bool is_dynamic = EqualsIgnoreCase(mode, "dynamic");
  if (!is_dynamic && !EqualsIgnoreCase(mode, "static")) {
    throw InvalidOption("partitionOverwriteMode", mode, "static or dynamic");
  }
  if (write.mode == SaveMode::kOverwrite) {
    return is_dynamic && !write.partition_by.empty() ? Existing::kReplacePartitions
                                                     : Existing::kReplace;
  }
  return write.mode == SaveMode::kAppend ? Existing::kKeep : Existing::kRefuse;
}

class Writer {
 public:
  Writer(Session& session, const FileWrite& write, const FileStyle* style = nullptr,
         std::optional<ResultSet> rows = {})
      : session_(session),
        style_(style),
        format_(FileFormatNamed(write.format)),
        options_(write.options, session.configuration()),
        rows_(rows ? *std::move(rows) : ArrangeColumns(session, write)),
        existing_(ReadExisting(write, options_)),
        layout_{.partition_names = write.partition_by,
                .name_stem = Format("part-00000-{}{}c", FormatUuid(RandomUuid()),
                                    write.partition_by.empty() ? '-' : '.')} {
    // Ignoring one could send the rows to another store, or leave them unencrypted.
    if (const Properties keys = PropertiesUnder(write.options, "fs.s3a."); !keys.empty()) {
      throw Unsupported(Format("fs.s3a.{} as an option of one write", keys.begin()->first))
          .WithHint("Set it in the session, perhaps as fs.s3a.bucket.BUCKET.KEY.");
    }
    CheckColumns();
    const int64_t setting =
        IntProperty(session.configuration(), "spark.sql.files.maxRecordsPerFile", 0);
    if (const size_t most =
            options_.Count("maxRecordsPerFile").value_or(std::max<int64_t>(setting, 0));
        most > 0) {
      layout_.most_rows_in_file = most;
    }
    if (format_ == FileFormat::kParquet) {
      codec_ = ReadParquetCodec(options_);
      layout_.name_ending = EndingOf(codec_);
    } else {
      text_ = ReadTextFormat(format_, options_, options_.Zone(rows_.settings.time_zone));
      layout_.name_ending = EndingOf(text_);
    }
    if (style != nullptr && !style->name_stem.empty()) {
      layout_.name_stem = style->name_stem;
      layout_.name_ending = style->name_ending;
      text_ = style->text.value_or(text_);
    }
    options_.WarnOfMisspellings();
  }

  void WriteTo(const std::string& path) {
    const auto folder = OpenOutputFolder(*session_.storage(), path, existing_, layout_.name_stem);
    layout_.folder = folder->location();
    if (!WriteOnCluster()) {
      format_ == FileFormat::kParquet ? WriteParquet() : WriteText();
    }
    if (style_ == nullptr || !is_empty_) {
      folder->Publish(/*marks_success=*/style_ == nullptr);
    }
  }

 private:
  void CheckColumns() const {
    const plan::Schema& all = rows_.schema();
    const plan::Schema stored(all.begin(), all.end() - std::ssize(layout_.partition_names));
    if (stored.empty()) {
      throw Error("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "There is no column to write.");
    }
    CheckTypes(style_ != nullptr && style_->text ? FileFormat::kJson : format_, stored);
    if (format_ != FileFormat::kCsv) {
      CheckDistinctNames(stored);
    }
  }

  bool is_one_file() const { return layout_.partition_names.empty() && !layout_.most_rows_in_file; }

  std::string OnlyFile() const {
    return storage::JoinLocation(layout_.folder, layout_.FileName(0));
  }

  bool WriteOnCluster() {
    if (layout_.most_rows_in_file) {
      WarnOfDriver(session_, rows_, "maxRecordsPerFile needs all rows in order");
      return false;
    }
    const FileEncoding encoding = format_ == FileFormat::kParquet ? FileEncoding(codec_) : text_;
    const auto pieces =
        FilePieces::Write(session_, rows_, encoding, layout_.folder, layout_.partition_names);
    if (pieces) {
      pieces->JoinInto(layout_);
      is_empty_ = pieces->row_count() == 0;
      WarnOfEmptyLines(pieces->empty_row_count());
    }
    return pieces != nullptr;
  }

  void WriteParquet() {
    if (!is_one_file()) {
      return session_.Run(rows_, *exec::MakeParquetFolderSink(layout_, codec_));
    }
    const std::unique_ptr<exec::ParquetSink> sink = exec::MakeParquetSink(OnlyFile(), codec_);
    session_.Run(rows_, *sink);
    is_empty_ = sink->row_count() == 0;
  }

  void WriteText() {
    const auto file = is_one_file() ? session_.storage()->Create(OnlyFile()) : nullptr;
    const std::unique_ptr<exec::TextSink> sink =
        file ? exec::MakeTextSink(text_, [&](std::string_view bytes) { file->Write(bytes); })
             : exec::MakeTextFolderSink(layout_, text_);
    session_.Run(rows_, *sink);
    is_empty_ = sink->row_count() == 0;
    if (file) {
      file->Close();
    }
    WarnOfEmptyLines(sink->empty_row_count());
  }

  static void WarnOfEmptyLines(uint64_t count) {
    if (count > 0) {
      Warn(
          Format("Rows that were not written, since each would be an empty line: {}. The option "
                 "nullValue gives NULL a text.",
                 count));
    }
  }

  Session& session_;
  // Null for Spark's own.
  const FileStyle* style_;
  FileFormat format_;
  FileOptions options_;
  ResultSet rows_;
  Existing existing_;
  exec::FolderLayout layout_;
  // One of these two applies.
  formats::parquet::Codec codec_{};
  exec::TextFormat text_;
  bool is_empty_ = false;
};

void Write(Session& session, const FileWrite& write) {
  if (write.path.empty()) {
    throw Error("PATH_NOT_FOUND", "There is no path to write to.");
  }
  // A source with nothing new has no columns.
  if (write.mode == SaveMode::kAppend && session.job_run() != nullptr &&
      session.job_run()->has_bookmark() && session.Analyze(*write.query).schema().empty()) {
    return;
  }
  Writer writer(session, write);
  if (write.mode == SaveMode::kAppend || write.mode == SaveMode::kOverwrite ||
      !session.storage()->Stat(storage::NormalLocation(write.path))) {
    writer.WriteTo(write.path);
  } else if (write.mode == SaveMode::kErrorIfExists) {
    throw PathExists(write.path);
  }
}

}  // namespace

void WriteFiles(Session& session, const FileWrite& write) {
  TrackFileWrite(session, write.path, write.query, [&] { Write(session, write); });
}

void WriteArrangedRows(Session& session, const FileWrite& write, ResultSet rows) {
  TrackFileWrite(session, write.path, write.query,
                 [&] { Writer(session, write, nullptr, std::move(rows)).WriteTo(write.path); });
}

void AddFiles(Session& session, const FileWrite& write, const FileStyle& style) {
  TrackFileWrite(session, write.path, write.query,
                 [&] { Writer(session, write, &style).WriteTo(write.path); });
}

}  // namespace calve::session
