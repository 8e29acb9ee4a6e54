#pragma once

#include <string_view>

#include "exec/files/text_source.h"
#include "formats/json/glue_records.h"

// JSON as a DynamicFrame takes it: fields in the order of their first appearance, and a choice
// (exec/choice.h) for one with values of several types.
namespace calve::exec {

// If there are error records, each is a row with its problem in this column, and otherwise null.
inline constexpr std::string_view kErrorColumn = "calve/error";

ReaderMaker GlueJsonReaders(formats::json::GlueReading reading);

// Looks at all the scan's records, warns of those in error, and gives it its framing, schema and
// reader.
void SetUpGlueJson(TextScan& scan, const formats::json::GlueReading& reading,
                   const formats::text::Crew& crew);

}  // namespace calve::exec
