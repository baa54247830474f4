// The rays of one band of a frame. It finds the bricks that can change them, and samples those for
// one row of rays on one plane at a time. Its user chooses the order of the rows and planes.

#include <vector>

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Returns whole cache lines, and an odd number of them, so that rows do not share cache sets.
inline Index pitch_for(Index values) { return (ceil_div(values, 16) | 1) * 16; }

/// A stretch of voxels in one row of bricks that is neither transparent nor hidden.
struct Span {
  Range voxels;
  float floor;  ///< Values up to this cannot show.
};

/// What a band has to do in one layer of bricks.
struct Layer {
  Range planes;
  Range brick_rows;
  std::vector<std::vector<Span>> spans;  ///< There is a list for each row of bricks.

  [[nodiscard]] const std::vector<Span>& spans_of(Index brick_row) const {
    return spans[brick_row - brick_rows.begin];
  }
};

/// Says how the rays of any row cross a span on one plane.
struct Crossing {
  Range rays;    ///< These count from the band's first column.
  Range voxels;  ///< The samples are mixed from these.
  Index start;   ///< This is the place among those voxels of the first vector's first ray.
  float floor;
};

/// A plane, with what all its rows share.
struct Plane {
  Index index;
  Neighbours depth;
  Neighbours cells;  ///< These are the mini-map's, in depth.
  Range rows;        ///< These rows of the band are still to do.
  Index brick_row;   ///< The crossings are those of this row of bricks.
  std::vector<Crossing> crossings;
};

template <class Shader, bool Clips>
class BandRays {
 public:
  BandRays(const RayCast& cast, const NoiseCellRows& cells, Range band, Range columns)
      : cast_(cast),
        lattice_(cast.lattice),
        grid_{cast.view.stored},
        band_(band),
        columns_(columns),
        column_voxels_(cast.part.along(lattice_.columns.axis)),
        row_voxels_(cast.part.along(lattice_.rows.axis)),
        column_bounds_(lattice_.bounds.along(lattice_.columns.axis)),
        row_bounds_(lattice_.bounds.along(lattice_.rows.axis)),
        first_stored_row_(grid_.stored.begin[lattice_.rows.axis]),
        pitch_(pitch_for(columns.size() + lanes)),
        shader_(*cast.shading, pitch_),
        rays_(static_cast<std::size_t>(band.size() * channels * pitch_)),
        line_(static_cast<std::size_t>(column_voxels_.size() + 6 * line_margin), blank) {
    for (Index row = 0; row < band.size() * channels; ++row) {
      std::fill_n(rays_.data() + row * pitch_, pitch_,
                  empty_ray(Shader::mode, static_cast<int>(row % channels)));
    }
    if (cast.clip) {
      clip_ = *cast.clip;
      noise_ = std::make_unique<NoiseRow>(clip_, cells);
    }
  }

  [[nodiscard]] Range band() const { return band_; }

  /// Returns the planes of the part in a layer of bricks.
  [[nodiscard]] Range planes_of(Index layer) const {
    const int axis = lattice_.depth_axis;
    return lattice_.planes_of(
        overlap(grid_.voxels_of(axis, {layer, layer + 1}), cast_.part.along(axis)));
  }

  /// Says whether a brick with this range could change any of these rays.
  bool affects(ValueRange brick, Range columns, Range rows) {
    columns = overlap(columns, columns_);
    rows = overlap(rows, band_);
    for (Index row = rows.begin; row < rows.end; ++row) {
      for (Index column = columns.begin; column < columns.end; column += lanes) {
        if (any(shader_.affected(rays_of(row) + (column - columns_.begin), brick))) return true;
      }
    }
    return false;
  }

  /// Describes a layer, and returns whether it has any spans.
  bool find_spans(Index number, Layer& layer) {
    const int axis = lattice_.depth_axis;
    const Range planes = layer.planes = planes_of(number);
    if (lattice_.samples_on(planes).empty()) return false;
    const LatticeAxis& across = lattice_.columns;
    const LatticeAxis& down = lattice_.rows;
    const Range brick_columns =
        grid_.bricks_of(across.axis, overlap(across.owners(columns_, planes), column_voxels_));
    layer.brick_rows = grid_.bricks_of(down.axis, overlap(down.owners(band_, planes), row_voxels_));
    layer.spans.resize(static_cast<std::size_t>(layer.brick_rows.size()));
    const Voxel strides = grid_.bricks().strides();
    const Index column_stride = strides[across.axis];
    bool found = false;
    Voxel brick;
    brick[axis] = number;
    for (Index brick_row = layer.brick_rows.begin; brick_row < layer.brick_rows.end; ++brick_row) {
      std::vector<Span>& spans = layer.spans[brick_row - layer.brick_rows.begin];
      spans.clear();
      brick[down.axis] = brick_row;
      const Range rows =
          down.rays_within(grid_.voxels_of(down.axis, {brick_row, brick_row + 1}), planes);
      const ValueRange* const ranges =
          cast_.bricks + number * strides[axis] + brick_row * strides[down.axis];
      for (Index column = brick_columns.begin; column < brick_columns.end; ++column) {
        ValueRange values = ranges[column * column_stride];
        if constexpr (Clips) values = clip_.kept(values);
        if (!shader_.shows(values)) continue;
        const Range voxels =
            overlap(grid_.voxels_of(across.axis, {column, column + 1}), column_voxels_);
        if (!affects(values, across.rays_within(voxels, planes), rows)) continue;
        // Starting a span costs more than sampling through one idle brick.
        if (spans.empty() || voxels.begin - spans.back().voxels.end > BrickGrid::side)
          spans.push_back({voxels, infinity});
        brick[across.axis] = column;
        spans.back().voxels.end = voxels.end;
        spans.back().floor = lesser(spans.back().floor, cast_.floor_of(brick));
        found = true;
      }
    }
    return found;
  }

  void start_plane(Index index, Plane& plane) const {
    plane.index = index;
    plane.depth =
        neighbours_at(lattice_.depth_position(index), lattice_.bounds.along(lattice_.depth_axis));
    if constexpr (Clips) plane.cells = clip_.map.cells_at(lattice_.depth_axis, plane.depth);
    plane.rows = overlap(lattice_.rows.rays_within(row_voxels_, index), band_);
    plane.brick_row = -1;
  }

  template <class Rows>
  HWY_INLINE void cast_row(Rows& source, const Layer& layer, Plane& plane, Index row) {
    const Index position = lattice_.rows.position(row, plane.index);
    const Index brick_row = (owner_of(position) - first_stored_row_) / BrickGrid::side;
    if (brick_row != plane.brick_row) list_crossings(layer, brick_row, plane);
    const Neighbours rows = neighbours_at(position, row_bounds_);
    for (const Crossing& crossing : plane.crossings) cast_line(source, plane, crossing, rows, row);
  }

  /// Samples those of some rays that are the band's, on one plane.
  template <class Rows>
  HWY_INLINE void cast_rectangle(Rows& source, const Plane& plane, Range columns, Range rows,
                                 float floor) {
    columns = overlap(columns, columns_);
    rows = overlap(rows, plane.rows);
    if (columns.empty()) return;
    const Crossing crossing = crossing_of(columns, plane.index, floor);
    for (Index row = rows.begin; row < rows.end; ++row) {
      cast_line(source, plane, crossing,
                neighbours_at(lattice_.rows.position(row, plane.index), row_bounds_), row);
    }
  }

  void copy_into(SubFrame& frame) {
    for (Index row = band_.begin; row < band_.end; ++row) {
      const Range all = frame.row(row).columns;
      const Range covered = overlap(all, columns_);
      for (int channel = 0; channel < channels && !covered.empty(); ++channel) {
        std::copy_n(rays_of(row) + channel * pitch_ + (covered.begin - columns_.begin),
                    covered.size(), frame.channel(row, channel) + (covered.begin - all.begin));
      }
    }
  }

 private:
  static constexpr int channels = channel_count(Shader::mode);
  static constexpr Index line_margin = 32;
  static constexpr bool finds_range = Clips || Shader::mode == RenderMode::colour;

  float* rays_of(Index row) { return rays_.data() + (row - band_.begin) * channels * pitch_; }

  /// `rays` must be among the band's columns, and not be empty.
  [[nodiscard]] HWY_INLINE Crossing crossing_of(Range rays, Index plane, float floor) const {
    const LatticeAxis& across = lattice_.columns;
    const Range voxels = overlap({tap_at(across.position(rays.begin, plane)).voxel,
                                  tap_at(across.position(rays.end - 1, plane)).voxel + 2},
                                 column_bounds_);
    const Range own{rays.begin - columns_.begin, rays.end - columns_.begin};
    const Index start = across.position(rays.begin - own.begin % lanes, plane);
    return {own, voxels, start - voxels.begin * one_voxel, floor};
  }

  /// `rows` are the voxel rows around a row of rays.
  template <class Rows>
  HWY_INLINE void cast_line(Rows& source, const Plane& plane, const Crossing& crossing,
                            Neighbours rows, Index row) {
    const Range voxels = crossing.voxels;
    const auto around = [&](Index depth) HWY_ATTR {
      return VoxelRows{source.at(voxels.begin, rows.first, depth),
                       source.at(voxels.begin, rows.second, depth), rows.weight};
    };
    const VoxelRows near = around(plane.depth.first);
    [[maybe_unused]] const Extremes extremes = mix_line<finds_range>(
        near, around(plane.depth.second), plane.depth.weight,
        source.upcoming(near.second, voxels.size()), voxels.size(), line_.data() + line_margin);
    if constexpr (finds_range) {
      if (any(hn::Gt(extremes.max, all(crossing.floor))))
        shade_line(plane, crossing, rows, extremes.range(), rays_of(row));
    } else {
      shade_line(plane, crossing, rows, {}, rays_of(row));
    }
  }

  HWY_NOINLINE void list_crossings(const Layer& layer, Index brick_row, Plane& plane) const {
    const LatticeAxis& across = lattice_.columns;
    plane.brick_row = brick_row;
    plane.crossings.clear();
    for (const Span& span : layer.spans_of(brick_row)) {
      const Range rays = overlap(across.rays_within(span.voxels, plane.index), columns_);
      if (!rays.empty()) plane.crossings.push_back(crossing_of(rays, plane.index, span.floor));
    }
  }

  HWY_NOINLINE void shade_line(const Plane& plane, const Crossing& crossing, Neighbours rows,
                               ValueRange values, float* rays) {
    const Range voxels = crossing.voxels;
    if constexpr (Clips) {
      noise_->move_to(lattice_.rows.axis, clip_.map.cells_at(lattice_.rows.axis, rows),
                      lattice_.depth_axis, plane.cells, voxels);
      values = clip_.kept(noise_->bounds(values));
      if (values.empty()) return;
    }
    float* const line = line_.data() + line_margin;
    if (voxels.begin == column_bounds_.begin) line[-1] = line[0];
    if (voxels.end == column_bounds_.end) line[voxels.size()] = line[voxels.size() - 1];

    const auto shade = [&](auto sampler_of) HWY_ATTR {
      if constexpr (Clips) {
        const float* const maxima = Shader::mode == RenderMode::maximum
                                        ? rays + crossing.rays.begin / lanes * lanes
                                        : nullptr;
        shader_.shade(
            ClippingSampler(sampler_of(line), sampler_of(noise_->coordinates(voxels.begin)),
                            noise_->scale(), maxima),
            crossing.rays, values, rays);
      } else {
        shader_.shade(sampler_of(line), crossing.rays, values, rays);
      }
    };
    const Index spacing = lattice_.columns.spacing;
    if (spacing == one_voxel) {
      shade([&](const float* of) HWY_ATTR { return EvenSampler(of, crossing.start); });
    } else {
      shade([&](const float* of) HWY_ATTR { return DenseSampler(of, crossing.start, spacing); });
    }
  }

  const RayCast& cast_;
  const Lattice lattice_;
  const BrickGrid grid_;
  const Range band_;
  const Range columns_;
  const Range column_voxels_;
  const Range row_voxels_;
  const Range column_bounds_;
  const Range row_bounds_;
  const Index first_stored_row_;
  const Index pitch_;
  const Shader shader_;
  RawVector<float> rays_;
  RawVector<float> line_;
  SigmaClip clip_;
  std::unique_ptr<NoiseRow> noise_;
};

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
