#include "kernels/image/warp.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace teravox {
namespace {

/// Cell positions are fixed point. Weights keep 12 bits, rounded, so that a pixel on a cell's
/// centre takes that cell alone.
constexpr int position_bits = 32;
constexpr int weight_bits = 12;
constexpr int full_weight = 1 << weight_bits;

/// The pixels of a row whose coordinate lies between cell -1 and the cell past the last.
Range pixels_within(const ScreenCellCoordinate& coordinate, Index py, Index cells, Index width) {
  const double start = coordinate.at_origin + static_cast<double>(py) * coordinate.per_py;
  const auto end = static_cast<double>(cells);
  if (std::abs(coordinate.per_px) < 1e-12)
    return start > -1 && start < end ? Range{0, width} : Range{};
  const auto [low, high] =
      std::minmax({(-1 - start) / coordinate.per_px, (end - start) / coordinate.per_px});
  const auto pixel = [&](double px) {
    return static_cast<Index>(std::ceil(std::clamp(px, 0.0, static_cast<double>(width))));
  };
  return {pixel(low), pixel(high)};
}

/// The four cells around a pixel: lower left, lower right, upper left, upper right.
template <class ScreenCell>
struct Corners {
  std::array<ScreenCell, 4> cells;
  int right_weight;
  int upper_weight;
};

/// Calls `visit(px, corners)` for the pixels of a row that are near any cell.
template <class ScreenCell, class Visit>
void for_each_pixel(const FramePlan& plan, const Tile& tile, const ScreenCell* cells,
                    ScreenCell outside, Index py, Visit visit) {
  const Index columns = tile.columns.end;
  const Index rows = tile.rows.end;
  if (columns == 0 || rows == 0) return;
  const Range pixels = overlap(pixels_within(plan.column, py, columns, plan.width),
                               pixels_within(plan.row, py, rows, plan.width));
  if (pixels.empty()) return;
  const auto fixed = [](double value) { return std::llround(std::ldexp(value, position_bits)); };
  const auto start = [&](const ScreenCellCoordinate& coordinate) {
    return fixed(coordinate.at_origin + static_cast<double>(pixels.begin) * coordinate.per_px +
                 static_cast<double>(py) * coordinate.per_py + 0.5 / full_weight);
  };
  const Index column_step = fixed(plan.column.per_px);
  const Index row_step = fixed(plan.row.per_px);
  const auto weight = [](Index position) {
    return static_cast<int>(position >> (position_bits - weight_bits)) & (full_weight - 1);
  };
  const auto cell_at = [&](Index column, Index row) {
    return column >= 0 && column < columns && row >= 0 && row < rows ? cells[row * columns + column]
                                                                     : outside;
  };

  Index column_position = start(plan.column);
  Index row_position = start(plan.row);
  for (Index px = pixels.begin; px < pixels.end; ++px) {
    const Index column = column_position >> position_bits;
    const Index row = row_position >> position_bits;
    Corners<ScreenCell> corners{{}, weight(column_position), weight(row_position)};
    if (column >= 0 && column + 1 < columns && row >= 0 && row + 1 < rows) [[likely]] {
      const ScreenCell* const lower = cells + row * columns + column;
      corners.cells = {lower[0], lower[1], lower[columns], lower[columns + 1]};
    } else {
      corners.cells = {cell_at(column, row), cell_at(column + 1, row), cell_at(column, row + 1),
                       cell_at(column + 1, row + 1)};
    }
    visit(px, corners);
    column_position += column_step;
    row_position += row_step;
  }
}

/// Blank if the nearest cell is. Other blank cells take the nearest one's value.
float interpolate(const Corners<float>& corners) {
  const float nearest = corners.cells[(corners.right_weight >= full_weight / 2 ? 1 : 0) +
                                      (corners.upper_weight >= full_weight / 2 ? 2 : 0)];
  if (nearest == -infinity) return blank;
  const auto cell = [&](int corner) -> double {
    return corners.cells[corner] == -infinity ? nearest : corners.cells[corner];
  };
  const double right = corners.right_weight * (1.0 / full_weight);
  const double lower = cell(0) + right * (cell(1) - cell(0));
  const double upper = cell(2) + right * (cell(3) - cell(2));
  return static_cast<float>(lower + corners.upper_weight * (1.0 / full_weight) * (upper - lower));
}

/// Raises each pixel to the greatest cell whose centre lies in it.
void scatter_maxima(const FramePlan& plan, const Tile& cells, float* picture) {
  const ScreenCellCoordinate& across = plan.column;
  const ScreenCellCoordinate& down = plan.row;
  const double determinant = across.per_px * down.per_py - across.per_py * down.per_px;
  const double px_per_column = down.per_py / determinant;
  const double py_per_column = -down.per_px / determinant;
  for (Index row = 0; row < cells.rows.end; ++row) {
    const double row_offset = static_cast<double>(row) - down.at_origin;
    double px = 0.5 - across.at_origin * px_per_column - row_offset * across.per_py / determinant;
    double py = 0.5 - across.at_origin * py_per_column + row_offset * across.per_px / determinant;
    for (Index column = 0; column < cells.columns.end; ++column) {
      if (px >= 0 && px < plan.width && py >= 0 && py < plan.height) {
        const Index pixel = static_cast<Index>(py) * plan.width + static_cast<Index>(px);
        picture[pixel] = greater(picture[pixel], cells.maxima[cells.index_of(column, row)]);
      }
      px += px_per_column;
      py += py_per_column;
    }
  }
}

/// Four channels at once, in the compiler's own vectors: every processor has this width.
using Channels = float __attribute__((vector_size(16)));
using Levels = std::int32_t __attribute__((vector_size(16)));
using Words = std::uint16_t __attribute__((vector_size(8)));

/// The pixel starts black, and in many frames most pixels stay so.
void paint(std::uint8_t* pixel, const Corners<ScreenColour>& corners) {
  const auto bits = [&](int corner) { return same_bits<std::uint64_t>(corners.cells[corner]); };
  if ((bits(0) | bits(1) | bits(2) | bits(3)) == 0) return;
  const auto cell = [&](int corner) {
    const Levels levels = __builtin_convertvector(same_bits<Words>(corners.cells[corner]), Levels);
    return __builtin_convertvector(levels, Channels);
  };
  const float right = static_cast<float>(corners.right_weight) / full_weight;
  const float up = static_cast<float>(corners.upper_weight) / full_weight;
  const Channels lower = cell(0) + right * (cell(1) - cell(0));
  const Channels upper = cell(2) + right * (cell(3) - cell(2));
  const Levels levels =
      __builtin_convertvector((lower + up * (upper - lower)) * (255.0F / 65535) + 0.5F, Levels);
  for (int channel = 0; channel < 3; ++channel) {
    pixel[channel] = static_cast<std::uint8_t>(levels[channel]);
  }
}

}  // namespace

RawVector<float> warp_maxima(ThreadPool& pool, const FramePlan& plan, const Tile& cells) {
  RawVector<float> picture(static_cast<std::size_t>(Index{plan.width} * plan.height));
  if (plan.zoomed_out) {
    std::ranges::fill(picture, -infinity);
    scatter_maxima(plan, cells, picture.data());
  }
  pool.for_each_band({0, plan.height}, 32, [&](Range band) {
    for (Index py = band.begin; py < band.end; ++py) {
      float* const row = &picture[py * plan.width];
      if (plan.zoomed_out) {
        std::replace(row, row + plan.width, -infinity, blank);
      } else {
        std::fill_n(row, plan.width, blank);
      }
      for_each_pixel(plan, cells, cells.maxima.data(), -infinity, py,
                     [row](Index px, const Corners<float>& corners) {
                       if (is_blank(row[px])) row[px] = interpolate(corners);
                     });
    }
  });
  return picture;
}

void paint_maxima(ThreadPool& pool, const FramePlan& plan, const Tile& cells,
                  const Palette& palette, std::uint8_t* rgb) {
  const RawVector<float> values = warp_maxima(pool, plan, cells);
  pool.for_each_band({0, std::ssize(values)}, 1 << 16, [&](Range band) {
    palette.paint(std::span(values).subspan(band.begin, band.size()), rgb + 3 * band.begin);
  });
}

void warp_colours(ThreadPool& pool, const FramePlan& plan, const Tile& cells, std::uint8_t* rgb) {
  pool.for_each_band({0, plan.height}, 32, [&](Range band) {
    for (Index py = band.begin; py < band.end; ++py) {
      std::uint8_t* const row = rgb + 3 * py * plan.width;
      std::fill_n(row, 3 * plan.width, 0);
      for_each_pixel(
          plan, cells, cells.colours.data(), ScreenColour{}, py,
          [row](Index px, const Corners<ScreenColour>& corners) { paint(row + 3 * px, corners); });
    }
  });
}

}  // namespace teravox
