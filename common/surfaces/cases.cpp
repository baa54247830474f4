// The surface crosses each face of a cell in segments that depend on that face alone, so
// neighbouring cells agree. The segments join into loops, and the loops are cut into triangles.
#include "common/surfaces/cases.hpp"

#include <array>
#include <bit>
#include <span>

#include <utility>
#include "common/base/error.hpp"

namespace teravox {
namespace {

int edge_between(int corner, int other) {
  const int axis = std::countr_zero(static_cast<unsigned>(corner ^ other));
  return 4 * axis + (corner >> (axis + 1) % 3 & 1) + 2 * (corner >> (axis + 2) % 3 & 1);
}

/// For each edge that is crossed, the next in its loop. Corners above the level that lie across a
/// face from each other are kept apart.
std::array<int, 12> successors(int above) {
  std::array<int, 12> next{};
  next.fill(-1);
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int base = (face % 2) << axis;
    int first = 1 << (axis + 1) % 3;
    int second = 1 << (axis + 2) % 3;
    if (base == 0) std::swap(first, second);
    const std::array anticlockwise{base, base + first, base + first + second, base + second};
    const auto corner = [&](int step) { return anticlockwise.at(step % 4); };
    const auto is_above = [&](int step) { return (above >> corner(step) & 1) != 0; };
    for (int step = 0; step < 4; ++step) {
      if (is_above(step) || !is_above(step + 1)) continue;
      int last = step + 1;
      while (is_above(last + 1)) ++last;
      next.at(edge_between(corner(step), corner(step + 1))) =
          edge_between(corner(last), corner(last + 1));
    }
  }
  return next;
}

bool share_a_face(MeshCellEdge a, MeshCellEdge b) {
  const int all = a.first_corner() & b.first_corner();
  const int any = a.second_corner() | b.second_corner();
  return all != 0 || any != 7;
}

/// No cut may lie in a face, where the next cell might make it too and join four triangles.
bool triangulate(std::span<const int> loop, std::vector<int>& vertices) {
  if (loop.size() < 3) return true;
  for (std::size_t apex = 1; apex + 1 < loop.size(); ++apex) {
    if ((apex > 1 && share_a_face({loop.front()}, {loop[apex]})) ||
        (apex + 2 < loop.size() && share_a_face({loop[apex]}, {loop.back()})))
      continue;
    const std::size_t before = vertices.size();
    vertices.insert(vertices.end(), {loop.front(), loop[apex], loop.back()});
    if (triangulate(loop.first(apex + 1), vertices) && triangulate(loop.subspan(apex), vertices))
      return true;
    vertices.resize(before);
  }
  return false;
}

MeshCellCase derive_case(int above) {
  std::array<int, 12> next = successors(above);
  std::vector<int> vertices;
  for (int start = 0; start < 12; ++start) {
    std::vector<int> loop;
    for (int edge = start; next.at(edge) >= 0; edge = std::exchange(next.at(edge), -1))
      loop.push_back(edge);
    if (!triangulate(loop, vertices) || vertices.size() > 15)
      throw Error("internal error: a case of marching cubes has no triangles");
  }
  MeshCellCase derived{std::uint64_t{vertices.size() / 3} << 60U};
  for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex)
    derived.bits |= static_cast<std::uint64_t>(vertices[vertex]) << (4 * vertex);
  return derived;
}

}  // namespace

const std::vector<MeshCellCase>& mesh_cell_cases() {
  static const std::vector<MeshCellCase> cases = [] {
    std::vector<MeshCellCase> all(256);
    for (int above = 0; above < 256; ++above) all[above] = derive_case(above);
    return all;
  }();
  return cases;
}

}  // namespace teravox
