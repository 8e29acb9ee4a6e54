#include "session/ingest/json_input.h"

#include <utility>

#include "common/error.h"
#include "exec/files/exact_json.h"
#include "exec/files/text_recipe.h"
#include "session/ingest/csv_options.h"

namespace calve::session {
namespace {

using formats::json::Shape;

// `depth` counts the arrays and objects around the shape, within its column.
void CheckShapeLimits(const Shape& shape, const std::string& column, int depth = 0) {
  constexpr int kMaxTypeDepth = 100;
  if (shape.has(Shape::kTooManyKeys)) {
    throw Unsupported(Format("more than {} columns and fields of structs, as with those in `{}`",
                             Shape::kMaxKeys, column))
        .WithHint(Format("Give it a type, as in --map '{0}:{0}:MAP<STRING, STRING>'.", column));
  }
  if (depth == kMaxTypeDepth && shape.has(Shape::kArray | Shape::kObject)) {
    throw Unsupported(
        Format("a column that is nested more than {} deep, such as `{}`", kMaxTypeDepth, column))
        .WithHint(Format("Keep it as JSON text, with --map '{0}:{0}:STRING'.", column));
  }
  for (const Shape& member : shape.members()) {
    CheckShapeLimits(member, column, depth + 1);
  }
  if (shape.has(Shape::kArray)) {
    CheckShapeLimits(shape.element(), column, depth + 1);
  }
}

// Tells why values that look like more than text became strings.
void NoteStrings(const Shape& shape, const plan::DataType& type, const std::string& path,
                 std::vector<std::string>& notes) {
  constexpr uint16_t kNotStrings = Shape::kBoolean | Shape::kLong | Shape::kLongerInteger |
                                   Shape::kFraction | Shape::kArray | Shape::kObject;
  if (type.is(plan::TypeKind::kStruct)) {
    const std::vector<Shape> members = exec::DistinctMembers(shape);
    for (size_t i = 0; i < members.size(); ++i) {
      NoteStrings(members[i], type.fields()[i].type, path + "." + members[i].key(), notes);
    }
  } else if (type.is(plan::TypeKind::kArray)) {
    NoteStrings(shape.element(), type.element(), path, notes);
  } else if (type.is(plan::TypeKind::kString) && shape.has(kNotStrings)) {
    notes.push_back(
        Format("Column `{}` is text, because no other type keeps all its values.", path));
  } else if (shape.has(Shape::kUnclearDate) && !shape.has(Shape::kText)) {
    notes.push_back(Format("Column `{}` is text, because its dates do not start with the year. {}",
                           path, exec::kPatternHint));
  }
}

std::vector<Shape> ColumnShapes(const Shape& rows, const std::string& name) {
  std::vector<Shape> shapes = exec::DistinctMembers(rows);
  if (shapes.empty()) {
    throw Error("UNABLE_TO_INFER_SCHEMA", "{} has no row with a key.", name);
  }
  if (rows.has(Shape::kTooManyKeys)) {
    throw Unsupported(Format("more than {} columns, as in {}", Shape::kMaxKeys, name));
  }
  for (const Shape& shape : shapes) {
    if (shape.key().empty()) {
      throw Unsupported(Format("a column whose key is empty, as in {}", name));
    }
  }
  return shapes;
}

}  // namespace

JsonInput OpenJson(Session& session, const Inputs& inputs, const ColumnMatcher& matcher,
                   const IngestRequest& request, const formats::RejectHandler& on_rejected) {
  const plan::Settings settings = session.CurrentSettings();
  const CsvOptions options = ReadJsonOptions(request.options, settings.time_zone);
  exec::TextScan scan{
      .format_name = "JSON",
      .input = {.storage = session.storage(), .encoding = options.encoding},
      .mode = on_rejected ? exec::ParseMode::kDropMalformed : exec::ParseMode::kFailFast};
  exec::SetRecipe(scan, {exec::ExactJsonText{options.values, on_rejected}});
  for (const InputFile& file : inputs.files) {
    scan.input.files.push_back({file.location, file.name, file.size});
  }
  const std::string name = inputs.files.size() == 1 ? inputs.files[0].name : "The input";
  const bool infers_types = options.infer_types && matcher.may_infer_types();
  const formats::text::Crew crew{session.engine().MakeContext(settings).threads,
                                 [&] { session.engine().CheckInterrupt(); }};
  const auto survey = [&](bool skips_bad_rows) {
    return exec::SurveyExactJson(scan.input, options.values, infers_types || request.where,
                                 skips_bad_rows, crew);
  };
  Shape rows = survey(on_rejected != nullptr);
  if (on_rejected && rows.members().empty()) {
    rows = survey(/*skips_bad_rows=*/false);  // Without one good row, the first bad one tells why.
  }
  const std::vector<Shape> shapes = ColumnShapes(rows, name);

  JsonInput result;
  for (const Shape& shape : shapes) {
    result.columns.push_back({.source_name = shape.key(), .file = name});
  }
  matcher.Match(result.columns);
  if (auto note = matcher.CheckMissing(result.columns, name, [](size_t) { return true; })) {
    result.notes.push_back(std::move(*note));
  }
  for (size_t i = 0; i < shapes.size(); ++i) {
    const InputColumn& column = result.columns[i];
    plan::DataType type = column.type.value_or(plan::TypeKind::kString);
    if (!column.type && options.infer_types && (!column.target_name.empty() || request.where)) {
      CheckShapeLimits(shapes[i], column.source_name);
      type = exec::ExactTypeOf(shapes[i]);
      NoteStrings(shapes[i], type, column.source_name, result.notes);
    }
    scan.schema.push_back({column.source_name, std::move(type), !column.required});
  }
  result.source = exec::MakeTextSource(std::move(scan));
  return result;
}

}  // namespace calve::session
