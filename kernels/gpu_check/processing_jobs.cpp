// Timed jobs for the kernels that make one cube from another. Each writes a sixteenth of the cube,
// so that the check needs no second cube's memory.

#include "common/processing/expression.hpp"
#include "kernels/api/processing.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"
#include "kernels/gpu_check/workload.hpp"

namespace teravox::gpu_check {
namespace {

using conformance::expect_near;

float last_voxel_of(Device& device, const VoxelView& view, const Box& box) {
  return kernel::gather(device, view, {box.end - Voxel{1, 1, 1}}).front();
}

void add_plane_jobs(Workload& workload, std::vector<Job>& jobs) {
  Device& device = workload.device();
  const VoxelView view = workload.view();
  const Box part = view.stored.with(z_axis, view.stored.along(z_axis).share(15, 16));
  const auto last = [=, &device](const VoxelView& voxels) {
    return last_voxel_of(device, voxels, part);
  };
  jobs.push_back({"calc_a_sixteenth", [=, &device] {
                    const DeviceVoxels made(device, part);
                    kernel::evaluate(
                        device, Expression::parse("where(a > 9, nan, a / 2)", {"a"}).compiled(),
                        std::vector<LinedUpView>{{view, {}, part}}, part, made.target());
                    expect_near(last(made.view()), last(view) / 2, 0, "a calculated voxel");
                  }});
  const Convolution convolution =
      Convolution::of(part, std::vector<ChannelBlur>(part.shape().z, {{7, 3.5, 11}, 1}));
  jobs.push_back({"convolve_a_sixteenth", [=, &device] {
                    const DeviceVoxels made(device, part);
                    kernel::convolve(device, view, part, convolution, made.target(), false);
                    expect_near(last(made.view()), 0, 1, "convolved noise");
                  }});
  Averaging averaging;
  for (Index z = 0; z < part.end.z; ++z)
    averaging.channels.push_back({{greater<Index>(0, z - 2), z + 1}});
  averaging.taps = {{0.5F, 0}, {0.5F, 0}, {1, 2}};
  jobs.push_back({"average_a_sixteenth", [=, &device] {
                    const DeviceVoxels made(device, part);
                    kernel::average(device, view, part, averaging, made.target());
                    expect_near(last(made.view()), last(view), 1e-6, "an averaged voxel");
                  }});
  // The new grid is the old one, turned about its last pixel.
  SkyMap map{part, SkyMethod::linear, false, SkyMap::tiles_over(part)};
  while (std::ssize(map.tiles) < map.tile_box.volume()) {
    map.add_tile([corner = to_point(part.end - Voxel{1, 1, 1})](Index x, Index y) {
      const Point step = to_point({x, y, 0}) - corner;
      return SkyMap::Place{corner.x + 0.96 * step.x + 0.28 * step.y,
                           corner.y - 0.28 * step.x + 0.96 * step.y};
    });
  }
  const Box planes = part.with(z_axis, {0, sky_sample_planes});
  std::vector<float> samples(planes.volume());
  for (Index y = 0; y < part.end.y; ++y) map.write_samples(part, y, samples.data());
  const auto held = std::make_shared<DeviceBuffer<float>>(device, samples);
  jobs.push_back({"reproject_a_sixteenth", [=, &device] {
                    const DeviceVoxels made(device, part);
                    kernel::reproject(device, view, part, {held->data(), planes}, false, part,
                                      made.target());
                    expect_near(last(made.view()), last(view), 1e-6, "a reprojected voxel");
                  }});
}

void add_spectrum_jobs(Workload& workload, std::vector<Job>& jobs) {
  Device& device = workload.device();
  const VoxelView view = workload.view();
  const Box part = view.stored.with(y_axis, view.stored.along(y_axis).share(15, 16));
  for (const bool searches : {false, true}) {
    const ContinuumFit fit{1, std::vector<std::uint8_t>(searches ? 0 : part.end.z, 1), true};
    jobs.push_back({searches ? "find_lines_in_a_sixteenth" : "contsub_a_sixteenth", [=, &device] {
                      const DeviceVoxels made(device, part);
                      kernel::fit_continuum(device, view, part, fit, made.target());
                      expect_near(last_voxel_of(device, made.view(), part), 0, 2,
                                  "the continuum of noise");
                    }});
  }
  LineFit fit{1, {}, 1, {-9}};
  for (Index z = 0; z < part.end.z; ++z) fit.channels.push_back({static_cast<float>(z), 1});
  jobs.push_back({"fit_a_sixteenth", [=, &device] {
                    const DeviceVoxels maps(device, part.with(z_axis, {0, fit.planes()}));
                    conformance::expect(kernel::fit_lines(device, view, part, fit, maps.target()) ==
                                            part.strides().z,
                                        "the count of fitted spectra");
                  }});
}

const JobRegistration plane_jobs(add_plane_jobs);
const JobRegistration spectrum_jobs(add_spectrum_jobs);

}  // namespace
}  // namespace teravox::gpu_check
