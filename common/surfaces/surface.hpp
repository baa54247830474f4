// An isosurface as clients find it, and as a mesh.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/geometry/box.hpp"

namespace teravox {

struct SurfaceSize {
  Index cells = 0;
  Index vertices = 0;
  Index triangles = 0;
  double area = 0;

  TERAVOX_HOST_DEVICE void merge(const SurfaceSize& other) {
    cells += other.cells;
    vertices += other.vertices;
    triangles += other.triangles;
    area += other.area;
  }
};

/// Says where the surface crosses the edge from a voxel to the next along an axis.
struct Crossing {
  Index edge;  ///< This is 3 * (the voxel's offset in the box) + the axis.
  float fraction;
};

/// A voxel's client owns the mesh cell and three edges that start there, so parts never overlap.
struct Surface {
  SurfaceSize size;
  // These two are empty unless a mesh is wanted.
  RawVector<Index> cells;  ///< Each is 256 * (its first voxel's offset in the box) + its case.
  RawVector<Crossing> crossings;

  void merge(const Surface& other) {
    size.merge(other.size);
    cells.insert(cells.end(), other.cells.begin(), other.cells.end());
    crossings.insert(crossings.end(), other.crossings.begin(), other.crossings.end());
  }
};

struct Mesh {
  std::vector<Vec<float>> vertices;  ///< These are in voxel coordinates.
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

/// Builds the mesh, in an order that does not depend on how the clients shared the surface.
Mesh assemble(Surface surface, const Box& box);

}  // namespace teravox
