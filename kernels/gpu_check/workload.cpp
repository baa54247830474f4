#include "kernels/gpu_check/workload.hpp"

#include <numeric>
#include <thread>

#include "common/rendering/frame_plan.hpp"
#include "common/statistics/sampling.hpp"
#include "kernels/api/statistics.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::gpu_check {
namespace {

using conformance::expect;

std::vector<JobRegistration::Adder>& adders() {
  static std::vector<JobRegistration::Adder> registered;
  return registered;
}

Index total_of(const Counts& counts, std::size_t slots) {
  return std::accumulate(counts.slots.data(), counts.slots.data() + slots, Index{0});
}

}  // namespace

JobRegistration::JobRegistration(Adder add) { adders().push_back(add); }

Workload::Workload(Device& device, Index side)
    : device_(device),
      voxels_(DeviceVoxels::resident(device, {{}, {side, side, side}})),
      view_(voxels_.view()),
      candidates_(device, view_.stored.volume() / 16) {
  kernel::fill_with_noise(device, view_.stored, view_.stored, voxels_.target());
  bricks_ = brick_ranges(device, view_);
  take_totals();
}

void Workload::take_totals() {
  struct Totals {
    double sum = 0;
    Index negative = 0;
  };
  std::vector<Totals> parts(greater(1U, std::thread::hardware_concurrency()));
  {
    std::vector<std::jthread> threads;
    threads.reserve(parts.size());
    for (Index part = 0; part < std::ssize(parts); ++part) {
      threads.emplace_back([this, part, &parts] {
        const Range share = Range{0, view_.stored.volume()}.share(part, std::ssize(parts));
        Totals own;
        for (Index offset = share.begin; offset < share.end; ++offset) {
          const float value = noise_at(offset);
          own.sum += value;
          own.negative += value < 0 ? 1 : 0;
        }
        parts[part] = own;
      });
    }
  }
  for (const Totals& part : parts) {
    sum_ += part.sum;
    negative_ += part.negative;
  }
}

std::vector<Job> Workload::jobs(int frame_pixels) {
  const Box cube = view_.stored;
  // So thin that no ray ends early.
  const double haze = 1 / static_cast<double>(cube.end.x);
  const TransferFunction fog{{-4, {0, 0, 1}, 0}, {0, {1, 0.5, 0}, haze}, {4, {1, 1, 1}, 2 * haze}};
  std::vector<Job> all{
      {"moments",
       [this, cube] {
         const Summary summary = kernel::summarize(device_, view_, cube);
         expect(summary.count == cube.volume(), "count");
         conformance::expect_near(summary.mean, sum_ / static_cast<double>(cube.volume()), 1e-9,
                                  "the mean");
       }},
      {"channel_moments",
       [this, cube] {
         expect(kernel::summarize_channels(device_, view_, cube).back().count == cube.strides().z,
                "count");
       }},
      {"histogram",
       [this, cube, binning = make_binning(bin_edges(-4, 4, 1024))] {
         expect(total_of(kernel::histogram(device_, view_, cube, binning), 513) == negative_,
                "bin counts");
       }},
      {"gather",
       [this, positions = sample_positions(cube, 65536, cube)] {
         expect(kernel::gather(device_, view_, positions).back() ==
                    noise_at(view_.stored.offset_of(positions.back())),
                "sample");
       }},
      {"bracket",
       [this, cube] {
         const CandidateSpace space{candidates_.data(), cube.volume() / 16};
         expect(kernel::bracket(device_, view_, cube, {}, {0, 0.04F}, space).below == negative_,
                "counts");
       }},
      {"count_keys",
       [this, cube] {
         const Counts counts =
             kernel::count_keys(device_, view_, cube, {}, KeyRange::spanning(0, ~0U));
         expect(total_of(counts, KeyRange::slots / 2) == negative_, "digit counts");
       }},
      {"torben",
       [this, cube] {
         expect(kernel::torben(device_, view_, cube, {}).less == negative_, "counts");
       }},
      {"bricks",
       [this] {
         ValueRange first;
         device_.copy_to_host(&first, brick_ranges(device_, view_).data(), sizeof first);
         expect(first.min < -1 && first.max > 1, "range of a brick");
       }},
      frame_job("maximum_near_z", frame_pixels, 30, 20, {}),
      frame_job("maximum_near_y", frame_pixels, 20, 60, {}),
      frame_job("maximum_near_x", frame_pixels, 60, 20, {}),
      frame_job("maximum_clipped", frame_pixels, 30, 20, {}, true),
      frame_job("colour_near_z", frame_pixels, 30, 20, fog),
      frame_job("colour_near_y", frame_pixels, 20, 60, fog),
      frame_job("colour_near_x", frame_pixels, 60, 20, fog),
  };
  for (const auto add : adders()) add(*this, all);
  return all;
}

Job Workload::frame_job(const std::string& name, int pixels, double azimuth, double elevation,
                        const TransferFunction& function, bool clipped) {
  const Box cube = view_.stored;
  const double scale = default_scale(cube.shape(), 1, pixels, pixels);
  const FramePlan plan =
      plan_for_mode(plan_frame({azimuth, elevation, middle_of(cube), pixels, pixels, scale}, cube),
                    function.empty() ? RenderMode::maximum : RenderMode::colour);
  const Shading shading =
      function.empty() ? Shading{} : colour_shading(function, plan.lattice.step_length);
  std::shared_ptr<DeviceMiniMap> map;
  if (clipped) {
    map = std::make_shared<DeviceMiniMap>(device_, conformance::uneven_map(cube, {30, 30, 30}),
                                          cube, bricks_.data());
  }
  return {name, [=, this] {
            RayCast cast{.view = view_,
                         .bricks = map ? map->bricks() : bricks_.data(),
                         .part = cube,
                         .lattice = plan.lattice,
                         .rows = {0, plan.lattice.rows.rays},
                         .shading = &shading,
                         .bundle = plan.bundle(),
                         .is_finished = true};
            if (map) cast.clip = {map->view(), 3};
            const SubFrame frame = kernel::cast_rays(device_, cast)().bundles;
            const Index row = frame.rows().share(1, 2).begin;
            const float middle = frame.at(row, frame.row(row).columns.share(1, 2).begin, 0);
            expect(clipped || (middle > 0 && middle < 3.5), "ray through the middle of the cube");
          }};
}

}  // namespace teravox::gpu_check
