#include "server/analysis/borrowed_noise.hpp"

#include <algorithm>

namespace teravox {
namespace {

template <class Visit>
void for_each_neighbour(const Box& cells, Index index, Visit visit) {
  const Voxel cell = cells.voxel_at(index);
  for (const int axis : memory_order) {
    if (cell[axis] > 0) visit(index - cells.strides()[axis]);
    if (cell[axis] + 1 < cells.end[axis]) visit(index + cells.strides()[axis]);
  }
}

/// The mean centre and the largest sigma of the neighbours that have them: too high a sigma hides a
/// little, but too low a one makes false sources. Blank if none has.
CellNoise from_neighbours(const MiniMap& map, Index index) {
  double centers = 0;
  int count = 0;
  float sigma = 0;
  for_each_neighbour(map.cells, index, [&](Index other) {
    if (is_blank(map.sigmas[other])) return;
    centers += map.centers[other];
    sigma = greater(sigma, map.sigmas[other]);
    ++count;
  });
  return count == 0 ? CellNoise{} : CellNoise{static_cast<float>(centers / count), sigma};
}

/// Sets all of these cells at once, so that their order does not matter.
void borrow(MiniMap& map, const std::vector<Index>& layer) {
  std::vector<CellNoise> borrowed;
  borrowed.reserve(layer.size());
  for (const Index index : layer) borrowed.push_back(from_neighbours(map, index));
  for (std::size_t entry = 0; entry < layer.size(); ++entry) {
    map.centers[layer[entry]] = borrowed[entry].center;
    map.sigmas[layer[entry]] = borrowed[entry].sigma;
  }
}

/// Fills the blank cells a layer at a time, outward from the others. Returns how many it filled.
Index spread(MiniMap& map) {
  std::vector<bool> reached(map.sigmas.size());
  std::vector<Index> layer;
  for (Index index = 0; index < map.cells.volume(); ++index) {
    reached[index] = !is_blank(map.sigmas[index]);
    if (reached[index]) layer.push_back(index);
  }
  Index filled = 0;
  while (!layer.empty()) {
    std::vector<Index> next;
    for (const Index index : layer) {
      for_each_neighbour(map.cells, index, [&](Index other) {
        if (!reached[other]) next.push_back(other);
        reached[other] = true;
      });
    }
    borrow(map, next);
    filled += std::ssize(next);
    layer = std::move(next);
  }
  return filled;
}

/// The usable cells that have enough data, and blanks. Where none has enough, half as much as the
/// fullest has must do.
template <class Usable>
MiniMap measured_cells(const NoiseCellGrid& grid, const std::vector<CellNoise>& cells,
                       Usable usable) {
  Index most = 0;
  for (const CellNoise& cell : cells) most = usable(cell) ? greater(most, cell.count) : most;
  const Index needed = most >= enough_values ? enough_values : ceil_div(most, 2);
  MiniMap map{grid, grid.cells(), std::vector(cells.size(), blank),
              std::vector(cells.size(), blank)};
  for (Index index = 0; index < std::ssize(cells); ++index) {
    const CellNoise& cell = cells[index];
    const Index voxels = grid.voxels_of_cell(map.cells.voxel_at(index)).volume();
    if (!usable(cell) || cell.count < lesser(needed, ceil_div(voxels, 2))) continue;
    map.centers[index] = cell.center;
    map.sigmas[index] = cell.sigma;
  }
  return map;
}

}  // namespace

FilledMap fill_sparse_cells(const NoiseCellGrid& grid, const std::vector<CellNoise>& cells) {
  FilledMap filled{
      measured_cells(grid, cells, [](const CellNoise& cell) { return cell.count > 0; })};
  filled.borrowed = spread(filled.map);
  return filled;
}

bool has_spread(const CellNoise& cell) {
  return cell.sigma >= std::numeric_limits<float>::min() && cell.sigma < infinity;
}

bool is_padded(const CellNoise& cell) { return cell.zeros > 1 + cell.count / 10; }

MiniMap fill_quiet_cells(const NoiseCellGrid& grid, const std::vector<CellNoise>& cells) {
  MiniMap map = measured_cells(grid, cells, has_spread);
  std::vector<Index> padded;
  for (Index index = 0; index < std::ssize(cells); ++index) {
    if (is_blank(map.sigmas[index]) || !is_padded(cells[index])) continue;
    padded.push_back(index);
    map.sigmas[index] = blank;
  }
  borrow(map, padded);
  for (const Index index : padded) {
    if (map.sigmas[index] > cells[index].sigma) continue;
    map.centers[index] = cells[index].center;
    map.sigmas[index] = cells[index].sigma;
  }
  spread(map);
  return map;
}

}  // namespace teravox
