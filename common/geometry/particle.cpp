#include "common/geometry/particle.hpp"

#include <cmath>

namespace teravox {

Particle Particle::at(Point seed, const Box& flow_cells, std::int32_t line) {
  Particle particle{{}, line};
  for (const int axis : memory_order) {
    const double first =
        clamped(std::floor(seed[axis]), static_cast<double>(flow_cells.begin[axis]),
                static_cast<double>(flow_cells.end[axis] - 1));
    particle.values[cell + axis] = particle.values[sample_cell + axis] = static_cast<float>(first);
    particle.values[offset + axis] = particle.values[sample_offset + axis] =
        static_cast<float>(seed[axis] - first);
  }
  particle.values[step] = infinity;
  return particle;
}

Box flow_cells_of(const Box& voxels, const Box& whole) {
  Box cells = overlap(voxels, whole);
  for (const int axis : memory_order) cells.end[axis] -= whole.shape()[axis] > 1 ? 1 : 0;
  return cells.empty() ? Box{} : cells;
}

TraceRule TraceRule::of(const Box& voxels, double duration, double dt, bool is_backward) {
  TraceRule rule;
  const Box cells = flow_cells_of(voxels, voxels);
  for (const int axis : memory_order) {
    const float rim = voxels.shape()[axis] == 1 ? 0.5F : 0;
    rule.low[axis] = static_cast<float>(voxels.begin[axis]) - rim;
    rule.high[axis] = static_cast<float>(voxels.end[axis] - 1) + rim;
    rule.first_cell[axis] = static_cast<float>(cells.begin[axis]);
    rule.last_cell[axis] = static_cast<float>(cells.end[axis] - 1);
  }
  rule.direction = is_backward ? -1 : 1;
  rule.end_at(duration);
  if (dt > 0) {
    // Rounding must not add a last step of next to no length.
    const double count = greater(1.0, std::ceil(duration / dt * (1 - 1e-12)));
    rule.fixed = {static_cast<float>(lesser(dt, duration)),
                  static_cast<float>(duration - (count - 1) * dt), static_cast<float>(count)};
  }
  return rule;
}

void TraceRule::end_at(double time) {
  stretch.end = static_cast<float>(time);
  stretch.end_rest = static_cast<float>(time - stretch.end);
}

bool TraceRule::admits(Point seed) const {
  return seed.x >= low.x && seed.x <= high.x && seed.y >= low.y && seed.y <= high.y &&
         seed.z >= low.z && seed.z <= high.z;
}

}  // namespace teravox
