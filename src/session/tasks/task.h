#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "exec/csv/text_format.h"
#include "exec/files/folder_sink.h"
#include "exec/files/text_recipe.h"
#include "exec/row_counts.h"
#include "exec/scan/source_contents.h"
#include "formats/csv/scan_spec.h"
#include "plan/bound_relation.h"
#include "sources/database/table.h"
#include "storage/bucket_settings.h"

// A task is one scan, the steps above it and one sink, with all that the driver has settled: the
// files, their types, the time. It reads no catalog and commits nothing. Each attempt writes files
// under names of its own, and only those of the result that the driver takes become visible.
//
// A task can hold secrets. A result holds none.
namespace calve::session {

// A table without its history.
struct ShippedTable {
  std::string name;
  iceberg::TableMetadata metadata;
  storage::BucketSettings buckets;
};

// Whole rows of one text file. A task sees a slice that starts within its file as a file that has
// a byte-order mark and no header.
struct FileSlice {
  // As the driver saw it.
  storage::FileInfo file;
  uint64_t begin = 0;
  uint64_t end = 0;
};

struct CsvShare {
  formats::csv::ScanSpec spec;
  std::vector<std::string> names;
};

struct TextShare {
  std::vector<formats::text::File> files;
  std::string encoding;
  exec::Partitions partitions;
  plan::Schema schema;
  exec::TextRecipe recipe;
  exec::ParseMode mode = exec::ParseMode::kFailFast;
  std::optional<size_t> corrupt_column;
};

struct ParquetShare {
  plan::Schema schema;
  std::vector<exec::ListedParquetFile> files;
  exec::Partitions partitions;
  exec::ParquetTimeRules time_rules;
};

struct TableShare {
  ShippedTable table;
  iceberg::Schema schema;
  std::vector<exec::MetadataColumn> metadata;
  std::vector<iceberg::ScanTask> files;
  // Empty, or a serialized iceberg::PositionSet for each file.
  std::vector<std::string> left_out;
};

// The part of a source that one task reads.
struct Share {
  std::variant<plan::bound::Range, CsvShare, TextShare, ParquetShare, TableShare,
               sources::database::Table>
      rows;
  // Whether one more column names each row's Parquet file.
  bool names_files = false;
  storage::BucketSettings buckets;
  // If it is set, the share has this one file.
  std::optional<FileSlice> slice;
  // A node may have other files under these paths.
  std::vector<storage::FileInfo> local_files;
};

struct ComputeStep {
  std::vector<plan::bound::Assignment> columns;
};

struct FilterStep {
  plan::bound::ExprPtr condition;
};

struct UnnestStep {
  plan::bound::ExprPtr array;
  bool outer = false;
  plan::bound::ColumnId element{};
};

// What becomes of each row, whatever the others are.
struct Pipeline {
  std::vector<plan::bound::ColumnId> inputs;
  std::vector<std::variant<ComputeStep, FilterStep, UnnestStep>> steps;
  std::vector<plan::bound::ColumnId> outputs;
  plan::Schema schema;
};

// Data files, in which the task's own rows are in `order`.
struct TableOutput {
  ShippedTable table;
  iceberg::SortOrder order;
};

// The positions that a DELETE or an UPDATE changes, in the files of a TableShare.
struct MarksOutput {};

// The options are those of exec::MakeParquetSink.
using FileEncoding = std::variant<exec::TextFormat, formats::parquet::Codec, Properties>;

// A file for each partition, in a folder that the attempt makes within the layout's.
struct PiecesOutput {
  exec::FolderLayout layout;
  FileEncoding encoding;
  storage::BucketSettings buckets;
};

using TaskOutput = std::variant<MarksOutput, TableOutput, PiecesOutput>;

struct TaskProcess {
  int threads = 1;
  uint64_t memory_limit = 0;
  std::string working_folder;
  // One that is empty is unset.
  Properties variables;
};

struct Task {
  TaskProcess process;
  plan::Settings settings;
  Share share;
  Pipeline pipeline;
  TaskOutput output;
};

struct TaskResult {
  // With one, the task has left no file.
  std::optional<Error> failure;
  exec::RowCounts rows;

  // That end in its slice.
  uint64_t lines = 0;
  uint64_t empty_rows_read = 0;
  uint64_t database_bytes = 0;
  std::vector<formats::RejectedRows> rejected;

  std::vector<iceberg::DataFile> data_files;

  // A serialized iceberg::PositionSet for each file.
  std::vector<std::string> marks;
  int64_t rows_deleted = 0;
  int64_t rows_updated = 0;

  std::string pieces_folder;
  std::vector<storage::FileInfo> pieces;
  uint64_t empty_rows_written = 0;
};

// The bytes start with the format's version and Calve's. Decoding refuses any other.
std::string EncodeTask(const Task& task);
Task DecodeTask(std::string_view bytes);
std::string EncodeResult(const TaskResult& result);
TaskResult DecodeResult(std::string_view bytes);

}  // namespace calve::session
