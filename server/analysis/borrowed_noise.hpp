// Fills in the noise cells that cannot measure their own noise, from their neighbours.
#pragma once

#include <vector>

#include "common/statistics/mini_map.hpp"

namespace teravox {

struct FilledMap {
  MiniMap map;  ///< It is blank everywhere if no cell has a value.
  Index borrowed = 0;
};

/// A cell with too few values takes its noise from its neighbours. The others keep their own.
FilledMap fill_sparse_cells(const NoiseCellGrid& grid, const std::vector<CellNoise>& cells);

/// Returns whether a cell's sigma is safe to divide by.
bool has_spread(const CellNoise& cell);

/// Returns whether exact zeros, such as padding, have made a cell's sigma too low.
bool is_padded(const CellNoise& cell);

/// Returns a map that is safe to divide by. Cells without spread also take their neighbours' noise,
/// as do padded cells if that raises their sigma. The map is blank if no cell has a spread.
MiniMap fill_quiet_cells(const NoiseCellGrid& grid, const std::vector<CellNoise>& cells);

}  // namespace teravox
