#include "exec/files/text_recipe.h"

#include <utility>

#include "common/variant.h"
#include "exec/files/exact_json.h"
#include "exec/files/glue_json.h"
#include "exec/files/line_reader.h"
#include "formats/json/records.h"

namespace calve::exec {
namespace {

void FrameLines(TextScan& scan, bool takes_whole_files, const std::string& line_end) {
  scan.input.new_framing = [takes_whole_files, line_end] {
    return takes_whole_files ? formats::text::MakeFileFraming()
                             : formats::text::MakeLineFraming(line_end);
  };
}

}  // namespace

void SetRecipe(TextScan& scan, TextRecipe recipe) {
  Match(
      recipe.format,
      [&](const CsvReading& reading) {
        scan.input.new_framing = std::bind_front(formats::csv::MakeSparkFraming, reading.dialect);
        scan.new_reader = CsvReaders(reading);
      },
      [&](const SparkJsonText& json) {
        FrameLines(scan, json.reading.multi_line, json.line_end);
        scan.new_reader = JsonReaders(json.reading);
      },
      [&](const LineText& lines) {
        FrameLines(scan, lines.takes_whole_files, lines.line_end);
        scan.new_reader = LineReaders(lines.takes_whole_files);
      },
      [&](const ExactJsonText& json) {
        scan.input.new_framing = formats::json::MakeRecordFraming;
        scan.new_reader = ExactJsonReaders(json.options, json.on_rejected);
      },
      [&](const GlueCsvFiles& files) {
        scan.input.new_framing = std::bind_front(formats::csv::MakeGlueFraming,
                                                 files.reading.dialect, files.reading.leading_rows);
        scan.new_reader = GlueCsvReaders(files);
      },
      [&](const formats::json::GlueReading& reading) {
        scan.input.new_framing = formats::json::MakeRecordFraming;
        scan.new_reader = GlueJsonReaders(reading);
      });
  scan.recipe = std::make_shared<const TextRecipe>(std::move(recipe));
}

}  // namespace calve::exec
