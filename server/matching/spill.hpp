// Stores bytes that are written once and then read. They stay in memory up to a budget, and the
// rest go to a temporary file that has no name.
#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/host_device.hpp"
#include "common/host/descriptor.hpp"
#include "server/teams/residency.hpp"

namespace teravox {

/// A Spill keeps at most `bytes` in memory, and only as much as the limit on memory has room for.
struct SpillBudget {
  Residency* residency;
  Index bytes;

  [[nodiscard]] SpillBudget operator/(Index shares) const { return {residency, bytes / shares}; }
  [[nodiscard]] SpillBudget share(Index some, Index shares) const {
    return {residency, bytes / shares * some};
  }
};

/// Returns how much more the scratch folder can take.
Index room_to_spill(const std::string& scratch);

class Spill {
 public:
  explicit Spill(SpillBudget memory_budget);

  /// Returns the offset at which the bytes start.
  [[gnu::always_inline]] Index append(const void* bytes, Index count) {
    const Index used = size_ & (block_bytes_ - 1);
    if (used == 0 || used + count >= block_bytes_) return append_across_blocks(bytes, count);
    std::memcpy(last_.get() + used, bytes, static_cast<std::size_t>(count));
    size_ += count;
    return size_ - count;
  }
  /// Any number of threads may read, once nothing more is appended.
  void read(Index start, void* bytes, Index count) const;

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool is_in_memory() const { return !file_.is_open(); }

  /// GCC would drop the call of a function that does nothing but prefetch.
  [[gnu::always_inline]] void prefetch(Index offset) const {
    if (const std::byte* const kept = block_in_memory(block_of(offset)))
      __builtin_prefetch(kept + (offset & (block_bytes_ - 1)));
  }

  enum class Access : std::uint8_t { random, rising };

  /// Shows bytes in place if they are in memory. For rising offsets it reads the file ahead.
  class Reader {
   public:
    Reader(const Spill& spill, Access access) : spill_(spill), access_(access) {}

    /// The view is valid until the next call.
    std::string_view view(Index start, Index count) {
      if (count == 0) return {};
      if (start < window_start_ || start + count > window_start_ + std::ssize(window_))
        move_window(start, count);
      return {&window_[start - window_start_], static_cast<std::size_t>(count)};
    }

   private:
    void move_window(Index start, Index count);

    const Spill& spill_;
    Access access_;
    Index window_start_ = 0;
    std::string_view window_;
    std::string copy_;
  };

 private:
  Index append_across_blocks(const void* bytes, Index count);
  void put_away_last_block();
  /// Returns null for a block that is in the file.
  [[nodiscard]] const std::byte* block_in_memory(Index block) const {
    if (block < std::ssize(blocks_)) return blocks_[block].get();
    return block == block_of(size_) ? last_.get() : nullptr;
  }
  [[nodiscard]] Index block_of(Index offset) const {
    return offset >> std::countr_zero(static_cast<std::uint64_t>(block_bytes_));
  }

  SpillBudget memory_budget_;
  Index block_bytes_;  ///< This is a power of two.
  std::vector<std::shared_ptr<std::byte>> blocks_;
  std::shared_ptr<std::byte> last_;
  std::vector<Charge> charges_;
  Descriptor file_;
  Index size_ = 0;
};

}  // namespace teravox
