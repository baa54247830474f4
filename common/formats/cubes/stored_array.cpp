#include "common/formats/cubes/stored_array.hpp"

#include <numeric>

namespace teravox {
namespace {

/// Says whether a box is better read in halves, because of its length or the gaps in it.
bool is_scattered(const ArrayLayout& layout, const Box& box, Index value_bits) {
  // Reading through a gap this short is cheaper than another system call.
  constexpr Index cheap_gap_bytes = 4096;
  constexpr Index longest_read_bytes = Index{1} << 20;
  const Index spanned = layout.span_of(box);
  const Index gaps = box.volume() / box.shape()[layout.order[0]];
  return (spanned - box.volume()) * value_bits / 8 > gaps * cheap_gap_bytes ||
         spanned * value_bits / 8 > longest_read_bytes;
}

std::vector<Box> halves_of(const Box& box, const AxisOrder& order) {
  return cut_into_pieces(box, ceil_div(box.volume(), 2), order);
}

/// Calls `visit(place, voxel)` for each voxel, with its place after the first in the array.
template <class Visit>
void for_each_stored(const ArrayLayout& layout, const Destination& to, Visit visit) {
  const Voxel shape = to.box.shape();
  for (Voxel at; at.z < shape.z; ++at.z) {
    for (at.y = 0; at.y < shape.y; ++at.y) {
      for (at.x = 0; at.x < shape.x; ++at.x)
        visit(dot(at, layout.strides), to.first[dot(at, to.strides)]);
    }
  }
}

}  // namespace

void ReadingScratch::gather(const Destination& to,
                            const std::function<void(const Destination&)>& fill) {
  // Rows that lie a power of two apart would evict each other from the cache. Short ones do not
  // lie far enough apart for that.
  constexpr Index cache_line_voxels = 16;
  const Index padding = to.box.shape().x >= 16 * cache_line_voxels ? cache_line_voxels : 0;
  const Box room{{}, to.box.shape() + Voxel{padding, 0, 0}};
  gathered.resize(static_cast<std::size_t>(room.volume()));
  fill({to.box, gathered.data(), room.strides()});
  stream_rows(gathered.data(), {to.box.shape(), room.strides(), to.strides}, to.first);
}

ArrayLayout layout_of_part(const AxisMap& axes, const Box& box) {
  std::vector<Index> lengths;
  for (const Range range : axes.ranges(box)) lengths.push_back(range.size());
  const Voxel strides = axes.strides(lengths);
  return {-dot(box.begin, strides), strides, axes.order()};
}

void StoredArray::read(const ArrayLayout& layout, const Destination& to,
                       ReadingScratch& scratch) const {
  const Index value_bytes = encoding.value_bytes();
  if (is_scattered(layout, to.box, 8 * value_bytes)) {
    for (const Box& half : halves_of(to.box, layout.order)) read(layout, to.part(half), scratch);
    return;
  }
  const Index spanned = layout.span_of(to.box);
  const Index offset = first_byte + layout.place_of(to.box.begin) * value_bytes;
  if (encoding.bitpix == -32 && encoding.scale == 1 && encoding.zero == 0 &&
      layout.order == memory_order && spanned == to.box.volume() &&
      spanned == ArrayLayout{0, to.strides}.span_of(to.box)) {
    // The kernel's copy writes whole cache lines without fetching them first.
    source(offset, std::as_writable_bytes(std::span(to.first, spanned)));
    return decode_floats_in_place(to.first, spanned, encoding.byte_order);
  }
  scratch.stored.resize(static_cast<std::size_t>(spanned * value_bytes));
  source(offset, scratch.stored);
  decode_box(encoding, scratch.stored.data(), layout, to, scratch.decoded);
}

void decode_box(const Encoding& encoding, const std::byte* stored, const ArrayLayout& layout,
                const Destination& to, RawVector<float>& scratch) {
  if (layout.strides.x == 1)
    return decode_values(encoding, stored, {to.box.shape(), layout.strides, to.strides}, to.first);
  const Index spanned = layout.span_of(to.box);
  scratch.resize(static_cast<std::size_t>(spanned));
  decode_values(encoding, stored, {{spanned, 1, 1}, {1, 0, 0}, {1, 0, 0}}, scratch.data());
  for_each_stored(layout, to, [&](Index place, float& voxel) { voxel = scratch[place]; });
}

void apply_stored_mask(const ByteSource& source, const ArrayLayout& layout, const Destination& to,
                       ReadingScratch& scratch) {
  if (is_scattered(layout, to.box, 1)) {
    for (const Box& half : halves_of(to.box, layout.order))
      apply_stored_mask(source, layout, to.part(half), scratch);
    return;
  }
  const Index first = layout.place_of(to.box.begin);
  const Index first_bit = first % 8;
  const auto bytes = static_cast<std::size_t>(ceil_div(first_bit + layout.span_of(to.box), 8));
  Bytes& bits = scratch.stored;
  bits.resize(bytes);
  source(first / 8, bits);
  // Most of an image has nothing masked, and the short rows of a tile are slow to walk.
  constexpr std::byte all_set{0xff};
  if (std::accumulate(bits.begin(), bits.end(), all_set, std::bit_and()) == all_set) return;
  bits.resize(bytes + 8, std::byte{0});
  if (layout.strides.x == 1)
    return blank_where_clear(bits.data(), first_bit, {to.box.shape(), layout.strides, to.strides},
                             to.first);
  for_each_stored(layout, to, [&](Index place, float& voxel) {
    const auto bit = static_cast<std::size_t>(first_bit + place);
    if (((bits[bit / 8] >> bit % 8) & std::byte{1}) == std::byte{0}) voxel = blank;
  });
}

void PieceReader::read(const std::vector<Box>& pieces, const Destination& to, ThreadPool& pool,
                       const Read& read_piece, bool is_parallel) {
  scratch_.resize(static_cast<std::size_t>(pool.size()));
  // Threads take stretches far apart. In one huge page, all but one would wait while it is cleared.
  const Index parts = is_parallel ? lesser<Index>(pool.size(), std::ssize(pieces)) : 1;
  pool.for_each(parts, [&](Index part, int worker) {
    const Range mine = Range{0, std::ssize(pieces)}.share(part, parts);
    for (Index index = mine.begin; index < mine.end; ++index)
      read_piece(to.part(pieces[index]), scratch_[worker]);
  });
}

}  // namespace teravox
