#include "common/surfaces/surface.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/surfaces/cases.hpp"

namespace teravox {

Mesh assemble(Surface surface, const Box& box) {
  std::ranges::sort(surface.cells);
  std::ranges::sort(surface.crossings, {}, &Crossing::edge);
  Mesh mesh;
  mesh.vertices.reserve(surface.crossings.size());
  for (const Crossing& crossing : surface.crossings) {
    Point place = to_point(box.voxel_at(crossing.edge / 3));
    place[static_cast<int>(crossing.edge % 3)] += crossing.fraction;
    mesh.vertices.push_back(
        {static_cast<float>(place.x), static_cast<float>(place.y), static_cast<float>(place.z)});
  }

  // As the cells ascend, so does each of their twelve edges.
  std::array<std::uint32_t, 12> cursors{};
  const auto vertex_on = [&](Index cell, MeshCellEdge edge) {
    const Index wanted =
        3 * (cell + dot(corner_offset(edge.first_corner()), box.strides())) + edge.axis();
    std::uint32_t& cursor = cursors.at(edge.number);
    while (cursor < surface.crossings.size() && surface.crossings[cursor].edge < wanted) ++cursor;
    if (cursor == surface.crossings.size() || surface.crossings[cursor].edge != wanted)
      throw Error("internal error: a triangle lacks a vertex");
    return cursor;
  };
  const std::vector<MeshCellCase>& cases = mesh_cell_cases();
  mesh.triangles.reserve(static_cast<std::size_t>(surface.size.triangles));
  for (const Index cell : surface.cells) {
    const MeshCellCase shape = cases[cell % 256];
    for (int vertex = 0; vertex < 3 * shape.triangles(); vertex += 3)
      mesh.triangles.push_back({vertex_on(cell / 256, shape.edge(vertex)),
                                vertex_on(cell / 256, shape.edge(vertex + 1)),
                                vertex_on(cell / 256, shape.edge(vertex + 2))});
  }
  return mesh;
}

}  // namespace teravox
