#include "tests/emulator/guarded_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace emulator {
namespace {

constexpr std::size_t guard_bytes = 65536;
constexpr std::size_t page_bytes = 4096;
constexpr std::byte slack_pattern{0xa5};
/// As a float this is 1.7e38, and as an integer it is huge: no sum or maximum survives it.
constexpr std::byte garbage{0x7e};

std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

std::byte* reserve(std::size_t bytes) {
  void* mapping =
      mmap(nullptr, bytes + 2 * guard_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(mapping) + guard_bytes;
}

}  // namespace

GuardedMemory::GuardedMemory(std::size_t bytes)
    : size_(bytes),
      usable_(rounded_up(bytes, page_bytes)),
      pages_(reserve(usable_)),
      data_(pages_ + usable_ - rounded_up(bytes, 16)) {
  set_open(true);
  std::fill_n(pages_, usable_, slack_pattern);
  scramble();
}

GuardedMemory::~GuardedMemory() { munmap(pages_ - guard_bytes, usable_ + 2 * guard_bytes); }

bool GuardedMemory::holds(const void* place, std::size_t bytes) const {
  const auto* first = static_cast<const std::byte*>(place);
  return first >= data_ && first + bytes <= data_ + size_;
}

void GuardedMemory::set_open(bool open) {
  if (mprotect(pages_, usable_, open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) std::abort();
}

void GuardedMemory::scramble() { std::fill_n(data_, size_, garbage); }

bool GuardedMemory::intact() const {
  const auto untouched = [](std::byte byte) { return byte == slack_pattern; };
  return std::all_of(pages_, data_, untouched) &&
         std::all_of(data_ + size_, pages_ + usable_, untouched);
}

}  // namespace emulator
