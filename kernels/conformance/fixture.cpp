#include "kernels/conformance/fixture.hpp"

#include <cmath>
#include <sstream>

#include "common/base/error.hpp"

namespace teravox::conformance {

float noise_at(Index seed) {
  const std::uint64_t bits = scrambled(static_cast<std::uint64_t>(seed));
  int sum = 0;
  for (unsigned shift = 0; shift < 64; shift += 16)
    sum += static_cast<int>(bits >> shift & 0xffffU);
  return static_cast<float>(sum - 2 * 0xffff) / 37837;
}

reference::Cube make_cube(const Box& box, const Recipe& recipe) {
  reference::Cube cube{box, {}};
  for (Index offset = 0; offset < box.volume(); ++offset) {
    cube.voxels.push_back(recipe(box.voxel_at(offset), noise_at(offset)));
  }
  return cube;
}

Uploaded::Uploaded(Device& device, const reference::Cube& cube, const Box& stored,
                   const AxisOrder& order)
    : memory_(device.allocate(stored.volume() * Index{sizeof(float)})), stored_(stored) {
  const Index chunk_voxels = lesser(stored.volume() / 5 + 1, Device::max_fill_voxels);
  for (const Box& chunk : cut_into_pieces(stored, chunk_voxels, order)) {
    device.fill(data_of<float>(memory_), stored, chunk, [&](float* first, Voxel strides) {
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

void expect_near(double got, double wanted, double tolerance, const char* what) {
  if (got == wanted || std::abs(got - wanted) <= tolerance) return;
  std::ostringstream message;
  message.precision(17);
  message << what << " is " << got << " and should be " << wanted;
  throw Error(message.str());
}

}  // namespace teravox::conformance
