#pragma once

#include <string>
#include <variant>

#include "exec/files/csv_reader.h"
#include "exec/files/glue_csv.h"
#include "exec/files/json_reader.h"
#include "exec/files/text_source.h"
#include "formats/csv/field_format.h"
#include "formats/json/glue_records.h"
#include "formats/rejects.h"

namespace calve::exec {

// Where a `line_end` is empty, each of LF, CR LF and CR ends a line.

struct SparkJsonText {
  JsonReading reading;
  std::string line_end;
};

struct LineText {
  bool takes_whole_files = false;
  std::string line_end;
};

struct ExactJsonText {
  formats::csv::ValueOptions options;
  formats::RejectHandler on_rejected;
};

// How text files are read, as values from which another process can make the same readers.
struct TextRecipe {
  std::variant<CsvReading, SparkJsonText, LineText, ExactJsonText, GlueCsvFiles,
               formats::json::GlueReading>
      format;
};

// Gives the scan its framing and its reader.
void SetRecipe(TextScan& scan, TextRecipe recipe);

}  // namespace calve::exec
