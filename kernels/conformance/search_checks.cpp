// The index, range queries and marching cubes, against loops over every voxel.
#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/api/brick_index.hpp"
#include "kernels/api/device_buffer.hpp"
#include "kernels/api/query.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/api/surface.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

/// The summaries are made up, so that a tree of three levels needs no cube.
void check_index(Device& device, Voxel bricks) {
  const BrickGrid grid{{{5, 6, 7}, Voxel{5, 6, 7} + BrickGrid::side * bricks}};
  std::vector<ValueRange> ranges(static_cast<std::size_t>(grid.bricks().volume()));
  for (Index brick = 0; brick < std::ssize(ranges); ++brick) {
    if (brick % 7 != 3)
      ranges[brick] = {noise_at(brick) - 2, noise_at(brick) + std::exp(noise_at(3 * brick + 1))};
  }
  const DeviceBuffer<ValueRange> summaries(device, ranges);
  const BrickIndex index(device, grid.stored, summaries.data());
  const std::vector<Box> boxes{{{20, 0, 9}, {60, 40, 30}},
                               {},
                               grid.stored,
                               {grid.stored.end - Voxel{1, 1, 1}, grid.stored.end}};
  for (const ValueRange values :
       {ValueRange{9, infinity}, ValueRange{2, -2}, ValueRange{-infinity, -4.5F}}) {
    const std::vector<BrickIndex::Piece> found = index.search(boxes, values);
    std::size_t next = 0;
    for (Index box = 0; box < std::ssize(boxes); ++box) {
      for (Index brick = 0; brick < std::ssize(ranges); ++brick) {
        const Voxel place = grid.bricks().voxel_at(brick);
        const Box piece = overlap(grid.voxels_of({place, place + Voxel{1, 1, 1}}), boxes[box]);
        if (piece.empty() || ranges[brick].empty() || ranges[brick].max < values.min ||
            ranges[brick].min > values.max)
          continue;
        expect(next < found.size() && found[next].box == box && found[next].voxels == piece,
               "brick in the index");
        ++next;
      }
    }
    expect(next == found.size(), "number of bricks in the index");
  }
}

std::vector<Box> bricks_within(const Box& stored, const Box& chunk) {
  const BrickGrid grid{stored};
  const Box bricks = grid.bricks_of(chunk);
  std::vector<Box> pieces(static_cast<std::size_t>(bricks.volume()));
  for (Index brick = 0; brick < bricks.volume(); ++brick)
    pieces[brick] = overlap(
        grid.voxels_of({bricks.voxel_at(brick), bricks.voxel_at(brick) + Voxel{1, 1, 1}}), chunk);
  return pieces;
}

void check_query(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Uploaded uploaded(device, cube, cube.box);
  const std::vector<Box> pieces =
      bricks_within(cube.box, {cube.box.begin + Voxel{1, 1, 0}, cube.box.end});
  const ValueRange values{-0.05F, 0.7F};
  const RawVector<Tally> tallies = kernel::tally_planes(device, uploaded.view(), pieces, values);
  std::vector<ListedPlane> planes;
  std::vector<Voxel> inside;
  for (Index index = 0; index < std::ssize(tallies); ++index) {
    const Box& piece = pieces[index / BrickGrid::side];
    const Index z = piece.begin.z + index % BrickGrid::side;
    const Box plane = overlap(piece, piece.with(z_axis, {z, z + 1}));
    if (!plane.empty()) planes.push_back({plane, std::ssize(inside)});
    Tally wanted;
    for (Index offset = 0; offset < plane.volume(); ++offset) {
      const float value = cube.at(plane.voxel_at(offset));
      if (!(value >= values.min && value <= values.max)) continue;
      wanted.merge({1, value, value});
      inside.push_back(plane.voxel_at(offset));
    }
    expect(tallies[index].count == wanted.count && tallies[index].peak == wanted.peak &&
               tallies[index].sum == wanted.sum,
           "tally");
  }
  const RawVector<FoundVoxel> listed =
      kernel::list_voxels(device, uploaded.view(), planes, values, std::ssize(inside));
  for (std::size_t index = 0; index < inside.size(); ++index)
    expect(listed[index].place == inside[index] && listed[index].value == cube.at(inside[index]),
           "listed voxel");
}

/// Pure noise within a border has every case, and must give a closed surface.
void check_marching(Device& device, Voxel shape) {
  const Box box{{3, 2, 1}, Voxel{5, 4, 3} + shape};
  const reference::Cube cube = make_cube(
      box, [&](Voxel voxel, float noise) { return box.grown(-1).contains(voxel) ? noise : -1.0F; });
  const Uploaded uploaded(device, cube, box);
  const Surface surface =
      kernel::march(device, uploaded.view(), box, bricks_within(box, box), 0.1F, true);
  const Mesh mesh = assemble(surface, box);

  std::size_t crossed = 0;
  for (Index edge = 0; edge < 3 * box.volume(); ++edge) {
    const Voxel from = box.voxel_at(edge / 3);
    const int axis = static_cast<int>(edge % 3);
    Voxel to = from;
    ++to[axis];
    if (!box.contains(to) || (cube.at(from) > 0.1F) == (cube.at(to) > 0.1F)) continue;
    expect(crossed < mesh.vertices.size(), "number of vertices");
    expect_near(mesh.vertices[crossed++][axis],
                to_point(from)[axis] + (0.1 - cube.at(from)) / (cube.at(to) - cube.at(from)), 1e-3,
                "a vertex");
  }
  expect(crossed == mesh.vertices.size(), "number of vertices");

  std::map<std::pair<std::uint32_t, std::uint32_t>, int> sides;
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    for (const auto& side : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) ++sides[side];
    const Vec<float> normal =
        cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]);
    area += std::sqrt(dot(normal, normal)) / 2;
  }
  for (const auto& [side, count] : sides)
    expect(count == 1 && sides.contains({side.second, side.first}), "closure of the surface");
  expect_near(surface.size.area / area, 1, 1e-5, "the surface's area");
}

void check_spans(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Uploaded uploaded(device, cube, cube.box);
  const Box cells{cube.box.begin, cube.box.end - Voxel{1, 1, 1}};
  const LevelScale scale{0.1F, 0.5F};
  const DeviceBuffer<float> memory(device, SpanTable::kinds * cells.volume());
  kernel::place_spans(device, uploaded.view(), cells, scale, memory.data());
  const std::vector<float> places =
      download(device, memory.data(), SpanTable::kinds * cells.volume());
  for (Index offset = 0; offset < cells.volume(); ++offset) {
    const Box corners{cells.voxel_at(offset), cells.voxel_at(offset) + Voxel{2, 2, 2}};
    std::vector<float> values(8);
    for (Index corner = 0; corner < 8; ++corner) values[corner] = cube.at(corners.voxel_at(corner));
    const std::size_t along = std::size_t{1} << ((corners.begin.y + corners.begin.z) % 3);
    const std::size_t across = 2 * along % 7;
    const float other = values[along];
    Index plane = 0;
    for (const float value : {std::ranges::min(values), std::ranges::max(values),
                              std::min(values[0], other), std::max(values[0], other),
                              std::min({values[0], other, values[across], values[along + across]})})
      expect_same(places[offset + cells.volume() * plane++],
                  std::ranges::any_of(values, is_blank) ? blank : scale.place_of(value), 0,
                  "a cell's span");
  }
}

void add_search_checks(std::vector<Check>& checks) {
  add_at_two_sizes(checks, "index", check_index, {50, 45, 40});
  add_at_two_sizes(checks, "query", check_query, {41, 35, 19});
  add_at_two_sizes(checks, "marching", check_marching, {33, 18, 17});
  add_at_two_sizes(checks, "spans", check_spans, {41, 9, 7});
}

const CheckRegistration search_checks(add_search_checks);

}  // namespace

}  // namespace teravox::conformance
