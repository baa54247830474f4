#include "server/matching/row_store.hpp"

#include <cstring>

namespace teravox {

void RowStore::note_end(Index row_bytes) {
  const Index start = bytes_.size();
  if (rows_ == even_rows_) ends_.append(&start, sizeof start);
  const Index end = start + row_bytes;
  ends_.append(&end, sizeof end);
  longest_uneven_ = greater(longest_uneven_, row_bytes);
}

void RowStore::prefetch(std::span<const Index> numbers) const {
  if (rows_ == 0 || !is_in_memory()) return;
  const auto end_offset = [this](Index number) {
    return (number - even_rows_) * Index{sizeof(Index)};
  };
  for (const Index number : numbers) {
    if (number >= even_rows_) {
      ends_.prefetch(end_offset(number));
    } else {
      bytes_.prefetch(number * even_bytes_);
      bytes_.prefetch((number + 1) * even_bytes_ - 1);
    }
  }
  Reader reader(*this, Spill::Access::random);
  for (const Index number : numbers) {
    if (number >= even_rows_) __builtin_prefetch(reader.row(number).data());
  }
}

Range RowStore::Reader::place_of_uneven(Index number) {
  const std::string_view ends =
      ends_.view((number - store_.even_rows_) * Index{sizeof(Index)}, 2 * sizeof(Index));
  Range place;
  std::memcpy(&place.begin, ends.data(), sizeof(Index));
  std::memcpy(&place.end, &ends[sizeof(Index)], sizeof(Index));
  return place;
}

}  // namespace teravox
