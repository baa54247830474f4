// Turns rows along x into rows along y, for rays that run along x.

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Copies source[y * stride + x] to target[x * pitch + y]. `x_count` is rounded up to a multiple of
/// four, in the source and in the target.
inline void transpose_rows(const float* source, Index stride, Index x_count, Index y_count,
                           float* HWY_RESTRICT target, Index pitch) {
  Index y = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; y + lanes <= y_count; y += lanes) {
    for (Index x = 0; x < x_count; x += 4) {
      const auto row = [&](Index number) HWY_ATTR {
        return load_fours(floats, source + (y + number) * stride + x, stride);
      };
      const Fours columns = transposed({row(0), row(1), row(2), row(3)});
      float* const to = target + x * pitch + y;
      store(columns.a, to);
      store(columns.b, to + pitch);
      store(columns.c, to + 2 * pitch);
      store(columns.d, to + 3 * pitch);
    }
  }
#endif
  for (; y < y_count; ++y) {
    for (Index x = 0; x < x_count; ++x) target[x * pitch + y] = source[y * stride + x];
  }
}

/// Holds two voxel rows of a slab, transposed, while it transposes the next. A voxel row is all of
/// x and y at one z.
class TransposedRows {
 public:
  /// A slab has up to this many layers of bricks. Reading one layer at a time would take a single
  /// cache line from each row, and would wait for the memory at every one. Thicker slabs would
  /// not fit in the cache.
  static constexpr Index most_layers = 2;

  /// These voxels of one voxel row are transposed together.
  struct Patch {
    Range depths;
    Range columns;
  };

  TransposedRows(const VoxelView& view, Range columns)
      : view_(view),
        columns_(columns),
        pitch_((ceil_div(columns.size() + 2 * lanes, 16) | 1) * 16),
        values_(static_cast<std::size_t>(columns.empty() ? 0 : kept_rows * most_depths * pitch_),
                blank) {}

  [[nodiscard]] float* at(Index column, Index row, Index depth) {
    const auto slot = static_cast<Index>(static_cast<std::uint32_t>(row) % kept_rows);
    return values_.data() + ((depth - first_depth) * kept_rows + slot) * pitch_ + column -
           columns_.begin;
  }
  [[nodiscard]] static const float* upcoming(const float* row, Index /*count*/) { return row; }

  /// Moves on to a voxel row, and returns its patches. They start as those of the last row.
  std::vector<Patch>& plan(Index voxel_row) {
    next_row_ = voxel_row;
    fetched_ = transposed_ = 0;
    return patches_;
  }

  /// Returns how many of the planned rows along x fall to each of `parts` parts.
  [[nodiscard]] Index share_of_rows(Index parts) const {
    return ceil_div(std::ssize(patches_) * BrickGrid::side, greater<Index>(1, parts));
  }

  /// Prefetches some more of the planned rows, so that they arrive while rays are cast. Those that
  /// have arrived are transposed soon, since a cube's rows may all share a few sets of the cache.
  HWY_INLINE void advance(Index rows) {
    constexpr Index lag = 4;
    for (; (transposed_ + lag) * BrickGrid::side <= fetched_; ++transposed_)
      transpose(patches_[transposed_]);
    const Index stride = view_.stored.strides().y;
    const Index end = lesser(fetched_ + rows, std::ssize(patches_) * BrickGrid::side);
    for (; fetched_ < end; ++fetched_) {
      const Patch& patch = patches_[fetched_ / BrickGrid::side];
      const float* const row = first_of(patch) + fetched_ % BrickGrid::side * stride;
      for (Index x = 0; x < patch.depths.size(); x += 16) __builtin_prefetch(row + x, 0, 2);
      __builtin_prefetch(row + patch.depths.size() - 1, 0, 2);
    }
  }

  /// Transposes what advance() has left of the planned voxel row.
  void finish() {
    for (; transposed_ < std::ssize(patches_); ++transposed_) transpose(patches_[transposed_]);
  }

  Index first_depth = 0;

 private:
  static constexpr std::uint32_t kept_rows = 3;
  static constexpr Index most_depths = (most_layers + 2) * BrickGrid::side;

  HWY_NOINLINE void transpose(const Patch& patch) {
    transpose_rows(first_of(patch), view_.stored.strides().y, patch.depths.size(),
                   patch.columns.size(), at(patch.columns.begin, next_row_, patch.depths.begin),
                   kept_rows * pitch_);
  }

  [[nodiscard]] const float* first_of(const Patch& patch) const {
    return view_.at({patch.depths.begin, patch.columns.begin, next_row_});
  }

  const VoxelView& view_;
  Range columns_;
  Index pitch_;
  RawVector<float> values_;
  Index next_row_ = 0;
  std::vector<Patch> patches_;
  Index fetched_ = 0;     ///< This counts rows along x.
  Index transposed_ = 0;  ///< This counts patches.
};

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
