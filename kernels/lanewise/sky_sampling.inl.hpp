// Makes one pixel of a new grid in each lane, from one channel on the old grid.

#include "common/processing/sky_map.hpp"
#include "kernels/api/voxel_view.hpp"

TERAVOX_LANES_BEGIN

/// The old pixels that count. Columns and rows count from the first of them.
struct OldPlane {
  const float* first;
  int pitch;
  float first_x;
  float first_y;
  float last_column;
  float last_row;

  static TERAVOX_LANEWISE OldPlane of(const VoxelView& view, const Box& support, Index z) {
    return {view.at({support.begin.x, support.begin.y, z}),
            static_cast<int>(view.stored.shape().x),
            static_cast<float>(support.begin.x),
            static_cast<float>(support.begin.y),
            static_cast<float>(support.shape().x - 1),
            static_cast<float>(support.shape().y - 1)};
  }

  [[nodiscard]] TERAVOX_LANEWISE Floats column_near(Floats column) const {
    return keep_min(all(last_column), keep_max(all(0), column));
  }
  [[nodiscard]] TERAVOX_LANEWISE Floats row_near(Floats row) const {
    return keep_min(all(last_row), keep_max(all(0), row));
  }
  [[nodiscard]] TERAVOX_LANEWISE Floats at(Floats column, Floats row) const {
    return gather(first, column, row, pitch);
  }
};

struct WeightedSum {
  Floats sum;
  Floats weight;

  TERAVOX_LANEWISE void add(Floats values, Floats weights) {
    sum = mul_add(weights, or_zero(not_blank(values), values), sum);
    weight += or_zero(not_blank(values), weights);
  }
};

/// Returns the share of an old pixel that lies within a new one, along one of the new axes. If the
/// new pixel is the narrower it is widened to match, which makes this a linear interpolation.
TERAVOX_LANEWISE Floats overlap_share(Floats distance, Floats old_width) {
  const Floats reach = all(0.5F) * (old_width + keep_max(all(1), old_width));
  return keep_min(old_width, keep_max(all(0), reach - magnitude(distance))) / old_width;
}

/// `sample` points into the first of the planes that SkySample lists, which are `stride` apart.
TERAVOX_LANEWISE Floats mean_over_pixel(const OldPlane& plane, const float* sample, Index stride) {
  const Floats column = plane.column_near(load(sample + nearest_x * stride) - all(plane.first_x));
  const Floats row = plane.row_near(load(sample + nearest_y * stride) - all(plane.first_y));
  const Floats nearest = plane.at(column, row);
  if (!any(not_blank(nearest))) return nearest;
  const Floats columns = load(sample + reach_x * stride);
  const Floats rows = load(sample + reach_y * stride);
  const Floats u_x = load(sample + u_per_x * stride);
  const Floats u_y = load(sample + u_per_y * stride);
  const Floats v_x = load(sample + v_per_x * stride);
  const Floats v_y = load(sample + v_per_y * stride);
  const Floats u_width = root(mul_add(u_x, u_x, u_y * u_y));
  const Floats v_width = root(mul_add(v_x, v_x, v_y * v_y));
  const float most_columns = greatest_lane(columns);
  const float most_rows = greatest_lane(rows);
  WeightedSum total{all(0), all(0)};
  for (auto down = static_cast<int>(-most_rows); down <= static_cast<int>(most_rows); ++down) {
    const Floats step_y = splat<Floats>(down);
    const Floats y = step_y - load(sample + offset_y * stride);
    const Floats own_row = plane.row_near(row + step_y);
    const Mask has_row = both(own_row == row + step_y, magnitude(step_y) <= rows);
    // Summing each row apart keeps the rounding small for a very large pixel.
    WeightedSum part{all(0), all(0)};
    for (auto on = static_cast<int>(-most_columns); on <= static_cast<int>(most_columns); ++on) {
      const Floats step_x = splat<Floats>(on);
      const Floats x = step_x - load(sample + offset_x * stride);
      const Floats own_column = plane.column_near(column + step_x);
      const Floats weight = overlap_share(mul_add(u_x, x, u_y * y), u_width) *
                            overlap_share(mul_add(v_x, x, v_y * y), v_width);
      const Mask counts = both(both(has_row, weight > all(0)),
                               both(own_column == column + step_x, magnitude(step_x) <= columns));
      if (any(counts)) part.add(plane.at(own_column, own_row), or_zero(counts, weight));
    }
    total = {total.sum + part.sum, total.weight + part.weight};
  }
  return choose(not_blank(nearest), total.sum / total.weight, nearest);
}

/// A place lies between the pixel at `column` and `row`, and the next ones. Beyond the outer
/// centres it is moved onto them, which is the same as leaving out the missing neighbours.
struct Between {
  Floats column;
  Floats row;
  Floats x;  ///< These two run from 0 to 1.
  Floats y;

  static TERAVOX_LANEWISE Between of(const OldPlane& plane, const float* sample, Index stride) {
    const Floats own_column =
        plane.column_near(load(sample + nearest_x * stride) - all(plane.first_x));
    const Floats own_row = plane.row_near(load(sample + nearest_y * stride) - all(plane.first_y));
    const Floats x = load(sample + offset_x * stride);
    const Floats y = load(sample + offset_y * stride);
    const Floats column = plane.column_near(
        keep_min(all(plane.last_column - 1), own_column - or_zero(x < all(0), all(1))));
    const Floats row =
        plane.row_near(keep_min(all(plane.last_row - 1), own_row - or_zero(y < all(0), all(1))));
    return {column, row, keep_min(all(1), keep_max(all(0), own_column - column + x)),
            keep_min(all(1), keep_max(all(0), own_row - row + y))};
  }
};

/// `corners` are the four pixels around a place, row by row. The result is blank if the nearest is.
TERAVOX_LANEWISE Floats interpolated(const Registers<Floats, 4>& corners, Floats x, Floats y,
                                     bool spreads_blanks) {
  const Floats left = all(1) - x;
  const Floats lower = all(1) - y;
  const Floats plain = mul_add(y, mul_add(x, corners[3], left * corners[2]),
                               lower * mul_add(x, corners[1], left * corners[0]));
  if (!any(negated(not_blank(plain)))) return plain;
  const Floats nearest = choose(y < all(0.5F), choose(x < all(0.5F), corners[0], corners[1]),
                                choose(x < all(0.5F), corners[2], corners[3]));
  if (!any(not_blank(nearest))) return nearest;
  WeightedSum total{all(0), all(0)};
  TERAVOX_UNROLLED
  for (int corner = 0; corner < 4; ++corner) {
    const Floats weight = (corner % 2 == 0 ? left : x) * (corner < 2 ? lower : y);
    total.add(corners[corner], weight);
    if (spreads_blanks) total.sum += or_zero(weight > all(0), all(0) * corners[corner]);
  }
  return choose(not_blank(plain), plain,
                choose(not_blank(nearest), total.sum / total.weight, nearest));
}

TERAVOX_LANEWISE Floats reprojected(const OldPlane& plane, const float* sample, Index stride,
                                    bool spreads_blanks) {
  const Floats gain = load(sample + sample_gain * stride);
  const Mask averages = load(sample + reach_x * stride) > all(0);
  Floats value = all(blank);
  if (any(both(not_blank(gain), negated(averages)))) {
    const Between place = Between::of(plane, sample, stride);
    const Floats right = plane.column_near(place.column + all(1));
    const Floats above = plane.row_near(place.row + all(1));
    value = interpolated({{plane.at(place.column, place.row), plane.at(right, place.row),
                           plane.at(place.column, above), plane.at(right, above)}},
                         place.x, place.y, spreads_blanks);
  }
  if (any(averages)) value = choose(averages, mean_over_pixel(plane, sample, stride), value);
  value *= gain;
  return choose(magnitude(value) < all(infinity), value, all(blank));
}

TERAVOX_LANES_END
