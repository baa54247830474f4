// Sorts records into bins, each of which is a list of chunks in a Spill.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/host/memory.hpp"
#include "server/matching/spill.hpp"

namespace teravox {

struct BinChunk {
  Index start;
  Index count;
};

template <class Record, Index ChunkRecords = 128>
class Bins {
 public:
  static constexpr Index chunk_records = ChunkRecords;

  Bins(Index bins, SpillBudget memory_budget)
      : spill_(memory_budget),
        open_(map_memory(static_cast<std::size_t>(bins * chunk_records) * sizeof(Record))),
        filled_(static_cast<std::size_t>(bins)),
        chunks_(filled_.size()) {}

  void add(Index bin, const Record& record) { add_within_chunk(bin, {&record, 1}); }

  /// Starts to fetch the memory to which a bin's next record goes.
  [[gnu::always_inline]] void prefetch(Index bin) const {
    __builtin_prefetch(open_place(bin, filled_[bin] + 1) - 1, 1);
  }

  void add_all(Index bin, std::span<const Record> records) {
    while (filled_[bin] + std::ssize(records) > chunk_records) {
      const auto room = static_cast<std::size_t>(chunk_records - filled_[bin]);
      add_within_chunk(bin, records.first(room));
      records = records.subspan(room);
    }
    if (!records.empty()) add_within_chunk(bin, records);
  }

  /// Call this after adding the last record.
  void close() {
    for (Index bin = 0; bin < bins(); ++bin) put_away(bin);
    open_ = nullptr;
  }

  [[nodiscard]] Index bins() const { return std::ssize(chunks_); }
  [[nodiscard]] const std::vector<BinChunk>& chunks(Index bin) const { return chunks_[bin]; }

  [[nodiscard]] Index size(Index bin) const {
    Index count = 0;
    for (const BinChunk chunk : chunks(bin)) count += chunk.count;
    return count;
  }

  void read(BinChunk chunk, Record* records) const {
    spill_.read(chunk.start, records, chunk.count * Index{sizeof(Record)});
  }

  void append_to(RawVector<Record>& records, BinChunk chunk) const {
    records.resize(records.size() + static_cast<std::size_t>(chunk.count));
    read(chunk, std::to_address(records.end()) - chunk.count);
  }

  /// Returns a bin's records, in the order in which they were added.
  [[nodiscard]] RawVector<Record> all(Index bin) const {
    RawVector<Record> records;
    records.reserve(static_cast<std::size_t>(size(bin)));
    for (const BinChunk chunk : chunks(bin)) append_to(records, chunk);
    return records;
  }

 private:
  [[nodiscard]] std::byte* open_place(Index bin, Index record) const {
    return open_.get() + (bin * chunk_records + record) * Index{sizeof(Record)};
  }

  void add_within_chunk(Index bin, std::span<const Record> records) {
    const Index filled = filled_[bin] += std::ssize(records);
    std::byte* const end = open_place(bin, filled);
    std::memcpy(end - records.size_bytes(), records.data(), records.size_bytes());
    // There are too many bins for the hardware's prefetcher to see that each fills in order.
    __builtin_prefetch(end + 64, 1);
    if (filled == chunk_records) put_away(bin);
  }

  void put_away(Index bin) {
    const Index count = std::exchange(filled_[bin], 0);
    if (count > 0)
      chunks_[bin].push_back(
          {spill_.append(open_place(bin, 0), count * Index{sizeof(Record)}), count});
  }

  Spill spill_;
  std::shared_ptr<std::byte> open_;  ///< This has room for one chunk of each bin.
  std::vector<Index> filled_;
  std::vector<std::vector<BinChunk>> chunks_;
};

}  // namespace teravox
