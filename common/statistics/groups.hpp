// The groups of voxels that a reduction turns into one value each, and what is found of them.
#pragma once

#include <cstdint>

#include "common/base/raw_vector.hpp"
#include "common/geometry/box.hpp"

namespace teravox {

/// A group's voxels differ only along the reduced axes. Its place has 0 along those.
struct Grouping {
  int inner = z_axis;  ///< This is the reduced axis that varies faster.
  int outer = z_axis;  ///< This equals `inner` if only one axis is reduced.

  [[nodiscard]] constexpr bool reduces(int axis) const { return axis == inner || axis == outer; }
  [[nodiscard]] constexpr Box places_of(const Box& voxels) const {
    return voxels.empty() ? Box{} : voxels.with(inner, {0, 1}).with(outer, {0, 1});
  }
  /// Returns the voxels of `whole` that belong to the groups at these places.
  [[nodiscard]] constexpr Box voxels_of(const Box& places, const Box& whole) const {
    if (places.empty()) return {};
    return places.with(inner, whole.along(inner)).with(outer, whole.along(outer));
  }
  /// Returns the number of a box's voxels in each of its groups.
  [[nodiscard]] constexpr Index size_in(const Box& voxels) const {
    return voxels.shape()[inner] * (outer == inner ? 1 : voxels.shape()[outer]);
  }
};

/// Unlike a Summary, this keeps the sum itself, so that whole numbers add up exactly.
struct Totals {
  Index count = 0;
  double sum = 0;
  double m2 = 0;  ///< This sums the squared differences from the mean.

  /// Takes the sums of (value - pivot) and of its square, where the pivot is one of the values.
  TERAVOX_HOST_DEVICE static Totals about(double pivot, Index count, double sum, double squares) {
    if (count == 0) return {};
    const auto size = static_cast<double>(count);
    return {count, pivot * size + sum, greater(0.0, squares - sum * sum / size)};
  }

  [[nodiscard]] TERAVOX_HOST_DEVICE double mean() const { return sum / static_cast<double>(count); }

  TERAVOX_HOST_DEVICE void merge(const Totals& other) {
    if (count > 0 && other.count > 0) {
      const double step = other.mean() - mean();
      m2 += step * step * static_cast<double>(count) * static_cast<double>(other.count) /
            static_cast<double>(count + other.count);
    }
    count += other.count;
    sum += other.sum;
    m2 += other.m2;
  }
};

/// Holds the greatest of some values. If one axis is reduced, `first` is where it first lies on it.
struct Greatest {
  float value = -infinity;  ///< It stays so if every value is blank.
  Index first = 0;

  TERAVOX_HOST_DEVICE void merge(const Greatest& other) {
    if (other.value > value || (other.value == value && other.first < first)) *this = other;
  }
};

/// Holds a mergeable state for each of a box of places, with x varying fastest.
template <class State>
struct GroupStates {
  Box places;
  RawVector<State> states = {};  ///< This is empty until something has been merged.

  /// The places of `other` must lie within this one's.
  void merge(GroupStates other) {
    if (other.states.empty()) return;
    if (states.empty() && other.places == places) return states.swap(other.states);
    states.resize(static_cast<std::size_t>(places.volume()));
    const Index width = other.places.shape().x;
    for (Index row = 0; row < other.places.volume(); row += width) {
      State* const own = &states[places.offset_of(other.places.voxel_at(row))];
      for (Index x = 0; x < width; ++x) own[x].merge(other.states[row + x]);
    }
  }
};

/// Holds the two sorted values of a group between which a quantile lies. If the lower is the last
/// of the group, the upper repeats it. Both are blank if the count is 0.
struct RankedPair {
  float lower = blank;
  float upper = blank;
  std::int32_t count = 0;  ///< This counts the group's values.

  /// Returns the lower one's rank, counted from 0.
  TERAVOX_HOST_DEVICE static Index rank_for(Index count, double fraction) {
    return static_cast<Index>(static_cast<double>(count - 1) * fraction);
  }
  /// The pair must be that of the fraction 0.5.
  [[nodiscard]] TERAVOX_HOST_DEVICE double median() const {
    return count % 2 == 1 ? lower : (double{lower} + upper) / 2;
  }
};

/// A group is ranked on one device only if it has at most this many voxels.
inline constexpr Index most_ranked_voxels = Index{1} << 22;

}  // namespace teravox
