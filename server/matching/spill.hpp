// Stores bytes that are written once and then read. They stay in memory up to a budget, and the
// rest go to a temporary file that has no name.
#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/host_device.hpp"
#include "common/base/raw_vector.hpp"
#include "common/host/descriptor.hpp"
#include "server/teams/residency.hpp"

namespace teravox {

/// A Spill keeps at most `bytes` in memory, and only as much as the limit on memory has room for.
struct SpillBudget {
  Residency* residency;
  Index bytes;

  [[nodiscard]] SpillBudget operator/(Index shares) const { return {residency, bytes / shares}; }
};

/// Returns how much more the scratch folder can take.
Index room_to_spill(const std::string& scratch);

class Spill {
 public:
  explicit Spill(SpillBudget memory_budget);

  /// Returns the offset at which the bytes start.
  Index append(const void* bytes, Index count) {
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
  [[nodiscard]] const std::byte* block_in_memory(Index block) const;

  SpillBudget memory_budget_;
  Index block_bytes_;  ///< This is a power of two.
  std::vector<std::shared_ptr<std::byte>> blocks_;
  std::shared_ptr<std::byte> last_;
  std::vector<Charge> charges_;
  Descriptor file_;
  Index size_ = 0;
};

/// Sorts records into bins, each of which is a list of chunks in a Spill.
template <class Record>
class Bins {
 public:
  struct Chunk {
    Index start;
    Index count;
  };

  Bins(Index bins, SpillBudget memory_budget)
      : spill_(memory_budget), open_(static_cast<std::size_t>(bins)), chunks_(open_.size()) {}

  void add(Index bin, const Record& record) {
    RawVector<Record>& records = open_[bin];
    if (records.empty()) records.reserve(chunk_records);
    records.push_back(record);
    // There are too many bins for the hardware's prefetcher to see that each fills in order.
    __builtin_prefetch(std::to_address(records.end()) + 2, 1);
    if (records.size() == chunk_records) put_away(bin);
  }

  void add_all(Index bin, std::span<const Record> some) {
    RawVector<Record>& records = open_[bin];
    if (records.size() + some.size() > chunk_records) put_away(bin);
    if (records.empty()) records.reserve(chunk_records);
    records.resize(records.size() + some.size());
    std::memcpy(std::to_address(records.end()) - some.size(), some.data(), some.size_bytes());
    __builtin_prefetch(std::to_address(records.end()) + 64 / sizeof(Record), 1);
    if (records.size() <= chunk_records) return;
    put_away(bin);
    records.shrink_to_fit();
  }

  /// Call this after adding the last record.
  void close() {
    for (Index bin = 0; bin < std::ssize(open_); ++bin) put_away(bin);
    open_.clear();
  }

  [[nodiscard]] Index bins() const { return std::ssize(chunks_); }
  [[nodiscard]] const std::vector<Chunk>& chunks(Index bin) const { return chunks_[bin]; }

  void append_to(RawVector<Record>& records, Chunk chunk) const {
    records.resize(records.size() + static_cast<std::size_t>(chunk.count));
    spill_.read(chunk.start, std::to_address(records.end()) - chunk.count,
                chunk.count * Index{sizeof(Record)});
  }

  [[nodiscard]] Index size(Index bin) const {
    Index count = 0;
    for (const Chunk chunk : chunks(bin)) count += chunk.count;
    return count;
  }

  /// Returns a bin's records, in the order in which they were added.
  [[nodiscard]] RawVector<Record> all(Index bin) const {
    RawVector<Record> records;
    records.reserve(static_cast<std::size_t>(size(bin)));
    for (const Chunk chunk : chunks(bin)) append_to(records, chunk);
    return records;
  }

  static constexpr std::size_t chunk_records = 4096 / std::bit_ceil(sizeof(Record));

 private:
  void put_away(Index bin) {
    RawVector<Record>& records = open_[bin];
    if (!records.empty())
      chunks_[bin].push_back(
          {spill_.append(records.data(), std::ssize(records) * Index{sizeof(Record)}),
           std::ssize(records)});
    records.clear();
  }

  Spill spill_;
  std::vector<RawVector<Record>> open_;
  std::vector<std::vector<Chunk>> chunks_;
};

}  // namespace teravox
