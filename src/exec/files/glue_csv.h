#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "exec/files/text_source.h"
#include "formats/csv/glue_rows.h"

// CSV as a DynamicFrame takes it: every value is a string, and each file has its own columns.
namespace calve::exec {

struct GlueCsvReading {
  formats::csv::GlueDialect dialect;
  bool has_header = false;
  // The rows at the top of each file that are not data, with the header.
  size_t leading_rows = 0;
  // Those of a catalog's table, if the files are one.
  std::vector<std::string> column_names;
};

struct GlueCsvFiles {
  GlueCsvReading reading;
  // By a file's name: for each of its fields, the column of the scan that it is.
  std::map<std::string, std::vector<size_t>> columns_by_file;
};

ReaderMaker GlueCsvReaders(GlueCsvFiles files);

// Reads the first row of each of the scan's files, and gives it its framing, schema and reader.
void SetUpGlueCsv(TextScan& scan, const GlueCsvReading& reading, const formats::text::Crew& crew);

}  // namespace calve::exec
