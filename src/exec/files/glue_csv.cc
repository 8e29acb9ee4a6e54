#include "exec/files/glue_csv.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <future>
#include <map>
#include <set>
#include <utility>

#include <duckdb.hpp>

#include "common/error.h"
#include "common/strings.h"
#include "exec/files/text_recipe.h"
#include "formats/csv/field_text.h"
#include "formats/csv/row_cursor.h"

namespace calve::exec {
namespace {

namespace csv = formats::csv;
namespace text = formats::text;
using Texts = std::vector<std::string>;

using FileColumns = std::vector<size_t>;

Texts ReadFirstRow(const text::Input& all, size_t file, const csv::GlueDialect& dialect) {
  constexpr size_t kHeadBytes = 16 << 10;
  const text::Input input{.storage = all.storage,
                          .files = {all.files[file]},
                          .new_framing = std::bind_front(csv::MakeGlueFraming, dialect, 1),
                          .chunk_bytes = kHeadBytes};
  text::Chunk chunk;
  text::ChunkQueue(input).Next(chunk);
  csv::GlueRows rows(dialect);
  rows.Start(chunk);
  Texts fields(rows.Next(1) == 0 ? 0 : rows.field_count(0));
  for (size_t field = 0; field < fields.size(); ++field) {
    fields[field] = rows.Field(0, field);
  }
  return fields;
}

std::vector<Texts> ReadFirstRows(const text::Input& input, const csv::GlueDialect& dialect,
                                 const text::Crew& crew) {
  // On S3 they mostly wait.
  constexpr size_t kReaders = 16;
  std::vector<Texts> rows(input.files.size());
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> readers(std::min(kReaders, rows.size()));
  for (std::future<void>& reader : readers) {
    reader = std::async(std::launch::async, [&] {
      for (size_t file = next++; file < rows.size(); file = next++) {
        crew.check_interrupt();
        rows[file] = ReadFirstRow(input, file, dialect);
      }
    });
  }
  std::ranges::for_each(readers, &std::future<void>::get);
  return rows;
}

// A header goes by name if all its names are the table's, or all the table's are in it.
void ApplyTableNames(const Texts& table, bool is_header, Texts& names) {
  Texts matched = names;
  size_t matches = 0;
  for (std::string& name : matched) {
    const auto found = std::ranges::find_if(
        table, [&](const std::string& column) { return EqualsIgnoreCase(column, Trim(name)); });
    if (found != table.end()) {
      name = *found;
      ++matches;
    }
  }
  if (is_header && matches >= std::min(names.size(), table.size())) {
    names = std::move(matched);
    return;
  }
  names.resize(std::max(names.size(), table.size()));
  std::ranges::copy(table, names.begin());
}

Texts NamesOfFields(Texts first_row, const GlueCsvReading& reading) {
  Texts names = reading.has_header ? std::move(first_row) : Texts(first_row.size());
  ApplyTableNames(reading.column_names, reading.has_header, names);
  std::set<std::string> taken;
  for (size_t field = 0; field < names.size(); ++field) {
    std::string& name = names[field];
    name = name.empty() ? Format("col{}", field) : name;
    while (!taken.insert(name).second) {
      name += Format("_{}", field);
    }
  }
  return names;
}

class GlueCsvReader final : public RecordReader {
 public:
  GlueCsvReader(const GlueCsvFiles& files, std::vector<size_t> columns)
      : files_(files), columns_(std::move(columns)), rows_(files.reading.dialect) {}

  void Start(text::Chunk& chunk) override {
    const FileColumns& file = files_.columns_by_file.at(chunk.file_name);
    width_ = file.size();
    fields_.clear();
    is_read_.assign(width_, false);
    for (const size_t column : columns_) {
      fields_.push_back(std::ranges::find(file, column) - file.begin());
      if (fields_.back() < width_) {
        is_read_[fields_.back()] = true;
      }
    }
    rows_.Start(chunk);
    for (size_t row = 0; chunk.starts_file && row < files_.reading.leading_rows; ++row) {
      rows_.Next(1);
    }
  }

  size_t Read(RecordBatch& batch) override {
    const size_t count = rows_.Next(csv::kBatchRows);
    for (size_t first_row = 0; first_row < count; first_row += csv::kTileRows) {
      const size_t end_row = std::min(count, first_row + csv::kTileRows);
      const size_t common_fields = CheckRows(first_row, end_row);
      for (size_t i = 0; i < fields_.size(); ++i) {
        if (fields_[i] < common_fields && rows_.has_tiles()) {
          ReadTile(first_row, fields_[i], *batch.columns[i]);
        } else {
          ReadEach(first_row, end_row, fields_[i], *batch.columns[i]);
        }
      }
    }
    return count;
  }

 private:
  // Returns how many of the file's fields all the rows have. A query fails on a broken row whatever
  // columns it reads, since a stray quote can swallow rows.
  size_t CheckRows(size_t first_row, size_t end_row) {
    size_t common_fields = width_;
    for (size_t row = first_row; row < end_row; ++row) {
      const size_t count = rows_.field_count(row);
      common_fields = std::min(common_fields, count);
      for (size_t field = rows_.has_escapes() ? 0 : width_; field < count; ++field) {
        if (field >= width_) {
          CheckSurplus(row, field);
        } else if (!is_read_[field]) {
          rows_.Field(row, field);
        }
      }
    }
    return common_fields;
  }

  void CheckSurplus(size_t row, size_t field) {
    if (const std::string_view value = rows_.Field(row, field); !value.empty()) {
      throw Error("MALFORMED_CSV_RECORD",
                  "{}: the row has {} fields and the file has {} columns, so {} would be lost.",
                  rows_.PlaceOf(row), rows_.field_count(row), width_, csv::ShowValue(value))
          .WithHint("Check the format options separator, quoteChar and escaper.");
    }
  }

  // The kernel stores an empty string for an empty field.
  void ReadTile(size_t first_row, size_t field, duckdb::Vector& vector) {
    const csv::TileResult result =
        csv::ParseTile(rows_.TileAt(first_row, field), text_format_, zone_,
                       duckdb::FlatVector::GetData<duckdb::string_t>(vector) + first_row);
    for (uint64_t rest = result.unparsed; rest != 0; rest &= rest - 1) {
      const size_t row = first_row + std::countr_zero(rest);
      ReferToText(vector, row, rows_.Field(row, field));
    }
  }

  void ReadEach(size_t first_row, size_t end_row, size_t field, duckdb::Vector& vector) {
    for (size_t row = first_row; row < end_row; ++row) {
      if (field < std::min(width_, rows_.field_count(row))) {
        ReferToText(vector, row, rows_.Field(row, field));
      } else {
        duckdb::FlatVector::SetNull(vector, row, true);
      }
    }
  }

  const GlueCsvFiles& files_;
  std::vector<size_t> columns_;
  csv::GlueRows rows_;
  csv::FieldFormat text_format_{.kind = csv::FieldKind::kText};
  TimeZone zone_;

  // For the chunk's file. A column that it lacks has the field `width_`.
  size_t width_ = 0;
  std::vector<size_t> fields_;
  std::vector<bool> is_read_;
};

}  // namespace

ReaderMaker GlueCsvReaders(GlueCsvFiles files) {
  return [files = std::make_shared<const GlueCsvFiles>(std::move(files))](
             const plan::Schema& /*schema*/, const std::vector<size_t>& columns, Flaws& /*flaws*/) {
    return std::make_unique<GlueCsvReader>(*files, columns);
  };
}

void SetUpGlueCsv(TextScan& scan, const GlueCsvReading& reading, const text::Crew& crew) {
  GlueCsvFiles files{reading};
  std::map<std::string, size_t> positions;
  std::vector<Texts> first_rows = ReadFirstRows(scan.input, reading.dialect, crew);
  for (size_t file = 0; file < first_rows.size(); ++file) {
    FileColumns columns;
    for (const std::string& name : NamesOfFields(std::move(first_rows[file]), reading)) {
      const auto [entry, is_new] = positions.emplace(name, scan.schema.size());
      if (is_new) {
        scan.schema.push_back({.name = name, .type = plan::TypeKind::kString});
      }
      columns.push_back(entry->second);
    }
    files.columns_by_file[scan.input.files[file].name] = std::move(columns);
  }
  SetRecipe(scan, {std::move(files)});
}

}  // namespace calve::exec
