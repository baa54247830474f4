// A timed job for the kernel that moves particles.

#include "kernels/api/tracing.hpp"
#include "kernels/conformance/fixture.hpp"
#include "kernels/gpu_check/workload.hpp"

namespace teravox::gpu_check {
namespace {

void add_tracing(Workload& workload, std::vector<Job>& jobs) {
  Device& device = workload.device();
  const Box cube = workload.view().stored;
  // The cube of noise serves as all three components.
  const Flow::Component noise = Flow::Component::of(workload.view());
  const Flow flow{{noise, noise, noise}, false, flow_cells_of(cube, cube)};
  std::vector<Particle> seeds;
  for (std::int32_t line = 0; line < lesser<Index>(cube.volume() / 4096, 1 << 18); ++line) {
    const auto cell = static_cast<Index>(scrambled(line) % flow.cells.volume());
    seeds.push_back(
        Particle::at(to_point(flow.cells.voxel_at(cell)) + Point{0.5, 0.5, 0.5}, flow.cells, line));
  }
  if (seeds.empty()) return;
  jobs.push_back({"trace_256_steps", [=, &device] {
                    std::vector<Particle> particles = seeds;
                    kernel::advance_particles(device, flow, TraceRule::of(cube, 32, 0.125, false),
                                              256, particles, {});
                    conformance::expect(particles.back().fate() != Fate::moving, "a line's end");
                  }});
}

const JobRegistration tracing(add_tracing);

}  // namespace
}  // namespace teravox::gpu_check
