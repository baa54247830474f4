// Memory that notices being misused.
#pragma once

#include <cstddef>

namespace emulator {

/// Starts out as garbage. Forbidden pages lie on both sides, as close as 16-byte alignment allows
/// at the end, and the slack before them holds a pattern.
class GuardedMemory {
 public:
  explicit GuardedMemory(std::size_t bytes);
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool holds(const void* place, std::size_t bytes) const;

  /// While it is closed, any access ends the process with SIGSEGV.
  void set_open(bool open);
  void scramble();
  /// Whether the slack still holds its pattern. The memory must be open.
  [[nodiscard]] bool intact() const;

 private:
  std::size_t size_;
  std::size_t usable_;
  std::byte* pages_;
  std::byte* data_;
};

}  // namespace emulator
