// Packs values for another rank. All ranks run one binary, so the format needs no versions or tags.
#pragma once

#include <concepts>
#include <cstring>
#include <type_traits>

#include "common/base/error.hpp"
#include "common/base/raw_vector.hpp"

namespace teravox {

/// A type travels as its bytes if it is trivially copyable, as a list if it can be resized, and
/// otherwise as whatever its `fields(archive)` passes to the archive.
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
    } else if constexpr (requires { value.fields(*this); }) {
      value.fields(*this);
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

/// With nowhere to write, it only measures.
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
  // One `fields` serves both directions, and packing changes nothing.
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
