// Stores bytes that are written once and then read. They stay in memory up to a budget, and the
// rest go to a temporary file that has no name.
#pragma once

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
  Index append(const void* bytes, Index count);
  /// Any number of threads may read, once nothing more is appended.
  void read(Index start, void* bytes, Index count) const;

 private:
  void put_away_last_block();

  SpillBudget memory_budget_;
  Index block_bytes_;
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

  /// Call this after adding the last record.
  void close() {
    for (Index bin = 0; bin < std::ssize(open_); ++bin) put_away(bin);
    open_ = {};
  }

  [[nodiscard]] Index bins() const { return std::ssize(chunks_); }
  [[nodiscard]] const std::vector<Chunk>& chunks(Index bin) const { return chunks_[bin]; }

  void append_to(RawVector<Record>& records, Chunk chunk) const {
    records.resize(records.size() + static_cast<std::size_t>(chunk.count));
    spill_.read(chunk.start, std::to_address(records.end()) - chunk.count,
                chunk.count * Index{sizeof(Record)});
  }

  static constexpr std::size_t chunk_records = 128;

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
