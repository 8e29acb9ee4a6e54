#include "session/ingest/load.h"

#include <algorithm>
#include <utility>

#include "catalog/catalog.h"
#include "common/error.h"
#include "common/log.h"
#include "common/option_reader.h"
#include "common/strings.h"
#include "exec/scan/parquet_source.h"
#include "exec/sink/checking_sink.h"
#include "exec/stored_rows.h"
#include "formats/csv/rejected_rows.h"
#include "session/ingest/columns.h"
#include "session/ingest/csv_input.h"
#include "session/ingest/dry_run.h"
#include "session/ingest/json_input.h"
#include "session/ingest/rejects_file.h"
#include "session/ingest/typed_rejects.h"
#include "session/rows/schema_merge.h"
#include "session/rows/upsert.h"
#include "session/tables/catalogs.h"
#include "storage/read_ahead.h"

namespace calve::session {
namespace {

// Other catalogs take a table in a namespace that does not exist.
void CreateNeededNamespace(Session& session, const plan::Name& table) {
  const auto [catalog, name] = session.catalogs().ResolveTable(table);
  if (catalog->needs_namespaces() && !name.space.empty()) {
    plan::Name space = {catalog->name()};
    space.append_range(name.space);
    session.Execute({plan::CreateNamespace{std::move(space), true}});
  }
}

class Load {
 public:
  Load(Session& session, const IngestRequest& request, const Inputs& inputs,
       const std::optional<plan::Schema>& table)
      : session_(session),
        request_(request),
        inputs_(inputs),
        table_(table),
        matcher_(request, table) {
    if (request.rejects) {
      rejects_.emplace(*session.storage(), *request.rejects, inputs.format, is_dry_run());
      on_rejected_ = rejects_->MakeHandler();
      session.before_commit() = [this](int64_t rows) { KeepRejects(rows); };
    }
  }
  Load(const Load&) = delete;
  Load& operator=(const Load&) = delete;
  ~Load() { session_.before_commit() = nullptr; }

  WriteSummary Run() {
    WriteSummary written = LoadByFormat();
    for (const std::string& note : notes_) {
      Warn(note);
    }
    if (rejects_ && rejects_->count() > 0) {
      Warn(rejects_->Describe(request_.options));
    }
    return written;
  }

 private:
  bool is_dry_run() const { return request_.preview != nullptr; }

  WriteSummary LoadByFormat() {
    if (inputs_.format == Inputs::Format::kDatabase) {
      description_ = {.layouts = {inputs_.table->Describe()}};
      return LoadTyped(inputs_.table, inputs_.table->Describe());
    }
    if (inputs_.format == Inputs::Format::kJson) {
      JsonInput input = OpenJson(session_, inputs_, matcher_, request_, on_rejected_);
      description_ = {.layouts = {NameOfFiles() + ": JSON"}};
      notes_ = std::move(input.notes);
      return Write(input.source, input.columns);
    }
    return inputs_.format == Inputs::Format::kCsv ? LoadCsv() : LoadParquet();
  }

  // However many columns turn out too narrow, the input is read at most three times.
  WriteSummary LoadCsv() {
    CsvInput input(session_, inputs_, matcher_, request_, on_rejected_);
    std::shared_ptr<exec::CsvSource> source =
        is_dry_run() ? input.OpenFromAllRows() : input.OpenFromSample();
    if (is_dry_run()) {
      description_ = DescribeCsv(source->spec());
    }
    if (rejects_) {
      rejects_->set_header(formats::csv::RejectedCsv(source->spec()).Header());
    }
    WriteSummary written;
    try {
      written = Write(source, input.columns());
    } catch (const Error& error) {
      if (!source->spec().provisional || !MayBeFromWrongGuess(error)) {
        throw;
      }
      ClearRejects();
      source = input.OpenFromAllRows();
      written = Write(source, input.columns());
    }
    notes_.append_range(input.Notes());
    if (const uint64_t count = source->empty_rows(); count > 0) {
      notes_.push_back(Format(
          "Skipped {} row{} with no values. --option skipEmptyRows=false loads them as NULLs.",
          count, count == 1 ? "" : "s"));
    }
    return written;
  }

  // Under a type that was guessed wrongly, `--where` and `--partition-by` can fail too. All of
  // these come before the commit.
  bool MayBeFromWrongGuess(const Error& error) const {
    const std::string& error_class = error.error_class();
    const bool is_guess_used =
        matcher_.may_infer_types() && (request_.where || !request_.partition_by.empty());
    return error_class == formats::csv::kMisfit ||
           (is_guess_used &&
            (error_class.starts_with("DATATYPE_MISMATCH") || error_class == "CAST_INVALID_INPUT" ||
             error_class == "INVALID_TABLE_DEFINITION"));
  }

  WriteSummary LoadParquet() {
    OptionReader(request_.options).RefuseOthers("a Parquet source");
    const plan::Settings settings = session_.CurrentSettings();
    const plan::SourcePtr source = exec::MakeParquetSource(session_.engine().MakeContext(settings),
                                                           storage::ToFileInfos(inputs_.files));
    description_ = {.layouts = {NameOfFiles() + ": Parquet"}};
    return LoadTyped(source, NameOfFiles());
  }

  std::string NameOfFiles() const {
    return inputs_.files.size() == 1 ? inputs_.files[0].name : "The input";
  }

  // For an input that has types of its own.
  WriteSummary LoadTyped(plan::SourcePtr source, const std::string& name) {
    std::vector<InputColumn> columns;
    for (const plan::Field& field : source->schema()) {
      columns.push_back({.source_name = field.name, .file = name});
    }
    matcher_.Match(columns);
    matcher_.KeepStoredTypes(columns);
    if (auto note = matcher_.CheckMissing(columns, name, [](size_t) { return true; })) {
      notes_.push_back(std::move(*note));
    }
    const plan::ExprPtr reason =
        rejects_ ? MakeRejectReason(source->schema(), columns, table_, request_.merge_schema)
                 : nullptr;
    if (!rejects_ || !reason) {
      return Write(source, columns);
    }
    // A database may change between two scans.
    if (inputs_.format == Inputs::Format::kDatabase) {
      const std::unique_ptr<exec::RowStore> store = exec::MakeRowStore();
      session_.Run(session_.Analyze({plan::Scan{source}}), *store);
      source = store->TakeRows();
    }
    CollectRejects(session_, source, name, reason, *rejects_);
    return Write(source, columns, plan::MakeCall("isnull", {reason}));
  }

  WriteSummary Write(const plan::SourcePtr& source, const std::vector<InputColumn>& columns,
                     plan::ExprPtr is_good = nullptr) {
    plan::RelationPtr query = matcher_.BuildQuery(source, columns, std::move(is_good));
    if (!request_.upsert_keys.empty()) {
      query =
          WithUniqueKeys(session_, query, request_.upsert_keys, table_.value_or(plan::Schema()));
    }
    const plan::Statement statement = MakeStatement(std::move(query));
    WriteSummary written = is_dry_run() ? Rehearse(statement, columns) : Commit(statement);
    NoteFolderKeys(columns);
    return written;
  }

  plan::Statement MakeStatement(plan::RelationPtr query) const {
    if (!table_) {
      return {plan::CreateTable{.table = request_.table,
                                .columns = matcher_.wanted().value_or(plan::Schema()),
                                .query = std::move(query),
                                .partition_by = request_.partition_by}};
    }
    Properties options;
    if (request_.merge_schema) {
      options.emplace(kIngestMergeOption, "true");
    }
    // A dry run has no use for the join, since the rows must fit the table either way.
    if (!request_.upsert_keys.empty() && !is_dry_run()) {
      return {MakeUpsert(session_, {.table = request_.table, .options = options}, query,
                         request_.upsert_keys)};
    }
    return {plan::Insert{.table = request_.table,
                         .query = std::move(query),
                         .mode = request_.mode,
                         .by_name = true,
                         .options = options}};
  }

  WriteSummary Commit(const plan::Statement& statement) {
    if (!table_) {
      CreateNeededNamespace(session_, request_.table);
    }
    WriteSummary written;
    try {
      written = session_.Execute(statement).written.value();
    } catch (const Error& error) {
      if (rejects_ && error.error_class() != "COMMIT_STATE_UNKNOWN") {
        rejects_->Withdraw();
      }
      throw;
    }
    if (rejects_) {
      rejects_->Publish();  // There may have been nothing to commit.
    }
    return written;
  }

  WriteSummary Rehearse(const plan::Statement& statement, const std::vector<InputColumn>& columns) {
    const ResultSet rows = AnalyzeLoad(session_, statement);
    request_.preview(MakePreview(session_, description_, columns, rows));
    // Only text is still to be read: other rows have been sorted into good and bad by now.
    if (inputs_.format <= Inputs::Format::kJson && request_.upsert_keys.empty()) {
      ClearRejects();
    }
    exec::CheckingSink sink;
    session_.Run(rows, sink);
    KeepRejects(sink.rows());
    return {.table = plan::Quote(request_.table), .rows = sink.rows()};
  }

  void ClearRejects() {
    if (rejects_) {
      rejects_->Clear();
    }
  }

  // Before the commit, so that no crash leaves the good rows loaded and the bad ones nowhere.
  void KeepRejects(int64_t good_rows) {
    if (!rejects_) {
      return;
    }
    if (good_rows == 0 && rejects_->count() > 0 && table_ &&
        request_.mode == plan::WriteMode::kOverwriteStatic) {
      throw Error("ALL_ROWS_REJECTED", "No row is good, so the load would empty {}.{}",
                  plan::Quote(request_.table), rejects_->DescribeFirst());
    }
    rejects_->Publish();
  }

  void NoteFolderKeys(const std::vector<InputColumn>& columns) {
    for (const std::string& key : inputs_.folder_keys) {
      if (std::ranges::none_of(columns, [&](const InputColumn& column) {
            return EqualsIgnoreCase(column.source_name, key);
          })) {
        notes_.push_back(Format(
            "The values in the names of the `{}=` folders were not loaded: only the files' own "
            "columns were.",
            key));
      }
    }
  }

  Session& session_;
  const IngestRequest& request_;
  const Inputs& inputs_;
  std::optional<plan::Schema> table_;
  ColumnMatcher matcher_;
  std::vector<std::string> notes_;
  InputDescription description_;
  std::optional<RejectsFile> rejects_;
  formats::RejectHandler on_rejected_;
};

}  // namespace

WriteSummary LoadOnce(Session& session, const IngestRequest& request, const Inputs& inputs,
                      const std::optional<plan::Schema>& table) {
  return Load(session, request, inputs, table).Run();
}

}  // namespace calve::session
