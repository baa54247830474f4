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

Range RowStore::Reader::place_of(Index number) {
  if (number < store_.even_rows_ || store_.rows_ == 0)
    return {number * store_.even_bytes_, (number + 1) * store_.even_bytes_};
  const std::string_view ends =
      ends_.view((number - store_.even_rows_) * Index{sizeof(Index)}, 2 * sizeof(Index));
  Range place;
  std::memcpy(&place.begin, ends.data(), sizeof(Index));
  std::memcpy(&place.end, &ends[sizeof(Index)], sizeof(Index));
  return place;
}

}  // namespace teravox
