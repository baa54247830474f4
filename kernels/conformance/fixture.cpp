#include "kernels/conformance/fixture.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "common/base/error.hpp"

namespace teravox::conformance {

reference::Cube make_cube(const Box& box, const Recipe& recipe) {
  reference::Cube cube{box, {}};
  for (Index offset = 0; offset < box.volume(); ++offset) {
    cube.voxels.push_back(recipe(box.voxel_at(offset), noise_at(offset)));
  }
  return cube;
}

reference::Cube speckled_cube(Voxel shape) {
  const Voxel corner{3, 100, 7};
  return make_cube({corner, corner + shape}, [=](Voxel voxel, float noise) {
    if (noise < -1.7) return blank;
    return shape.x > 40 && voxel.x < 30 && voxel.z < 30 ? noise / 20 : noise;
  });
}

MiniMap uneven_map(const Box& box, Point cell_size) {
  const NoiseCellGrid grid = NoiseCellGrid::of(box, cell_size);
  MiniMap map{grid, grid.cells(), {}, {}};
  for (Index cell = 0; cell < grid.cells().volume(); ++cell) {
    map.centers.push_back(noise_at(cell) / 20);
    map.sigmas.push_back(1 + noise_at(-1 - cell) / 8);
  }
  return map;
}

float threshold_in_a_gap(std::vector<double> values, double least) {
  std::erase_if(values, [least](double value) { return std::isnan(value) || value < least; });
  std::ranges::sort(values);
  for (const double value : values) {
    if (value - least > 1e-4) break;
    least = value;
  }
  return static_cast<float>(least + 5e-5);
}

void add_at_two_sizes(std::vector<Check>& checks, const std::string& name,
                      void (*check)(Device&, Voxel shape), Voxel shape) {
  checks.push_back({name, [=](Device& device) { check(device, shape); }});
  checks.push_back({name + "_tiny", [=](Device& device) { check(device, {9, 6, 5}); }, true});
}

Uploaded::Uploaded(Device& device, const reference::Cube& cube, const Box& stored,
                   const AxisOrder& order)
    : DeviceVoxels(device, stored) {
  const Index chunk_voxels = lesser(stored.volume() / 5 + 1, Device::max_fill_voxels);
  for (const Box& chunk : cut_into_pieces(stored, chunk_voxels, order)) {
    device.fill(target().voxels, stored, chunk, [&](float* first, Voxel strides) {
      for (Index offset = 0; offset < chunk.volume(); ++offset) {
        const Voxel voxel = chunk.voxel_at(offset);
        first[dot(voxel - chunk.begin, strides)] = cube.at(voxel);
      }
    });
  }
}

void expect(bool holds, const char* what) {
  if (!holds) throw Error(std::string("wrong ") + what);
}

void expect_same(double got, double wanted, double tolerance, const char* what) {
  if (!std::isnan(got) || !std::isnan(wanted)) expect_near(got, wanted, tolerance, what);
}

void expect_near(double got, double wanted, double tolerance, const char* what) {
  if (got == wanted || std::abs(got - wanted) <= tolerance) return;
  std::ostringstream message;
  message.precision(17);
  message << what << " is " << got << " and should be " << wanted;
  throw Error(message.str());
}

}  // namespace teravox::conformance
