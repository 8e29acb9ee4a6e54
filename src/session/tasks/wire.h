#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "common/error.h"
#include "common/int128.h"

// Values as bytes, for another process of the same release. A struct is written member by member,
// so that no member can be forgotten. Any other class needs a Codec, or does not compile.
namespace calve::session::wire {

// Has `static void Put(Writer&, const T&)` and `static T Take(Reader&)`.
template <typename T>
struct Codec;

class Writer {
 public:
  template <typename... Values>
  void Put(const Values&... values) {
    (Codec<Values>::Put(*this, values), ...);
  }

  void PutBytes(std::string_view bytes) { bytes_ += bytes; }
  // Counts from 1. Also tells whether this is the first call for that object.
  std::pair<uint32_t, bool> NumberOf(const void* object) {
    const auto [entry, is_new] = numbers_.emplace(object, numbers_.size() + 1);
    return {entry->second, is_new};
  }

  std::string bytes() && { return std::move(bytes_); }

 private:
  std::string bytes_;
  std::map<const void*, uint32_t> numbers_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  T Take() {
    return Codec<T>::Take(*this);
  }

  std::string_view TakeBytes(size_t count) {
    Require(count <= rest_.size());
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  // By the writer's number. Null until it has been read.
  std::shared_ptr<const void>& Shared(uint32_t number) { return shared_[number]; }
  bool is_at_end() const { return rest_.empty(); }

  static void Require(bool is_sound) {
    if (!is_sound) {
      throw Error("INVALID_TASK", "A task or its result is damaged, or is from another build.")
          .WithHint("Install the same Calve on the driver and on every node.");
    }
  }

 private:
  std::string_view rest_;
  std::map<uint32_t, std::shared_ptr<const void>> shared_;
};

template <typename T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Int128>
struct Codec<T> {
  static void Put(Writer& out, const T& value) {
    out.PutBytes({reinterpret_cast<const char*>(&value), sizeof(T)});
  }
  static T Take(Reader& in) {
    T value;
    in.TakeBytes(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }
};

template <typename T>
  requires std::is_class_v<T> && std::is_aggregate_v<T>
struct Codec<T> {
  static void Put(Writer& out, const T& value) {
    Visit(value, [&](const auto&... members) { out.Put(uint8_t{sizeof...(members)}, members...); });
  }

  static T Take(Reader& in) {
    using Members = decltype(Visit(std::declval<const T&>(), ListTypes()));
    return Members::Take(in);
  }

 private:
  template <typename... Members>
  struct Types {
    static T Take(Reader& in) {
      Reader::Require(in.Take<uint8_t>() == sizeof...(Members));
      return T{in.Take<Members>()...};
    }
  };

  struct ListTypes {
    template <typename... Members>
    Types<Members...> operator()(const Members&... /*members*/) const {
      return {};
    }
  };

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wc++26-extensions"
  template <typename Visitor>
  static auto Visit(const T& value, const Visitor& visitor) {
    const auto& [... members] = value;
    return visitor(members...);
  }
#pragma GCC diagnostic pop
};

template <>
struct Codec<std::string> {
  static void Put(Writer& out, const std::string& text) {
    Check(std::in_range<uint32_t>(text.size()), "A task holds no text of 4 GiB");
    out.Put(static_cast<uint32_t>(text.size()));
    out.PutBytes(text);
  }
  static std::string Take(Reader& in) { return std::string(in.TakeBytes(in.Take<uint32_t>())); }
};

template <typename T>
struct Codec<std::optional<T>> {
  static void Put(Writer& out, const std::optional<T>& value) {
    out.Put(value.has_value());
    if (value) {
      out.Put(*value);
    }
  }
  static std::optional<T> Take(Reader& in) {
    return in.Take<bool>() ? std::optional<T>(in.Take<T>()) : std::nullopt;
  }
};

template <typename T>
struct Codec<std::vector<T>> {
  static void Put(Writer& out, const std::vector<T>& items) {
    out.Put(static_cast<uint32_t>(items.size()));
    for (const T& item : items) {
      out.Put(item);
    }
  }
  static std::vector<T> Take(Reader& in) {
    std::vector<T> items;
    for (auto count = in.Take<uint32_t>(); count > 0; --count) {
      items.push_back(in.Take<T>());
    }
    return items;
  }
};

template <typename Key, typename Value, typename Less>
struct Codec<std::map<Key, Value, Less>> {
  static void Put(Writer& out, const std::map<Key, Value, Less>& entries) {
    out.Put(static_cast<uint32_t>(entries.size()));
    for (const auto& [key, value] : entries) {
      out.Put(key, value);
    }
  }
  static std::map<Key, Value, Less> Take(Reader& in) {
    std::map<Key, Value, Less> entries;
    for (auto count = in.Take<uint32_t>(); count > 0; --count) {
      Key key = in.Take<Key>();
      entries.emplace_hint(entries.end(), std::move(key), in.Take<Value>());
    }
    return entries;
  }
};

template <typename... Kinds>
struct Codec<std::variant<Kinds...>> {
  using Variant = std::variant<Kinds...>;

  static void Put(Writer& out, const Variant& value) {
    out.Put(static_cast<uint8_t>(value.index()));
    std::visit([&](const auto& kind) { out.Put(kind); }, value);
  }
  static Variant Take(Reader& in) {
    constexpr std::array kTakers{&TakeAs<Kinds>...};
    const auto index = in.Take<uint8_t>();
    Reader::Require(index < kTakers.size());
    return kTakers[index](in);
  }

 private:
  template <typename Kind>
  static Variant TakeAs(Reader& in) {
    return Variant(std::in_place_type<Kind>, in.Take<Kind>());
  }
};

// What several pointers share is written once.
template <typename T>
struct Codec<std::shared_ptr<const T>> {
  static void Put(Writer& out, const std::shared_ptr<const T>& pointer) {
    const auto [number, is_new] = pointer ? out.NumberOf(pointer.get()) : std::pair(0U, false);
    out.Put(number);
    if (is_new) {
      out.Put(*pointer);
    }
  }
  static std::shared_ptr<const T> Take(Reader& in) {
    const auto number = in.Take<uint32_t>();
    if (number != 0 && !in.Shared(number)) {
      in.Shared(number) = std::make_shared<const T>(in.Take<T>());
    }
    return std::static_pointer_cast<const T>(in.Shared(number));
  }
};

}  // namespace calve::session::wire
