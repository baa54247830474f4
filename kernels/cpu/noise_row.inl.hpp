// Interpolates the mini-map along a row of samples, without gathers. The rows of noise cells around
// it are mixed into one line. A vector of samples spans so few cells that a permute finds them.

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

class NoiseRow {
 public:
  /// The row runs along the axis on which `rows` is contiguous.
  NoiseRow(const SigmaClip& clip, const NoiseCellRows& rows)
      : map_(clip.map),
        rows_(rows),
        threshold_(clip.threshold),
        cells_(map_.centers.stored.along(rows.axis)),
        centers_(static_cast<std::size_t>(cells_.size() + 2 * lanes + 2), 0.0F),
        sigmas_(centers_.size(), 1.0F),
        least_centers_(centers_),
        least_sigmas_(sigmas_) {
    const Range voxels = map_.voxels.along(rows.axis);
    for (Index voxel = voxels.begin - margin; voxel < voxels.end + 2 * margin; ++voxel) {
      coordinates_.push_back(
          map_.coordinate(rows.axis, clamped(voxel, voxels.begin, voxels.end - 1)));
    }
    for (Index index = lanes; index < std::ssize(coordinates_); ++index)
      has_wide_cells_ = has_wide_cells_ && coordinates_[index] - coordinates_[index - lanes] <= 1;
  }

  /// Returns the cell coordinates from this voxel on. A few before it can be read too.
  [[nodiscard]] const float* coordinates(Index voxel) const {
    return coordinates_.data() + margin + (voxel - map_.voxels.begin[rows_.axis]);
  }

  /// Moves to the row between these cells on the other two axes, ready for samples among `voxels`.
  HWY_INLINE void move_to(int first_axis, Neighbours first, int second_axis, Neighbours second,
                          Range voxels) {
    const Range cells = overlap({static_cast<Index>(*coordinates(voxels.begin)) - 1,
                                 static_cast<Index>(*coordinates(voxels.end - 1)) + 3},
                                cells_);
    ready_ = {cells.begin - cells_.begin, cells.end - cells_.begin};
    const Box& stored = map_.centers.stored;
    const Voxel& strides = rows_.strides;
    const auto offset = [&](Index a, Index b) {
      return (a - stored.begin[first_axis]) * strides[first_axis] +
             (b - stored.begin[second_axis]) * strides[second_axis];
    };
    const Corners corners{offset(first.first, second.first), offset(first.second, second.first),
                          offset(first.first, second.second), offset(first.second, second.second)};
    center_range_ = mix_cells(rows_.centers, corners, first.weight, second.weight, centers_.data());
    sigma_range_ = mix_cells(rows_.sigmas, corners, first.weight, second.weight, sigmas_.data());
    const Floats margin_of_centers = all(1e-5F * greater(-center_range_.min, center_range_.max));
    for (Index cell = ready_.begin; cell < ready_.end; cell += lanes) {
      const auto least = [cell](const float* line) HWY_ATTR {
        return hn::Min(load(line + cell), hn::Min(load(line + cell + 1), load(line + cell + 2)));
      };
      store(hn::Sub(least(centers_.data()), margin_of_centers), &least_centers_[cell]);
      store(hn::Mul(least(sigmas_.data()), all(1 - 1e-5F)), &least_sigmas_[cell]);
    }
  }

  /// Returns bounds on the significance that these values can have in this row.
  [[nodiscard]] HWY_INLINE ValueRange bounds(ValueRange values) const {
    return significance_range(values, center_range_, sigma_range_);
  }

  /// Holds what a loop over the row needs, as a value that can stay in registers.
  struct Scale {
    const float* centers;
    const float* sigmas;
    const float* least_centers;  ///< The least of a cell and the next two, less a rounding margin.
    const float* least_sigmas;
    int first_cell;
    float threshold;
    bool has_wide_cells;

    /// Returns false only if no value can reach the significance `least`. This quick test spares
    /// most vectors of noise a division. `first_place` is the cell coordinate of the voxel at or
    /// below the first lane.
    [[nodiscard]] HWY_INLINE bool may_reach(Floats least, Floats values, float first_place) const {
      if (!has_wide_cells) return true;
      const int cell = static_cast<int>(first_place) - first_cell;
      const Floats needed = hn::MulAdd(least, all(least_sigmas[cell]), all(least_centers[cell]));
      return any(hn::Or(hn::Ge(values, needed), hn::Lt(least, all(0))));
    }

    /// Returns significances, blank below the threshold. `places` are cell coordinates, which rise
    /// by at most 1 from lane to lane.
    [[nodiscard]] HWY_INLINE Floats clipped(Floats values, Floats places) const {
      const int base = greater(first_cell, static_cast<int>(hn::GetLane(places)));
      const Floats local = keep_max(all(0), hn::Sub(places, all(static_cast<float>(base))));
      const float* const center = centers + (base - first_cell);
      const float* const sigma = sigmas + (base - first_cell);
      const Floats significance =
          has_wide_cells
              ? hn::Div(hn::Sub(values, among_three(center, local)), among_three(sigma, local))
              : hn::Div(hn::Sub(values, among_many(center, local)), among_many(sigma, local));
      return hn::IfThenElse(hn::Ge(significance, all(threshold)), significance, all(blank));
    }

    /// For places below 2, this gives the same bits as among_many() without a permute.
    static HWY_INLINE Floats among_three(const float* line, Floats places) {
      const Floats first = hn::Min(places, all(1));
      return mix(mix(all(line[0]), all(line[1]), first), all(line[2]), hn::Sub(places, first));
    }
    static HWY_INLINE Floats among_many(const float* line, Floats places) {
      const Ints cells = hn::Min(hn::ConvertTo(ints, places), hn::Set(ints, lanes - 1));
      const auto order = hn::IndicesFromVec(floats, cells);
      return mix(hn::TableLookupLanes(load(line), order),
                 hn::TableLookupLanes(load(line + 1), order),
                 hn::Sub(places, hn::ConvertTo(floats, cells)));
    }
  };
  [[nodiscard]] Scale scale() const {
    return {centers_.data(),
            sigmas_.data(),
            least_centers_.data(),
            least_sigmas_.data(),
            static_cast<int>(cells_.begin),
            threshold_,
            has_wide_cells_};
  }

 private:
  static constexpr Index margin = 32;
  using Corners = std::array<Index, 4>;

  HWY_INLINE ValueRange mix_cells(const float* map, const Corners& corners, float first_weight,
                                  float second_weight, float* line) const {
    Extremes extremes;
    for (Index cell = ready_.begin; cell < ready_.end; cell += lanes) {
      const auto between = [&](Index a, Index b) HWY_ATTR {
        return mix(load(map + a + cell), load(map + b + cell), all(first_weight));
      };
      const Floats mixed =
          mix(between(corners[0], corners[1]), between(corners[2], corners[3]), all(second_weight));
      // Lanes past the last cell are set to 1, because even a weight of 0 would spread a blank.
      const Mask wanted = first_lanes(ready_.end - cell);
      store(hn::IfThenElse(wanted, mixed, all(1)), line + cell);
      extremes.add(hn::IfThenElse(wanted, mixed, all(blank)));
    }
    std::fill_n(line + ready_.end, 2, line[ready_.end - 1]);
    return extremes.range();
  }

  MiniMapView map_;
  const NoiseCellRows& rows_;
  float threshold_;
  bool has_wide_cells_ = true;
  ValueRange center_range_;
  ValueRange sigma_range_;
  Range cells_;
  Range ready_;  ///< These cells have been mixed. They count from the first of cells_.
  std::vector<float> centers_;
  std::vector<float> sigmas_;
  std::vector<float> least_centers_;
  std::vector<float> least_sigmas_;
  std::vector<float> coordinates_;
};

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
