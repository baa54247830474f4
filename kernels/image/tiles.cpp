#include "kernels/image/tiles.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include "kernels/image/screen_colours.hpp"

namespace teravox {
namespace {

/// Folds one channel of the rays that belong to a row of cells into `cells`.
template <class ScreenCell, class Fold>
void fold_rays(const SubFrame& rays, int channel, ScreenCellSize cell, Index cell_row,
               Index first_cell, ScreenCell* cells, Fold fold) {
  const Range rows = overlap({cell_row * cell.rows, (cell_row + 1) * cell.rows}, rays.rows());
  for (Index row = rows.begin; row < rows.end; ++row) {
    const Range columns = rays.row(row).columns;
    if (columns.empty()) continue;
    const float* const values = rays.channel(row, channel);
    ScreenCell* target = cells + (columns.begin / cell.columns - first_cell);
    if (cell.columns == 1) {
      for (Index i = 0; i < columns.size(); ++i) target[i] = fold(target[i], values[i]);
      continue;
    }
    Index end = cell.columns - columns.begin % cell.columns;
    for (Index i = 0; i < columns.size(); ++target, end += cell.columns) {
      for (; i < std::min(end, columns.size()); ++i) *target = fold(*target, values[i]);
    }
  }
}

void reduce_maxima(const SubFrame& rays, ScreenCellSize cell, Range cell_rows, Tile& tile) {
  for (Index row = cell_rows.begin; row < cell_rows.end; ++row) {
    float* const cells = &tile.maxima[tile.index_of(tile.columns.begin, row)];
    std::fill_n(cells, tile.columns.size(), -infinity);
    fold_rays(rays, 0, cell, row, tile.columns.begin, cells,
              [](float kept, float value) { return greater(kept, value); });
  }
}

/// Sums are double where a cell has so many rays that floats would drift.
template <class Sum>
void reduce_colours(const SubFrame& rays, ScreenCellSize cell, Range cell_rows, Tile& tile) {
  const Index width = tile.columns.size();
  const Sum weight = full_brightness / static_cast<Sum>(cell.columns) / static_cast<Sum>(cell.rows);
  const auto level = [weight](Sum sum) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the sum is not negative, and this vectorises.
    return static_cast<std::uint16_t>(lesser(static_cast<int>(sum * weight + Sum{0.5}), 65535));
  };
  std::vector<Sum> sums(static_cast<std::size_t>(3 * width));
  for (Index row = cell_rows.begin; row < cell_rows.end; ++row) {
    std::ranges::fill(sums, Sum{0});
    for (int channel = 0; channel < 3; ++channel) {
      fold_rays(rays, channel, cell, row, tile.columns.begin, &sums[channel * width],
                [](Sum sum, float value) { return sum + greater(0.0F, value); });
    }
    ScreenColour* const cells = &tile.colours[tile.index_of(tile.columns.begin, row)];
    for (Index i = 0; i < width; ++i) {
      cells[i] = {level(sums[i]), level(sums[width + i]), level(sums[2 * width + i]), 0};
    }
  }
}

/// The same where each cell is one ray, as it is after bundling.
void quantise_colours(const SubFrame& rays, ScreenCellSize /*cell*/, Range rows, Tile& tile) {
  for (Index row = rows.begin; row < rows.end; ++row) {
    const Range columns = rays.row(row).columns;
    std::fill_n(&tile.colours[tile.index_of(tile.columns.begin, row)],
                columns.size() < tile.columns.size() ? tile.columns.size() : 0, ScreenColour{});
    if (!columns.empty())
      to_screen_colours({rays.channel(row, 0), rays.channel(row, 1), rays.channel(row, 2)},
                        columns.size(), &tile.colours[tile.index_of(columns.begin, row)]);
  }
}

}  // namespace

Tile reduce_to_screen_cells(ThreadPool& pool, const SubFrame& rays, ScreenCellSize cell) {
  Tile tile;
  tile.columns = cells_of(rays.columns(rays.rows()), cell.columns);
  if (tile.columns.empty()) return tile;
  tile.rows = cells_of(rays.rows(), cell.rows);
  const auto cells = static_cast<std::size_t>(tile.columns.size() * tile.rows.size());
  auto* reduce = reduce_maxima;
  if (rays.mode() == RenderMode::maximum) {
    tile.maxima.resize(cells);
  } else {
    tile.colours.resize(cells);
    reduce = cell.columns * cell.rows <= 1024 ? reduce_colours<float> : reduce_colours<double>;
    if (cell.columns * cell.rows == 1) reduce = quantise_colours;
  }
  pool.for_each_band(tile.rows, 32, [&](Range band) { reduce(rays, cell, band, tile); });
  return tile;
}

Tile empty_frame(const FramePlan& plan, RenderMode mode) {
  Tile frame;
  frame.columns = plan.cell_columns();
  frame.rows = plan.cell_rows();
  const auto cells = static_cast<std::size_t>(frame.columns.size() * frame.rows.size());
  if (mode == RenderMode::maximum) {
    frame.maxima.resize(cells);
    std::ranges::fill(frame.maxima, -infinity);
  } else {
    frame.colours.resize(cells);
    if (cells > 0) std::memset(frame.colours.data(), 0, cells * sizeof(ScreenColour));
  }
  return frame;
}

void add_tile(ThreadPool& pool, Tile& frame, const Tile& tile) {
  const Index width = tile.columns.size();
  pool.for_each_band(tile.rows, 64, [&](Range band) {
    for (Index row = band.begin; row < band.end; ++row) {
      const Index from = tile.index_of(tile.columns.begin, row);
      const Index to = frame.index_of(tile.columns.begin, row);
      if (tile.colours.empty()) {
        std::transform(&tile.maxima[from], &tile.maxima[from] + width, &frame.maxima[to],
                       &frame.maxima[to], [](float a, float b) { return greater(a, b); });
        continue;
      }
      add_screen_colours(&tile.colours[from], width, &frame.colours[to]);
    }
  });
}

}  // namespace teravox
