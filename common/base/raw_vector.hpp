// A vector for large buffers that are about to be overwritten.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace teravox {

/// Aligns to a cache line, and leaves new elements unset, since zeroing them costs an extra pass.
template <class T>
struct RawAllocator {
  using value_type = T;
  static constexpr std::align_val_t alignment{64};

  RawAllocator() = default;
  template <class U>
  explicit RawAllocator(const RawAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), alignment));
  }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, alignment); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  template <class U, class From>
  void construct(U* place, From&& from) {
    std::construct_at(place, std::forward<From>(from));
  }

  friend bool operator==(const RawAllocator&, const RawAllocator&) = default;
};

template <class T>
using RawVector = std::vector<T, RawAllocator<T>>;

using Bytes = RawVector<std::byte>;

/// Appends `some` to `all`. If `all` is empty, it takes over the memory and copies nothing.
template <class T>
void append(RawVector<T>& all, RawVector<T> some) {
  if (all.empty()) return all.swap(some);
  all.insert(all.end(), some.begin(), some.end());
}

}  // namespace teravox
