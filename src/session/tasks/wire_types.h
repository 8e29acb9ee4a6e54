#pragma once

#include <string>
#include <variant>
#include <vector>

#include "common/variant.h"
#include "plan/char_type.h"
#include "session/ingest/pattern_reader.h"
#include "session/tasks/task.h"
#include "session/tasks/wire.h"

// The codecs of the classes in a task that are not plain structs.
namespace calve::session::wire {

// For a member that the task does not need.
template <typename T>
struct LeftOut {
  static void Put(Writer& /*out*/, const T& /*value*/) {}
  static T Take(Reader& /*in*/) { return {}; }
};

// A plan that calls Python or has a subquery stays on the driver.
template <>
struct Codec<plan::PythonReference> : LeftOut<plan::PythonReference> {};
template <>
struct Codec<plan::bound::RelationPtr> : LeftOut<plan::bound::RelationPtr> {};
template <>
struct Codec<std::shared_ptr<const plan::PythonSettings>>
    : LeftOut<std::shared_ptr<const plan::PythonSettings>> {};

// storage::AddBucket has put its keys in its place.
template <>
struct Codec<std::shared_ptr<storage::aws::KeySource>>
    : LeftOut<std::shared_ptr<storage::aws::KeySource>> {};

template <>
struct Codec<TimeZone> {
  static void Put(Writer& out, const TimeZone& zone) { out.Put(zone.name()); }
  static TimeZone Take(Reader& in) { return TimeZone::Named(in.Take<std::string>()); }
};

template <>
struct Codec<Error> {
  static void Put(Writer& out, const Error& error) {
    out.Put(error.error_class(), error.message(), error.hint());
  }
  static Error Take(Reader& in) {
    const auto error_class = in.Take<std::string>();
    Error error(error_class, "{}", in.Take<std::string>());
    return std::move(error).WithHint(in.Take<std::string>());
  }
};

template <>
struct Codec<DateTimePattern> {
  static void Put(Writer& out, const DateTimePattern& pattern) {
    out.Put(pattern.text(), pattern.use());
  }
  static DateTimePattern Take(Reader& in) {
    return {in.Take<std::string>(), in.Take<DateTimePattern::Use>()};
  }
};

template <>
struct Codec<plan::DataType> {
  static void Put(Writer& out, const plan::DataType& type) {
    out.Put(type.kind(), type.precision(), type.scale(), type.fields());
  }
  static plan::DataType Take(Reader& in) {
    using enum plan::TypeKind;
    const auto kind = in.Take<plan::TypeKind>();
    const auto first = in.Take<int>();
    const auto second = in.Take<int>();
    auto fields = in.Take<std::vector<plan::Field>>();
    switch (kind) {
      case kDecimal:
        return plan::DataType::Decimal(first, second);
      case kString:
        return plan::CharType(first << 8 | second);
      case kYearMonthInterval:
      case kDayTimeInterval:
        return plan::DataType::Interval(static_cast<plan::IntervalUnit>(first),
                                        static_cast<plan::IntervalUnit>(second));
      default:
        return kind >= kArray ? plan::DataType(kind).WithFields(std::move(fields)) : kind;
    }
  }
};

template <>
struct Codec<iceberg::Literal> {
  using Literal = iceberg::Literal;
  using Contents = std::variant<std::monostate, bool, int64_t, double, Int128, std::string>;

  static void Put(Writer& out, const Literal& value) { out.Put(ContentsOf(value)); }
  static Literal Take(Reader& in) {
    return Match(
        in.Take<Contents>(), [](std::monostate) { return Literal(); },
        [](bool value) { return Literal::Boolean(value); },
        [](int64_t value) { return Literal::Integer(value); },
        [](double value) { return Literal::Floating(value); },
        [](Int128 value) { return Literal::Decimal(value); },
        [](std::string value) { return Literal::Bytes(std::move(value)); });
  }

 private:
  static Contents ContentsOf(const Literal& value) {
    using enum iceberg::TypeKind;
    if (value.is_null()) {
      return {};
    }
    if (value.Fits({kBoolean})) {
      return value.boolean();
    }
    if (value.Fits({kLong})) {
      return value.integer();
    }
    if (value.Fits({kDouble})) {
      return value.floating();
    }
    return value.Fits({kBinary}) ? Contents(value.bytes()) : Contents(value.decimal());
  }
};

template <>
struct Codec<exec::MomentPatterns> {
  static void Put(Writer& out, const exec::MomentPatterns& patterns) {
    using enum plan::TypeKind;
    std::vector<plan::Value> texts;
    for (const plan::TypeKind kind : {kDate, kTimestamp, kTimestampNtz}) {
      const DateTimePattern* pattern = patterns.For(kind);
      texts.push_back(pattern != nullptr ? plan::Value{pattern->text()} : plan::Value());
    }
    out.Put(texts);
  }
  static exec::MomentPatterns Take(Reader& in) {
    return {in.Take<std::vector<plan::Value>>(), DateTimePattern::Use::kParsing};
  }
};

template <>
struct Codec<formats::csv::PatternParser> {
  static void Put(Writer& out, const formats::csv::PatternParser& parser) {
    const auto* reader = parser.target<PatternReader>();
    Check(reader != nullptr, "A load's patterns are PatternReaders");
    out.Put(*reader);
  }
  static formats::csv::PatternParser Take(Reader& in) { return in.Take<PatternReader>(); }
};

// Only whether there is one. The task puts its own in the place of this.
template <>
struct Codec<formats::RejectHandler> {
  static void Put(Writer& out, const formats::RejectHandler& handler) {
    out.Put(handler != nullptr);
  }
  static formats::RejectHandler Take(Reader& in) {
    const formats::RejectHandler placeholder = [](const formats::RejectedRows& /*rows*/) {
      throw InternalError("A task's bad rows have nowhere to go");
    };
    return in.Take<bool>() ? placeholder : nullptr;
  }
};

}  // namespace calve::session::wire
