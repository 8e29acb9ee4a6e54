#include "session/write.h"

#include <algorithm>
#include <ranges>

#include "analyzer/functions/coercion.h"
#include "analyzer/write_alignment.h"
#include "common/error.h"
#include "common/strings.h"
#include "exec/scan/iceberg_defaults.h"
#include "exec/sink/iceberg_sink.h"
#include "iceberg/transaction.h"
#include "session/analysis.h"
#include "session/commands.h"
#include "session/commit.h"
#include "session/configuration.h"
#include "session/ddl/ddl.h"
#include "session/overwrite_filter.h"
#include "session/rows/schema_merge.h"
#include "session/sorting.h"
#include "session/tables/catalogs.h"
#include "session/tables/types.h"
#include "session/tasks/table_tasks.h"
#include "session/write_defaults.h"
#include "session/write_options.h"
#include "session/write_target.h"

// The one write path: align the rows to the table, write data files, commit once.
namespace calve::session {
namespace {

namespace bound = plan::bound;
using plan::WriteMode;

// What a write replaces.
struct Replacement {
  WriteMode mode = WriteMode::kAppend;
  // For kOverwriteStatic.
  iceberg::Filter rows;
};

struct PreparedInsert {
  iceberg::Transaction transaction;
  iceberg::SnapshotOptions snapshot;
  ResultSet rows;
  Replacement replacement;
};

analyzer::WriteLayout LayoutOf(const iceberg::Table& table) {
  return {.table = table.name(),
          .schema = ToSparkSchema(table.metadata().schema()),
          .defaults = exec::WriteDefaults(table.metadata().schema())};
}

const iceberg::Field& FindPartitionColumn(const iceberg::Table& table, const std::string& name) {
  const iceberg::TableMetadata& metadata = table.metadata();
  for (const iceberg::Field& column : metadata.schema().fields) {
    const auto partitions_by_column = [&](const iceberg::PartitionField& field) {
      return field.source_id == column.id &&
             field.transform.kind == iceberg::TransformKind::kIdentity;
    };
    if (EqualsIgnoreCase(column.name, name) &&
        std::ranges::any_of(metadata.spec().fields, partitions_by_column)) {
      return column;
    }
  }
  throw Error("NON_PARTITION_COLUMN", "{} is not a partition column of {}.", plan::Quote(name),
              table.name());
}

// Adds the values of PARTITION (...) to the layout, and returns the filter for those partitions.
iceberg::Filter BindPartition(const plan::Insert& statement, const iceberg::Table& table,
                              analyzer::WriteLayout& layout, analyzer::Environment& environment) {
  iceberg::Filter filter;
  for (const plan::PartitionValue& partition : statement.partition) {
    const iceberg::Field& column = FindPartitionColumn(table, partition.column);
    if (!partition.value) {
      continue;
    }
    // Spark reads the value as text, so that PARTITION (day = '2024-01-31') suits a date.
    const plan::DataType type = ToSparkType(column.type);
    const bound::ExprPtr text =
        Cast(AnalyzeConstant(*partition.value, environment), plan::TypeKind::kString,
             analyzer::CastKind::kExplicit, environment);
    const plan::Value value =
        environment.Evaluate(*Cast(text, type, analyzer::CastKind::kStore, environment));
    layout.constants.emplace_back(column.name, bound::MakeConstant(value, type));
    filter = iceberg::Filter::And(
        std::move(filter),
        value.is_null() ? iceberg::Filter::Predicate(iceberg::FilterOp::kIsNull, column.id)
                        : iceberg::Filter::Predicate(iceberg::FilterOp::kEqual, column.id,
                                                     {ToIcebergLiteral(value, column.type)}));
  }
  return filter;
}

WriteMode SettleMode(WriteMode mode, const Properties& configuration) {
  if (mode != WriteMode::kOverwrite) {
    return mode;
  }
  const std::string setting = FindProperty(configuration, kOverwriteModeKey).value_or("");
  return EqualsIgnoreCase(setting, "dynamic") ? WriteMode::kOverwriteDynamic
                                              : WriteMode::kOverwriteStatic;
}

// The data's columns under the names that they are matched by, if they are.
plan::Schema NamedColumns(plan::Schema data, const plan::Insert& statement) {
  for (const auto& [field, name] : std::views::zip(data, statement.columns)) {
    field.name = name;
  }
  return data;
}

bool HasOnlyColumnsOf(const plan::Schema& data, const iceberg::Table& table) {
  return std::ranges::all_of(data, [&](const plan::Field& field) {
    return table.metadata().schema().FindField(field.name) != nullptr;
  });
}

// With `merge-schema`, the transaction first changes the table to suit the data.
analyzer::WriteLayout LayOut(const plan::Insert& statement, const plan::Schema& data,
                             iceberg::Transaction& transaction, const Properties& configuration) {
  const auto merge = RequestedSchemaMerge(transaction.table(), statement.options, configuration);
  if (merge) {
    MergeSchema(transaction, NamedColumns(data, statement), *merge);
  }
  const iceberg::Table& table = transaction.table();
  analyzer::WriteLayout layout = LayoutOf(table);
  layout.may_lack_fields = merge || (AcceptsAnySchema(table) && HasOnlyColumnsOf(data, table));
  layout.by_name = statement.by_name || layout.may_lack_fields;
  layout.columns = statement.columns;
  return layout;
}

PreparedInsert Prepare(Session& session, const plan::Insert& statement) {
  WriteTarget target = ResolveWriteTarget(session, statement.table, statement.options);
  iceberg::Transaction transaction(std::move(target.table));
  Analysis analysis(session);
  const bound::Query query =
      analysis.Analyze(QueryWithDefaults(statement, transaction.table().metadata().schema()));
  analyzer::WriteLayout layout =
      LayOut(statement, query.schema, transaction, session.configuration());
  const iceberg::Table& table = transaction.table();
  iceberg::Filter replaced = BindPartition(statement, table, layout, analysis.environment());
  if (statement.replace_where) {
    replaced = BindOverwriteFilter(*statement.replace_where, table, analysis.environment());
  }
  WriteMode mode = SettleMode(statement.mode, session.configuration());
  if (mode == WriteMode::kOverwriteStatic && replaced == iceberg::Filter::True() &&
      AsksForDynamicOverwrite(statement.options)) {
    mode = WriteMode::kOverwriteDynamic;
  }
  ResultSet rows = analysis.ToResultSet(AlignToTable(query, layout, analysis.environment()));
  return {std::move(transaction),
          std::move(target.options),
          std::move(rows),
          {mode, std::move(replaced)}};
}

std::vector<iceberg::DataFile> WriteDataFiles(Session& session, const ResultSet& rows,
                                              const iceberg::Table& target) {
  if (TaskFiles written(target.storage());
      WriteAsTasks(session, rows, target, Sorting::kOfAllRows, written)) {
    return written.Take();
  }
  const std::unique_ptr<exec::IcebergSink> sink = exec::MakeIcebergSink(target);
  session.Run(SortRows(rows, target.metadata(), target.metadata().sort_order()), *sink);
  return sink->TakeFiles();
}

Result Write(Session& session, iceberg::Transaction& transaction, const ResultSet& rows,
             const Replacement& replacement, const Properties& options,
             const iceberg::SnapshotOptions& snapshot_options) {
  const iceberg::Table target = WithWriteOptions(transaction.table(), options);
  iceberg::CheckWritable(target);
  std::vector<iceberg::DataFile> files = WriteDataFiles(session, rows, target);
  NoteSortOrder(files, target.metadata().sort_order());

  WriteSummary summary{.table = transaction.table().name(), .files = std::ssize(files)};
  for (const iceberg::DataFile& file : files) {
    summary.rows += file.record_count;
    summary.bytes += file.file_size;
  }
  if (replacement.mode == WriteMode::kAppend) {
    transaction.Append(std::move(files), snapshot_options);
  } else if (replacement.mode == WriteMode::kOverwriteDynamic) {
    transaction.ReplacePartitions(std::move(files), snapshot_options);
  } else {
    transaction.Overwrite(replacement.rows, std::move(files), snapshot_options);
  }
  const iceberg::Table committed = CommitRows(session, transaction);
  for (const iceberg::SnapshotId id : transaction.snapshot_ids()) {
    if (committed.metadata().SnapshotById(id) != nullptr) {
      summary.snapshot_id = id;
    }
  }
  return {.written = std::move(summary)};
}

Result Create(Session& session, const plan::CreateTable& statement) {
  if (!statement.query) {
    if (auto transaction = StageTable(session, statement, statement.columns)) {
      CommitRows(session, *transaction);
    }
    return {};
  }
  Analysis analysis(session);
  const bound::Query query = analysis.Analyze(*statement.query);
  // SQL gives either columns or a query. `calve ingest --schema` gives both.
  plan::Schema columns = statement.columns;
  if (columns.empty()) {
    std::ranges::transform(query.schema, std::back_inserter(columns), AsNullable);
  }
  std::optional<iceberg::Transaction> transaction = StageTable(session, statement, columns);
  if (!transaction) {
    return {};
  }
  analyzer::WriteLayout layout = LayoutOf(transaction->table());
  layout.by_name = !statement.columns.empty();
  const ResultSet rows = analysis.ToResultSet(AlignToTable(query, layout, analysis.environment()));
  const bool replaces = statement.mode == plan::CreateMode::kReplace ||
                        statement.mode == plan::CreateMode::kCreateOrReplace;
  return Write(session, *transaction, rows,
               {replaces ? WriteMode::kOverwriteStatic : WriteMode::kAppend},
               statement.write_options,
               ResolveSnapshotOptions(transaction->table(), statement.write_options,
                                      session.configuration()));
}

}  // namespace

plan::Field AsNullable(plan::Field field) {
  std::vector<plan::Field> children;
  std::ranges::transform(field.type.fields(), std::back_inserter(children), AsNullable);
  if (field.type.is(plan::TypeKind::kMap)) {
    children[0].nullable = false;
  }
  if (field.type.is_nested()) {
    field.type = field.type.WithFields(std::move(children));
  }
  field.nullable = true;
  return field;
}

ResultSet AnalyzeInsert(Session& session, const plan::Insert& statement) {
  return Prepare(session, statement).rows;
}

Result ExecuteCommand(Session& session, const plan::Insert& statement) {
  PreparedInsert insert = Prepare(session, statement);
  return Write(session, insert.transaction, insert.rows, insert.replacement, statement.options,
               insert.snapshot);
}

Result ExecuteCommand(Session& session, const plan::CreateTable& statement) {
  try {
    return Create(session, statement);
  } catch (const Error& error) {
    // Another writer may create it between the check and the commit.
    if (statement.mode != plan::CreateMode::kCreateIfNotExists ||
        error.error_class() != "TABLE_OR_VIEW_ALREADY_EXISTS") {
      throw;
    }
    return {};
  }
}

}  // namespace calve::session
