// Packs values for another rank. All ranks run one binary, so the format needs no versions or tags.
#pragma once

#include <concepts>
#include <cstring>
#include <tuple>
#include <type_traits>

#include "common/base/error.hpp"
#include "common/base/raw_vector.hpp"

namespace teravox {

/// Stands for any member when a struct's members are counted.
struct AnyMember {
  template <class T>
  operator T() const;  // NOLINT(*-explicit-constructor)
};

template <class T, class... Members>
consteval std::size_t member_count() {
  if constexpr (requires { T{Members()..., AnyMember()}; }) {
    return member_count<T, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

/// Calls `visit` with all the members of a plain struct. None can be forgotten, since a structured
/// binding of the wrong length does not compile.
template <class T>
void with_members(T& value, auto& visit) {
  constexpr std::size_t count = member_count<T>();
  static_assert(count <= 9, "group some of the members in a struct of their own");
#define TERAVOX_BIND(length, ...)    \
  if constexpr (count == (length)) { \
    auto& [__VA_ARGS__] = value;     \
    visit(__VA_ARGS__);              \
  }
  TERAVOX_BIND(1, a)
  TERAVOX_BIND(2, a, b)
  TERAVOX_BIND(3, a, b, c)
  TERAVOX_BIND(4, a, b, c, d)
  TERAVOX_BIND(5, a, b, c, d, e)
  TERAVOX_BIND(6, a, b, c, d, e, f)
  TERAVOX_BIND(7, a, b, c, d, e, f, g)
  TERAVOX_BIND(8, a, b, c, d, e, f, g, h)
  TERAVOX_BIND(9, a, b, c, d, e, f, g, h, i)
#undef TERAVOX_BIND
}

/// A value travels as its bytes if it is trivially copyable. Otherwise a list travels element by
/// element, and a plain struct member by member.
template <class Derived>
class Archive {
 public:
  void operator()(auto&... values) { (visit(values), ...); }

 private:
  Archive() = default;
  friend Derived;

  template <class T>
  void visit(T& value) {
    auto& self = static_cast<Derived&>(*this);
    if constexpr (std::is_empty_v<T>) {
      return;
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      self.transfer(&value, sizeof value);
    } else if constexpr (std::is_aggregate_v<T>) {
      if constexpr (requires { std::tuple_size<T>::value; }) {
        std::apply(*this, value);
      } else {
        with_members(value, *this);
      }
    } else {
      std::size_t size = value.size();
      visit(size);
      if (size != value.size()) value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        if (size > 0) self.transfer(value.data(), size * sizeof(typename T::value_type));
      } else {
        for (auto& element : value) visit(element);
      }
    }
  }
};

/// With a null target, a Packer only measures the size.
struct Packer : Archive<Packer> {
  explicit Packer(std::byte* start) : target(start) {}
  void transfer(const void* value, std::size_t bytes) {
    if (target != nullptr) std::memcpy(target + size, value, bytes);
    size += bytes;
  }
  std::byte* target;
  std::size_t size = 0;
};

struct Unpacker : Archive<Unpacker> {
  explicit Unpacker(const Bytes& bytes) : source(bytes) {}
  void transfer(void* value, std::size_t bytes) {
    if (bytes > source.size() - used)
      throw Error("internal error: a message between ranks is too short");
    std::memcpy(value, source.data() + used, bytes);
    used += bytes;
  }
  const Bytes& source;
  std::size_t used = 0;
};

template <class T>
Bytes pack(const T& value) {
  // One walk over the members serves both directions, and packing changes nothing.
  T& fields = const_cast<T&>(value);  // NOLINT(*-const-cast)
  Packer measurer(nullptr);
  measurer(fields);
  Bytes bytes(measurer.size);
  Packer packer(bytes.data());
  packer(fields);
  return bytes;
}

template <class T>
T unpack(const Bytes& bytes) {
  T value{};
  Unpacker unpacker(bytes);
  unpacker(value);
  return value;
}

}  // namespace teravox
