// Reads boxes from an array of numbers that lies in a file without compression.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/astro/axes.hpp"
#include "common/base/raw_vector.hpp"
#include "common/formats/cubes/decoding.hpp"
#include "common/geometry/box.hpp"
#include "common/host/thread_pool.hpp"

namespace teravox {

/// A thread reads this many voxels at a time, so that it decodes from its own cache.
inline constexpr Index piece_voxels = Index{1} << 15;

/// Where a box's voxels go. The first goes to `first`, and the stride of x is 1.
struct Destination {
  Box box;
  float* first;
  Voxel strides;

  [[nodiscard]] Destination part(const Box& inner) const {
    return {inner, first + dot(inner.begin - box.begin, strides), strides};
  }
};

/// Each thread has its own.
struct ReadingScratch {
  Bytes stored;
  RawVector<float> decoded;
  RawVector<float> gathered;

  /// Has `fill` write a small box in the cache, and then moves that to its place. Memory takes
  /// that twice as fast as it takes the short rows of a tile.
  void gather(const Destination& to, const std::function<void(const Destination&)>& fill);
};

using ByteSource = std::function<void(Index offset, std::span<std::byte> bytes)>;

/// Says where a cube's voxels lie in an array, counting values.
struct ArrayLayout {
  Index first = 0;  ///< This is the place that voxel 0, 0, 0 has, or would have.
  Voxel strides;
  AxisOrder order = memory_order;

  [[nodiscard]] Index place_of(Voxel voxel) const { return first + dot(voxel, strides); }
  /// Returns the number of values from a box's first voxel to its last.
  [[nodiscard]] Index span_of(const Box& box) const {
    return dot(box.shape() - Voxel{1, 1, 1}, strides) + 1;
  }
};

/// Returns the layout of a whole image.
inline ArrayLayout layout_of(const AxisMap& axes) {
  return {axes.first_value(), axes.strides(axes.lengths), axes.order()};
}
/// Returns the layout of just a box, with its axes in the file's order.
ArrayLayout layout_of_part(const AxisMap& axes, const Box& box);

struct StoredArray {
  ByteSource source;
  Index first_byte = 0;
  Encoding encoding;

  void read(const ArrayLayout& layout, const Destination& to, ReadingScratch& scratch) const;
};

/// Decodes a box from an array that is in memory. `stored` is its first voxel.
void decode_box(const Encoding& encoding, const std::byte* stored, const ArrayLayout& layout,
                const Destination& to, RawVector<float>& scratch);

/// Blanks the voxels whose bits are clear. `source` gives the bits in the order of the layout.
void apply_stored_mask(const ByteSource& source, const ArrayLayout& layout, const Destination& to,
                       ReadingScratch& scratch);

/// Shares the pieces of a box out among a pool's threads.
class PieceReader {
 public:
  using Read = std::function<void(const Destination& piece, ReadingScratch& scratch)>;

  void read(const std::vector<Box>& pieces, const Destination& to, ThreadPool& pool,
            const Read& read_piece, bool is_parallel = true);

 private:
  std::vector<ReadingScratch> scratch_;
};

}  // namespace teravox
