// Gives the cells that cannot measure their own noise that of their neighbours.
#pragma once

#include <vector>

#include "common/statistics/mini_map.hpp"

namespace teravox {

struct FilledMap {
  MiniMap map;  ///< Blank everywhere if no cell has two values.
  Index borrowed = 0;
};

/// Cells with too little data borrow. The others have their measured values.
FilledMap fill_sparse_cells(const NoiseCellGrid& grid, const std::vector<CellNoise>& cells);

/// Whether exact zeros, such as padding, have made a cell's sigma too low.
bool is_padded(const CellNoise& cell);

/// The map to divide by. A cell without any spread borrows too, and a padded cell does where it has
/// a sound neighbour. Blank everywhere if no cell has a spread.
MiniMap fill_quiet_cells(const NoiseCellGrid& grid, const std::vector<CellNoise>& cells);

}  // namespace teravox
