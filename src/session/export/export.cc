#include "session/export/export.h"

#include <utility>

#include "common/error.h"
#include "common/log.h"
#include "common/option_reader.h"
#include "common/strings.h"
#include "exec/csv/text_sink.h"
#include "exec/sink/parquet_sink.h"
#include "session/export/destination.h"
#include "session/export/ending.h"
#include "session/tasks/file_tasks.h"

namespace calve::session {
namespace {

using exec::TextFormat;
using formats::csv::StreamCodec;

std::optional<DateTimePattern> ReadPattern(OptionReader& reader, std::string_view key) {
  return reader.Text(key).transform([](const std::string& pattern) {
    return DateTimePattern(pattern, DateTimePattern::Use::kFormatting);
  });
}

void ReadCsvFormat(OptionReader& reader, TextFormat& format) {
  if (const std::optional<std::string> separator = reader.Text("sep", "delimiter")) {
    format.separator = OptionCharacter("sep", *separator);
  }
  format.header = reader.Flag("header").value_or(true);
  format.quote = OptionCharacter("quote", reader.Text("quote").value_or("\""));
  format.escape = OptionCharacter("escape", reader.Text("escape").value_or({format.quote}));
  format.quote_all = reader.Flag("quoteAll").value_or(false);
  format.null_value = reader.Text("nullValue").value_or("");
  if (format.separator == format.quote) {
    throw Error("INVALID_OPTION_VALUE", "The options sep and quote must differ.");
  }
  if (format.null_value.find_first_of({format.separator, format.quote, '\r', '\n'}) !=
      std::string::npos) {
    throw InvalidOption("nullValue", format.null_value, "free of separators, quotes and line ends");
  }
}

TextFormat ReadTextFormat(const std::string& name, const Ending& ending, const Properties& options,
                          const TimeZone& session_zone) {
  OptionReader reader(options);
  TextFormat format{.codec = ending.codec};
  if (name == "json") {
    format.kind = TextFormat::Kind::kJson;
    format.skip_null_fields = reader.Flag("ignoreNullFields").value_or(false);
  } else {
    format.separator = name == "tsv" || ending.format == "tsv" ? '\t' : ',';
    ReadCsvFormat(reader, format);
  }
  const std::string line_end = reader.Text("lineSep").value_or("\n");
  if (line_end == "\r\n" || line_end == "\\r\\n") {
    format.line_end = "\r\n";
  } else if (line_end != "\n" && line_end != "\\n") {
    throw InvalidOption("lineSep", line_end, "\\n or \\r\\n");
  }
  if (const auto codec = reader.Choice("compression", {"none", "gzip", "zstd"})) {
    const StreamCodec compressed = *codec == "gzip" ? StreamCodec::kGzip : StreamCodec::kZstd;
    format.codec = *codec == "none" ? StreamCodec::kNone : compressed;
  }
  format.zone = reader.Text("timeZone").transform(TimeZone::Named).value_or(session_zone);
  format.date_pattern = ReadPattern(reader, "dateFormat");
  format.timestamp_pattern = ReadPattern(reader, "timestampFormat");
  format.timestamp_ntz_pattern = ReadPattern(reader, "timestampNTZFormat");
  reader.RefuseOthers(name == "json" ? "JSON output" : "CSV output");
  return format;
}

// Null if the driver is to write the rows.
std::unique_ptr<FilePieces> WriteOnCluster(Session& session, const ResultSet& rows,
                                           FileEncoding encoding, Destination& destination) {
  if (destination.is_stream()) {
    return nullptr;
  }
  const std::string file = destination.staged_location();
  auto pieces =
      FilePieces::Write(session, rows, std::move(encoding), file.substr(0, file.rfind('/') + 1));
  if (pieces) {
    pieces->Join("", [&](std::string_view bytes) { destination.Write(bytes); });
  }
  return pieces;
}

void WarnOfEmptyRows(uint64_t count) {
  if (count > 0) {
    Warn(
        Format("{} of the rows hold only NULLs, and look like padding. To load them back, use "
               "--option skipEmptyRows=false.",
               count));
  }
}

uint64_t WriteText(Session& session, const ResultSet& rows, TextFormat format,
                   Destination& destination) {
  destination.Write("");  // The file exists even if it gets no bytes.
  if (const auto pieces = WriteOnCluster(session, rows, format, destination)) {
    WarnOfEmptyRows(pieces->empty_row_count());
    return pieces->row_count();
  }
  const std::unique_ptr<exec::TextSink> sink = exec::MakeTextSink(
      std::move(format), [&](std::string_view bytes) { destination.Write(bytes); });
  session.Run(rows, *sink);
  WarnOfEmptyRows(sink->empty_row_count());
  return sink->row_count();
}

uint64_t WriteParquet(Session& session, const ResultSet& rows, const Properties& options,
                      Destination& destination) {
  if (destination.is_stream()) {
    throw Unsupported("writing Parquet to standard output, a pipe or a device");
  }
  const std::unique_ptr<exec::ParquetSink> sink =
      exec::MakeParquetSink(destination.staged_location(), options);
  if (const auto pieces = WriteOnCluster(session, rows, options, destination)) {
    return pieces->row_count();
  }
  session.Run(rows, *sink);
  return sink->row_count();
}

}  // namespace

int64_t Export(Session& session, const ResultSet& rows, const ExportRequest& request) {
  Destination destination(*session.storage(), request.destination);
  const Ending ending = EndingOf(request.destination);
  const std::string format = AsciiLower(request.format.value_or(
      destination.is_stream() && ending.format.empty() ? "csv" : ending.format));
  if (request.for_spreadsheet && (format == "parquet" || format == "json")) {
    throw Error("INVALID_OPTION_VALUE", "--spreadsheet is for CSV, not for {}.", format);
  }
  uint64_t count = 0;
  if (format == "parquet") {
    if (ending.codec != StreamCodec::kNone) {
      throw Unsupported("compressing a whole Parquet file")
          .WithHint("--option compression=CODEC compresses its pages.");
    }
    count = WriteParquet(session, rows, request.options, destination);
  } else if (format == "csv" || format == "tsv" || format == "json") {
    TextFormat text = ReadTextFormat(format, ending, request.options, rows.settings.time_zone);
    text.guards_formulas = request.for_spreadsheet;
    count = WriteText(session, rows, std::move(text), destination);
  } else {
    throw Error("DATA_SOURCE_NOT_FOUND", "Cannot tell which format to write to {}.",
                request.destination)
        .WithHint("End its name with .csv, .tsv, .json, .jsonl or .parquet, or use --format.");
  }
  destination.Publish();
  return static_cast<int64_t>(count);
}

}  // namespace calve::session
