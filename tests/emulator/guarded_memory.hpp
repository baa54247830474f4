// Memory that detects overruns, and any access while it is closed.
#pragma once

#include <cstddef>

namespace emulator {

/// The memory starts out as garbage, between inaccessible pages. It ends as close to them as
/// 16-byte alignment allows. The unused bytes on both sides hold a pattern that reveals writes.
class GuardedMemory {
 public:
  explicit GuardedMemory(std::size_t bytes);
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool holds(const void* place, std::size_t bytes) const;

  /// While the memory is closed, any access ends the process with SIGSEGV.
  void set_open(bool open);
  void scramble();
  /// Returns whether the unused bytes still hold their pattern. The memory must be open.
  [[nodiscard]] bool intact() const;

 private:
  std::size_t size_;
  std::size_t usable_;
  std::byte* pages_;
  std::byte* data_;
};

}  // namespace emulator
