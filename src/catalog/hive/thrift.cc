#include "catalog/hive/thrift.h"

#include <algorithm>

#include "catalog/requests.h"

namespace calve::catalog::hive {
namespace {

constexpr int kDeepestNesting = 64;
constexpr size_t kUuidBytes = 16;

Error MalformedReply(std::string_view cause) {
  return {kCatalogUnavailable, "its reply is not valid Thrift: {}", cause};
}

// Zero unless it is a number.
size_t WidthOf(WireType type) {
  switch (type) {
    case WireType::kBool:
    case WireType::kByte:
      return 1;
    case WireType::kI16:
      return 2;
    case WireType::kI32:
      return 4;
    case WireType::kDouble:
    case WireType::kI64:
      return 8;
    default:
      return 0;
  }
}

int64_t ReadBigEndian(const ByteSource& source, size_t width) {
  uint64_t bits = 0;
  for (const char byte : source(width)) {
    bits = (bits << 8) | static_cast<uint8_t>(byte);
  }
  const size_t unused = 64 - (8 * width);
  return static_cast<int64_t>(bits << unused) >> unused;
}

void AppendBigEndian(std::string& bytes, uint64_t bits, size_t width) {
  while (width-- > 0) {
    bytes.push_back(static_cast<char>(bits >> (8 * width)));
  }
}

WireType ReadWireType(const ByteSource& source) { return static_cast<WireType>(source(1)[0]); }

void AppendWireType(std::string& bytes, WireType type) { bytes.push_back(static_cast<char>(type)); }

size_t ReadWireSize(const ByteSource& source) {
  const int64_t size = ReadBigEndian(source, 4);
  if (size < 0) {
    throw MalformedReply("a size is negative");
  }
  return size;
}

}  // namespace

Value Value::Scalar(WireType type, int64_t number) {
  Value value;
  value.type_ = type;
  value.number_ = number;
  return value;
}

Value Value::Text(std::string_view text) {
  Value value = Scalar(WireType::kString, 0);
  value.text_ = text;
  return value;
}

Value Value::Struct(std::initializer_list<Field> fields) {
  Value value;
  for (const auto& [id, field] : fields) {
    value.Set(id, field);
  }
  return value;
}

Value Value::List(WireType element_type, std::vector<Value> elements) {
  Value value = Scalar(WireType::kList, 0);
  value.element_type_ = element_type;
  value.children_ = std::move(elements);
  return value;
}

Value Value::TextList(const std::vector<std::string>& texts) {
  Value value = List(WireType::kString, {});
  for (const std::string& text : texts) {
    value.children_.push_back(Text(text));
  }
  return value;
}

Value Value::TextMap(const Properties& entries) {
  Value value = Scalar(WireType::kMap, 0);
  value.key_type_ = WireType::kString;
  value.element_type_ = WireType::kString;
  for (const auto& [key, text] : entries) {
    value.children_.push_back(Text(key));
    value.children_.push_back(Text(text));
  }
  return value;
}

Value Value::Read(WireType type, const ByteSource& source, int depth) {
  if (depth > kDeepestNesting) {
    throw MalformedReply("it nests too deeply");
  }
  Value value = Scalar(type, 0);
  if (const size_t width = WidthOf(type); width > 0) {
    value.number_ = ReadBigEndian(source, width);
  } else if (type == WireType::kString || type == WireType::kUuid) {
    value.text_ = source(type == WireType::kUuid ? kUuidBytes : ReadWireSize(source));
  } else if (type == WireType::kStruct) {
    value.ReadFields(source, depth + 1);
  } else if (type == WireType::kMap || type == WireType::kSet || type == WireType::kList) {
    value.ReadElements(source, depth + 1);
  } else {
    throw MalformedReply(Format("there is no type {}", std::to_underlying(type)));
  }
  return value;
}

void Value::ReadFields(const ByteSource& source, int depth) {
  for (WireType type = ReadWireType(source); type != WireType::kStop; type = ReadWireType(source)) {
    ids_.push_back(static_cast<int16_t>(ReadBigEndian(source, 2)));
    children_.push_back(Read(type, source, depth));
  }
}

// Nothing is reserved, since the size may be false.
void Value::ReadElements(const ByteSource& source, int depth) {
  if (type_ == WireType::kMap) {
    key_type_ = ReadWireType(source);
  }
  element_type_ = ReadWireType(source);
  for (size_t remaining = ReadWireSize(source); remaining > 0; --remaining) {
    if (type_ == WireType::kMap) {
      children_.push_back(Read(key_type_, source, depth));
    }
    children_.push_back(Read(element_type_, source, depth));
  }
}

void Value::AppendTo(std::string& bytes) const {
  if (const size_t width = WidthOf(type_); width > 0) {
    AppendBigEndian(bytes, number_, width);
  } else if (type_ == WireType::kUuid) {
    bytes += text_;
  } else if (type_ == WireType::kString) {
    AppendBigEndian(bytes, text_.size(), 4);
    bytes += text_;
  } else if (type_ == WireType::kStruct) {
    for (size_t i = 0; i < ids_.size(); ++i) {
      AppendWireType(bytes, children_[i].type_);
      AppendBigEndian(bytes, ids_[i], 2);
      children_[i].AppendTo(bytes);
    }
    AppendWireType(bytes, WireType::kStop);
  } else {
    const bool is_map = type_ == WireType::kMap;
    if (is_map) {
      AppendWireType(bytes, key_type_);
    }
    AppendWireType(bytes, element_type_);
    AppendBigEndian(bytes, children_.size() / (is_map ? 2 : 1), 4);
    for (const Value& child : children_) {
      child.AppendTo(bytes);
    }
  }
}

const Value& Value::operator[](int16_t id) const {
  static const Value kMissing;
  const auto found = std::ranges::find(ids_, id);
  return found == ids_.end() ? kMissing : children_[found - ids_.begin()];
}

bool Value::Has(int16_t id) const { return std::ranges::contains(ids_, id); }

void Value::Set(int16_t id, Value value) {
  if (type_ != WireType::kStruct) {
    throw Error(kCatalogRefused,
                "An entry in the Hive metastore is not what Hive's API describes.");
  }
  Erase(id);
  ids_.push_back(id);
  children_.push_back(std::move(value));
}

void Value::Erase(int16_t id) {
  if (const auto found = std::ranges::find(ids_, id); found != ids_.end()) {
    children_.erase(children_.begin() + (found - ids_.begin()));
    ids_.erase(found);
  }
}

std::vector<std::string> Value::texts() const {
  std::vector<std::string> texts;
  texts.reserve(children_.size());
  for (const Value& element : children_) {
    texts.push_back(element.text_);
  }
  return texts;
}

Properties Value::text_map() const {
  Properties entries;
  for (size_t i = 0; i + 1 < children_.size(); i += 2) {
    entries[children_[i].text_] = children_[i + 1].text_;
  }
  return entries;
}

}  // namespace calve::catalog::hive
