#include "exec/files/glue_json.h"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include <duckdb.hpp>

#include "common/error.h"
#include "common/log.h"
#include "common/values/number_text.h"
#include "exec/choice.h"
#include "exec/files/json_columns.h"
#include "exec/files/text_recipe.h"
#include "exec/functions/columns.h"
#include "formats/json/records.h"
#include "formats/json/shape.h"

namespace calve::exec {
namespace {

namespace json = formats::json;
using json::Shape;
using json::Token;
using plan::DataType;
using plan::TypeKind;

// An object with the problem as its one member.
std::array<Token, 2> ErrorRecord(std::string_view problem) {
  return {Token{.kind = Token::Kind::kObject, .extent = 2, .child_count = 1},
          Token{.kind = Token::Kind::kString, .text = problem, .key = kErrorColumn}};
}

struct Findings {
  Shape shape;
  uint64_t errors = 0;
  std::string first_problem;

  void Merge(const Findings& later) {
    shape.Merge(later.shape);
    first_problem = errors == 0 ? later.first_problem : first_problem;
    errors += later.errors;
  }
};

Findings LookAt(const formats::text::Chunk& chunk, const json::GlueReading& reading) {
  const Shape::Rules rules{.measures_fractions = false, .finds_ints = true};
  Findings findings;
  json::GlueRecords records(reading);
  records.Start(chunk);
  while (records.Next()) {
    if (records.object() != nullptr) {
      findings.shape.Add(*records.object(), rules);
    } else if (findings.errors++ == 0) {
      findings.first_problem = records.problem();
      findings.shape.Add(ErrorRecord(records.problem()).front(), rules);
    }
  }
  return findings;
}

DataType GlueTypeOf(const Shape& shape);

plan::Schema GlueFieldsOf(const Shape& shape) {
  if (shape.has(Shape::kTooManyKeys)) {
    throw Unsupported(Format("a DynamicFrame of objects with more than {} keys, such as `{}`",
                             Shape::kMaxKeys, shape.members().back().key()))
        .WithHint("Use spark.read.json with a schema that has a MAP for them.");
  }
  plan::Schema fields;
  for (const Shape& member : shape.members()) {
    fields.push_back({.name = member.key(), .type = GlueTypeOf(member)});
  }
  return fields;
}

// A choice's members are in the order of their names.
DataType GlueTypeOf(const Shape& shape) {
  plan::Schema members;
  const auto add_if = [&](bool is_seen, std::string_view name, DataType type) {
    if (is_seen) {
      members.push_back({.name = Format("{}{}", kChoicePrefix, name), .type = std::move(type)});
    }
  };
  const bool has_long_integers = shape.has(Shape::kLongerInteger);
  const bool fits_decimal = shape.whole_digits() <= kMaxDecimalPrecision;
  if (shape.has(Shape::kArray)) {
    add_if(true, "array", DataType::Array(GlueTypeOf(shape.element())));
  }
  add_if(shape.has(Shape::kBoolean), "boolean", TypeKind::kBoolean);
  add_if(has_long_integers && fits_decimal, "decimal", DataType::Decimal(kMaxDecimalPrecision, 0));
  add_if(shape.has(Shape::kFraction), "double", TypeKind::kDouble);
  add_if(shape.has(Shape::kInt), "int", TypeKind::kInt);
  add_if(shape.has(Shape::kLong), "long", TypeKind::kLong);
  add_if(shape.has(Shape::kText | Shape::kEmptyString) || !fits_decimal, "string",
         TypeKind::kString);
  add_if(shape.has(Shape::kObject), "struct", DataType::Struct(GlueFieldsOf(shape)));
  if (members.size() > 1) {
    return DataType::Struct(std::move(members));
  }
  return members.empty() ? TypeKind::kNull : members.front().type;
}

TypeKind KindOf(const Token& value) {
  switch (value.kind) {
    case Token::Kind::kBoolean:
      return TypeKind::kBoolean;
    case Token::Kind::kInteger:
      if (const std::optional<int64_t> number = ParseInteger(value.text)) {
        return std::in_range<int32_t>(*number) ? TypeKind::kInt : TypeKind::kLong;
      }
      return TypeKind::kDecimal;
    case Token::Kind::kFraction:
      return TypeKind::kDouble;
    case Token::Kind::kArray:
      return TypeKind::kArray;
    case Token::Kind::kObject:
      return TypeKind::kStruct;
    default:
      return TypeKind::kString;
  }
}

size_t ChooseMember(const Token& value, const DataType& choice) {
  const plan::Schema& members = choice.fields();
  const auto find = [&](TypeKind kind) {
    return std::ranges::find_if(members, [&](const auto& each) { return each.type.is(kind); });
  };
  const auto found = find(KindOf(value));
  return (found != members.end() ? found : find(TypeKind::kString)) - members.begin();
}

// For the numbers that JsonColumns does not store itself.
JsonColumns::Converter NumberConverter(const plan::Field& field) {
  return [kind = field.type.kind()](const Token& token, duckdb::Vector& vector, size_t row) {
    if (kind != KindOf(token)) {
      return false;
    }
    if (kind == TypeKind::kInt) {
      duckdb::FlatVector::GetData<int32_t>(vector)[row] =
          static_cast<int32_t>(*ParseInteger(token.text));
    } else if (kind == TypeKind::kDecimal) {
      SetValue(vector, row, {ParseDecimal(token.text, 0).value()});
    } else {
      SetValue(vector, row, {ParseDouble(token.text).value_or(0)});
    }
    return true;
  };
}

class GlueJsonReader final : public RecordReader {
 public:
  GlueJsonReader(const json::GlueReading& reading, const plan::Schema& fields)
      : records_(reading),
        columns_(fields, {.converter_for = NumberConverter, .choose = ChooseMember}) {}

  void Start(formats::text::Chunk& chunk) override {
    chunk_ = &chunk;
    records_.Start(chunk);
  }

  size_t Read(RecordBatch& batch) override {
    problems_.clear();
    size_t row = 0;
    for (; row < STANDARD_VECTOR_SIZE && records_.Next(); ++row) {
      if (records_.object() == nullptr) {
        const auto record = ErrorRecord(problems_.emplace_back(records_.problem()));
        columns_.Store(record.front(), batch.columns, row);
      } else if (!columns_.Store(*records_.object(), batch.columns, row)) {
        const JsonColumns::Misfit misfit = columns_.misfit();
        throw Error("FAILED_READ_FILE", "{}{}.", chunk_->PlaceOf(misfit.offset), misfit.cause)
            .WithHint("The file has changed since the DynamicFrame was made.");
      }
    }
    return row;
  }

 private:
  json::GlueRecords records_;
  JsonColumns columns_;
  const formats::text::Chunk* chunk_ = nullptr;
  // Those that the last batch points at.
  std::deque<std::string> problems_;
};

}  // namespace

ReaderMaker GlueJsonReaders(json::GlueReading reading) {
  return [reading = std::move(reading)](const plan::Schema& schema,
                                        const std::vector<size_t>& columns, Flaws& /*flaws*/) {
    return std::make_unique<GlueJsonReader>(reading, FieldsAt(schema, columns));
  };
}

void SetUpGlueJson(TextScan& scan, const json::GlueReading& reading,
                   const formats::text::Crew& crew) {
  SetRecipe(scan, {reading});
  Findings all;
  formats::text::Survey(scan.input, crew, [&](formats::text::Chunk& chunk) {
    return [&all, findings = LookAt(chunk, reading)] { all.Merge(findings); };
  });
  if (all.errors > 0) {
    Warn(Format("Malformed records that were dropped: {}. For example, {}.", all.errors,
                all.first_problem));
  } else if (!reading.path.empty() && all.shape.traits() == 0) {
    Warn("The jsonPath found no records.");
  }
  scan.schema = GlueFieldsOf(all.shape);
}

}  // namespace calve::exec
