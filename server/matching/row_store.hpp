// Stores rows of bytes, each of any length, and finds them again by number.
#pragma once

#include <span>
#include <string_view>

#include "common/geometry/box.hpp"
#include "server/matching/spill.hpp"

namespace teravox {

class RowStore {
 public:
  explicit RowStore(SpillBudget memory_budget)
      : bytes_(memory_budget / 2), ends_(memory_budget / 2) {}

  void add(std::string_view row) {
    if (rows_ == even_rows_ && (rows_ == 0 || std::ssize(row) == even_bytes_)) {
      even_bytes_ = std::ssize(row);
      ++even_rows_;
    } else {
      note_end(std::ssize(row));
    }
    ++rows_;
    bytes_.append(row.data(), std::ssize(row));
  }

  [[nodiscard]] bool is_in_memory() const { return bytes_.is_in_memory() && ends_.is_in_memory(); }
  [[nodiscard]] Index longest_row() const { return greater(even_bytes_, longest_uneven_); }

  /// Starts to bring rows into the processor's cache, if the store is in memory.
  void prefetch(std::span<const Index> numbers) const;

  /// Use a reader only after the last row has been added.
  class Reader {
   public:
    Reader(const RowStore& store, Spill::Access access)
        : store_(store), bytes_(store.bytes_, access), ends_(store.ends_, access) {}

    /// The view is valid until the next call. A store without any rows gives empty ones.
    std::string_view row(Index number) {
      if (number < store_.even_rows_ || store_.rows_ == 0)
        return bytes_.view(number * store_.even_bytes_, store_.even_bytes_);
      const Range place = place_of_uneven(number);
      return bytes_.view(place.begin, place.size());
    }

   private:
    Range place_of_uneven(Index number);

    const RowStore& store_;
    Spill::Reader bytes_;
    Spill::Reader ends_;
  };

 private:
  void note_end(Index row_bytes);

  Spill bytes_;
  /// Rows of numbers are all equally long, so ends are kept only from the first row that differs.
  Spill ends_;
  Index rows_ = 0;
  Index even_rows_ = 0;
  Index even_bytes_ = 0;
  Index longest_uneven_ = 0;
};

}  // namespace teravox
