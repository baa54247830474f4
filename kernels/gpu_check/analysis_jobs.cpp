// Timed jobs for the kernels behind spectra, the mini-map, moments and smoothing.

#include "kernels/api/aperture.hpp"
#include "kernels/api/binning.hpp"
#include "kernels/api/collapse.hpp"
#include "kernels/api/smooth.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"
#include "kernels/gpu_check/workload.hpp"

namespace teravox::gpu_check {
namespace {

using conformance::expect;

void add_sums(Workload& workload, std::vector<Job>& jobs) {
  Device& device = workload.device();
  const VoxelView view = workload.view();
  const Box cube = view.stored;
  jobs.push_back(
      {"aperture", [=, &device, &workload] {
         Sum all;
         for (const Sum& sum : kernel::sum_aperture(
                  device, view, cube, std::vector(cube.shape().y, cube.along(x_axis)), VoxelView{}))
           all.merge(sum);
         conformance::expect_near(all.total, workload.sum(), 1e-3, "the sum of a spectrum");
       }});
  jobs.push_back({"collapse", [=, &device, &workload] {
                    const std::vector weights(2 * cube.shape().z, 1.0);
                    double total = 0;
                    for (const double sum :
                         kernel::collapse(device, {view, cube, {.grid = {cube}}, 2, weights}).sums)
                      total += sum;
                    conformance::expect_near(total / 2, workload.sum(), 1e-3,
                                             "the sum of a moment map");
                  }});
  jobs.push_back({"sum_bins", [=, &device, &workload] {
                    Sum all;
                    for (const Sum& sum : kernel::sum_bins(device, view, cube, {{}, {8, 8, 8}}))
                      all.merge(sum);
                    conformance::expect_near(all.total, workload.sum(), 1e-3,
                                             "the sum of the bins");
                  }});
  const NoiseCellGrid grid = NoiseCellGrid::of(cube, {30, 30, 30});
  jobs.push_back(
      {"measure_cells", [=, &device] {
         const CellNoise last =
             kernel::measure_noise_cells(device, view, grid, grid.cells(), Estimator::mad).back();
         conformance::expect_near(last.sigma, 1, 0.1, "the noise in a cell");
       }});
}

/// These write a sixteenth of the cube, so that the check needs no second cube's memory.
void add_copies(Workload& workload, std::vector<Job>& jobs) {
  Device& device = workload.device();
  const VoxelView view = workload.view();
  const Box part = view.stored.with(z_axis, view.stored.along(z_axis).share(15, 16));
  const auto copy = std::make_shared<DeviceVoxels>(device, part);
  const auto last_of = [&device, part](const VoxelView& voxels) {
    return kernel::gather(device, voxels, {part.end - Voxel{1, 1, 1}}).front();
  };
  jobs.push_back({"copy_masked_a_sixteenth", [=, &device] {
                    kernel::copy_masked(device, view, part, view, {}, copy->target());
                    expect(last_of(copy->view()) == last_of(view), "masked voxel");
                  }});
  const std::vector gains(view.stored.shape().z, 1.0F);
  const Smoothing smoothing{
      view.stored, gaussian_weights(3, part.end.x), gaussian_weights(3, part.end.y), 3, 0, gains,
      gains};
  jobs.push_back({"smooth_a_sixteenth", [=, &device] {
                    kernel::smooth(device, view, part, smoothing, copy->target(), false);
                    conformance::expect_near(last_of(copy->view()), 0, 1, "smoothed noise");
                  }});
}

const JobRegistration sums(add_sums);
const JobRegistration copies(add_copies);

}  // namespace
}  // namespace teravox::gpu_check
