// The triangles of marching cubes, for each way in which a cell's corners can lie above a level.
#pragma once

#include <cstdint>
#include <vector>

#include "common/geometry/vec.hpp"

namespace teravox {

/// Corner c of a mesh cell lies at (c & 1, c >> 1 & 1, c >> 2), and is bit c of a case. Edge e runs
/// along the axis e / 4. Its two low bits say where it lies on the next axis, and on the third.
struct MeshCellEdge {
  int number;

  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr int axis() const { return number / 4; }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr int first_corner() const {
    return (number & 1) << (axis() + 1) % 3 | (number >> 1 & 1) << (axis() + 2) % 3;
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr int second_corner() const {
    return first_corner() | 1 << axis();
  }
};

TERAVOX_HOST_DEVICE constexpr Voxel corner_offset(int corner) {
  return {corner & 1, corner >> 1 & 1, corner >> 2};
}

/// Packs up to five triangles, with four bits for the edge of each vertex. The vertices run
/// anticlockwise as seen from below the level.
struct MeshCellCase {
  std::uint64_t bits = 0;

  [[nodiscard]] TERAVOX_HOST_DEVICE int triangles() const { return static_cast<int>(bits >> 60U); }
  [[nodiscard]] TERAVOX_HOST_DEVICE MeshCellEdge edge(int vertex) const {
    return {static_cast<int>(bits >> (4U * static_cast<unsigned>(vertex)) & 15U)};
  }
};

const std::vector<MeshCellCase>& mesh_cell_cases();

}  // namespace teravox
