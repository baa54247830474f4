// Turns rows along x into rows along y, for rays that run along x.

#include <array>

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Dealing out even and odd lanes log2(lanes) times transposes a square of vectors.
HWY_INLINE void transpose([[maybe_unused]] std::array<Floats, lanes>& square) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (Index round = 1; round < lanes; round *= 2) {
    std::array<Floats, lanes> dealt;
#pragma GCC unroll 8
    for (Index pair = 0; pair < lanes / 2; ++pair) {
      dealt[pair] = hn::ConcatEven(floats, square[2 * pair + 1], square[2 * pair]);
      dealt[pair + lanes / 2] = hn::ConcatOdd(floats, square[2 * pair + 1], square[2 * pair]);
    }
    square = dealt;
  }
#endif
}

/// Copies source[y * stride + x] to target[x * pitch + y]. Both counts are rounded up to whole
/// vectors in the target, and the source is read up to a vector past `x_count`.
inline void transpose_rows(const float* source, Index stride, Index x_count, Index y_count,
                           float* HWY_RESTRICT target, Index pitch) {
  for (Index y = 0; y < y_count; y += lanes) {
    for (Index x = 0; x < x_count; x += lanes) {
      std::array<Floats, lanes> square;
#pragma GCC unroll 16
      for (Index lane = 0; lane < lanes; ++lane) {
        square[lane] = load(source + lesser(y + lane, y_count - 1) * stride + x);
      }
      transpose(square);
#pragma GCC unroll 16
      for (Index lane = 0; lane < lanes; ++lane)
        store(square[lane], target + (x + lane) * pitch + y);
    }
  }
}

/// Holds the last two voxel rows of a slab, transposed. A voxel row is all of x and y at one z.
class TransposedRows {
 public:
  /// A slab has up to this many layers of bricks. Reading one layer at a time would take a single
  /// cache line from each row, and would wait for the memory at every one.
  static constexpr Index most_layers = 4;

  /// These voxels of one voxel row are transposed together.
  struct Patch {
    Range depths;
    Range columns;
  };

  TransposedRows(const VoxelView& view, Range columns)
      : view_(view),
        columns_(columns),
        pitch_((ceil_div(columns.size() + 2 * lanes, 16) | 1) * 16),
        values_(static_cast<std::size_t>(columns.empty() ? 0 : 2 * most_depths * pitch_), blank) {}

  [[nodiscard]] float* at(Index column, Index row, Index depth) {
    return values_.data() + ((row & 1) * most_depths + depth - first_depth) * pitch_ + column -
           columns_.begin;
  }
  [[nodiscard]] static const float* after(const float* row) { return row; }

  /// Returns an empty list for the patches of the next voxel row.
  std::vector<Patch>& plan(Index voxel_row) {
    next_row_ = voxel_row;
    fetched_ = 0;
    patches_.clear();
    return patches_;
  }

  /// Prefetches one of `parts` parts of the next voxel row, so that it arrives while rays are cast.
  HWY_INLINE void prefetch(Index parts) {
    const Index stride = view_.stored.strides().y;
    for (Index left = ceil_div(std::ssize(patches_) * BrickGrid::side, parts);
         left > 0 && fetched_ < std::ssize(patches_) * BrickGrid::side; --left, ++fetched_) {
      const Patch& patch = patches_[fetched_ / BrickGrid::side];
      const float* const row = first_of(patch) + fetched_ % BrickGrid::side * stride;
      for (Index x = 0; x < patch.depths.size(); x += 16) __builtin_prefetch(row + x, 0, 2);
      __builtin_prefetch(row + patch.depths.size() - 1, 0, 2);
    }
  }

  void transpose_planned() {
    for (const Patch& patch : patches_) {
      transpose_rows(first_of(patch), view_.stored.strides().y, patch.depths.size(),
                     patch.columns.size(), at(patch.columns.begin, next_row_, patch.depths.begin),
                     pitch_);
    }
  }

  Index first_depth = 0;

 private:
  static constexpr Index most_depths = (most_layers + 2) * BrickGrid::side;

  [[nodiscard]] const float* first_of(const Patch& patch) const {
    return view_.at({patch.depths.begin, patch.columns.begin, next_row_});
  }

  const VoxelView& view_;
  Range columns_;
  Index pitch_;
  RawVector<float> values_;
  Index next_row_ = 0;
  std::vector<Patch> patches_;
  Index fetched_ = 0;
};

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
