#include "iceberg/avro/binary.h"

#include "common/uuid.h"

namespace calve::iceberg::avro {

Error Malformed(std::string_view sentence) { return {"INVALID_TABLE_METADATA", "{}", sentence}; }

void Decoder::ThrowWrongType() {
  throw Malformed("A field does not have the type that Iceberg specifies.");
}

void Decoder::ThrowCutShort() { throw Malformed("It ends in the middle of a value."); }

int64_t Decoder::LongOfSeveralBytes() {
  uint64_t zigzag = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(Take(1).front());
    zigzag |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) {
      return static_cast<int64_t>(zigzag >> 1 ^ -(zigzag & 1));
    }
  }
  throw Malformed("A number is longer than 64 bits.");
}

uint64_t Decoder::NextBlock() {
  const int64_t stated = Long();
  if (stated < 0) {
    Long();  // The block's size in bytes.
  }
  const uint64_t count = stated < 0 ? -static_cast<uint64_t>(stated) : stated;
  if (count > bytes_.size()) {
    throw Malformed("It ends in the middle of a list.");
  }
  return count;
}

const Node* Decoder::ResolveUnion(const Node& type) {
  const auto branch = static_cast<uint64_t>(Long());
  Expect(branch < type.children.size());
  return Resolve(*type.children[branch].type);
}

Literal Decoder::Value(const Node& type) {
  switch (type.kind) {
    case Kind::kBoolean:
      return DecodeLiteral(Take(1), {TypeKind::kBoolean});
    case Kind::kInt:
    case Kind::kLong:
      return Literal::Integer(Long());
    case Kind::kFloat:
    case Kind::kDouble:
      return DecodeLiteral(Take(type.kind == Kind::kFloat ? 4 : 8), {TypeKind::kDouble});
    default:
      break;
  }
  std::string bytes = Text(type);
  if (type.logical_type == "decimal") {
    return DecodeLiteral(bytes, Type::Decimal(kMaxDecimalPrecision, 0));
  }
  if (const auto uuid = type.logical_type == "uuid" ? ParseUuid(bytes) : std::nullopt) {
    bytes.assign(uuid->begin(), uuid->end());
  }
  return Literal::Bytes(std::move(bytes));
}

void Decoder::Skip(const Node& type) {
  switch (type.kind) {
    case Kind::kRecord:
      Record(type, [this](const Child&, const Node& field) { Skip(field); });
      break;
    case Kind::kArray:
      Array(type, [this](const Node& item) { Skip(item); });
      break;
    case Kind::kMap:
      while (uint64_t count = NextBlock()) {
        for (; count > 0; --count) {
          Bytes();
          if (const Node* value = Resolve(*type.children.front().type)) {
            Skip(*value);
          }
        }
      }
      break;
    case Kind::kEnum:
      Long();
      break;
    default:
      Value(type);
  }
}

void Encoder::Long(int64_t value) {
  uint64_t zigzag = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
  for (; zigzag >= 0x80; zigzag >>= 7) {
    bytes_ += static_cast<char>(zigzag | 0x80);
  }
  bytes_ += static_cast<char>(zigzag);
}

void Encoder::Bytes(std::string_view bytes) {
  Long(std::ssize(bytes));
  Raw(bytes);
}

void Encoder::Value(const Literal& value, const Type& type) {
  switch (type.kind) {
    case TypeKind::kInt:
    case TypeKind::kLong:
    case TypeKind::kDate:
    case TypeKind::kTime:
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampTz:
      Long(value.integer());
      break;
    case TypeKind::kString:
    case TypeKind::kBinary:
      Bytes(value.bytes());
      break;
    case TypeKind::kDecimal:
      for (int byte = DecimalByteWidth(type.precision) - 1; byte >= 0; --byte) {
        bytes_ += static_cast<char>(value.decimal() >> (8 * byte));
      }
      break;
    default:
      Raw(EncodeLiteral(value, type));
  }
}

void Encoder::OptionalLong(std::optional<int64_t> value) {
  if (Present(value.has_value())) {
    Long(*value);
  }
}

void Encoder::OptionalBytes(const std::optional<std::string>& bytes) {
  if (Present(bytes.has_value())) {
    Bytes(*bytes);
  }
}

}  // namespace calve::iceberg::avro
