#include "kernels/gpu_check/workload.hpp"

#include <numeric>

#include "common/rendering/frame_plan.hpp"
#include "common/statistics/sampling.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::gpu_check {
namespace {

using conformance::expect;

Index total_of(const Counts& counts, std::size_t slots) {
  return std::accumulate(counts.slots.data(), counts.slots.data() + slots, Index{0});
}

}  // namespace

Workload::Workload(Device& device, Index side)
    : device_(device),
      voxels_(device.allocate(side * side * side * Index{sizeof(float)})),
      view_{data_of<float>(voxels_), {{}, {side, side, side}}},
      candidates_(device.allocate(view_.stored.volume() / 16 * Index{sizeof(float)})) {
  const Box& cube = view_.stored;
  for (const Box& chunk : cut_into_pieces(cube, Device::max_fill_voxels)) {
    device.fill(data_of<float>(voxels_), cube, chunk, [&](float* values, Voxel /*strides*/) {
      const Index first = cube.offset_of(chunk.begin);
      for (Index offset = 0; offset < chunk.volume(); ++offset) {
        values[offset] = conformance::noise_at(first + offset);
        sum_ += values[offset];
        negative_ += values[offset] < 0 ? 1 : 0;
      }
    });
  }
  bricks_ = device.summarize_bricks(view_);
}

std::vector<Job> Workload::jobs(int frame_pixels) {
  const Box cube = view_.stored;
  const TransferFunction fog{{-4, {0, 0, 1}, 0}, {0, {1, 0.5, 0}, 0.001}, {4, {1, 1, 1}, 0.002}};
  return {
      {"moments",
       [this, cube] {
         const Moments moments = device_.moments(view_, cube);
         expect(moments.count == cube.volume(), "count");
         conformance::expect_near(moments.mean, sum_ / static_cast<double>(cube.volume()), 1e-9,
                                  "the mean");
       }},
      {"channel_moments",
       [this, cube] {
         expect(device_.channel_moments(view_, cube).back().count == cube.strides().z, "count");
       }},
      {"histogram",
       [this, cube, binning = make_binning(bin_edges(-4, 4, 1024))] {
         expect(total_of(device_.histogram(view_, cube, binning), 513) == negative_, "bin counts");
       }},
      {"gather",
       [this, positions = sample_positions(cube, 65536, cube)] {
         expect(device_.gather(view_, positions).back() ==
                    conformance::noise_at(view_.stored.offset_of(positions.back())),
                "sample");
       }},
      {"bracket",
       [this, cube] {
         const CandidateSpace space{data_of<float>(candidates_), cube.volume() / 16};
         expect(device_.bracket(view_, cube, {}, {0, 0.04F}, space).below == negative_, "counts");
       }},
      {"count_keys",
       [this, cube] {
         const Counts counts = device_.count_keys(view_, cube, {}, KeyWindow::spanning(0, ~0U));
         expect(total_of(counts, KeyWindow::slots / 2) == negative_, "digit counts");
       }},
      {"torben",
       [this, cube] { expect(device_.torben(view_, cube, {}).less == negative_, "counts"); }},
      {"bricks",
       [this] {
         ValueRange first;
         device_.copy_to_host(&first, device_.summarize_bricks(view_).get(), sizeof first);
         expect(first.min < -1 && first.max > 1, "range of a brick");
       }},
      frame_job("maximum_near_z", frame_pixels, 30, {}),
      frame_job("maximum_near_x", frame_pixels, 60, {}),
      frame_job("colour_near_z", frame_pixels, 30, fog),
      frame_job("colour_near_x", frame_pixels, 60, fog),
      {"blend_two_frames", [this] { device_.blend({last_frame_, last_frame_}); }},
  };
}

Job Workload::frame_job(const std::string& name, int pixels, double azimuth,
                        const TransferFunction& function) {
  const Box cube = view_.stored;
  const double scale = default_scale(cube.shape(), 1, pixels, pixels);
  const Lattice lattice =
      plan_frame({azimuth, 20, middle_of(cube), pixels, pixels, scale}, cube).lattice;
  const Shading shading =
      function.empty() ? Shading{} : colour_shading(function, lattice.step_length);
  return {
      name, [this, cube, lattice, shading] {
        last_frame_ = device_.cast_rays(
            {view_, data_of<ValueRange>(bricks_), cube, lattice, {0, lattice.rows.rays}, &shading});
      }};
}

}  // namespace teravox::gpu_check
