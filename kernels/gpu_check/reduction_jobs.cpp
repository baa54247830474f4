// Timed jobs for the kernels behind reductions, along the spectral axis and over each plane.

#include "kernels/api/groups.hpp"
#include "kernels/conformance/fixture.hpp"
#include "kernels/gpu_check/workload.hpp"

namespace teravox::gpu_check {
namespace {

void add_reductions_of(const std::string& groups, Grouping grouping, Workload& workload,
                       std::vector<Job>& jobs) {
  Device& device = workload.device();
  const VoxelView view = workload.view();
  const Box cube = view.stored;
  jobs.push_back({"total_" + groups, [=, &device, &workload] {
                    double sum = 0;
                    for (const Totals& totals :
                         kernel::total_groups(device, view, cube, grouping).states)
                      sum += totals.sum;
                    conformance::expect_near(sum, workload.sum(), 1e-3, "the sum of the groups");
                  }});
  jobs.push_back({"greatest_of_" + groups, [=, &device] {
                    const auto best = kernel::greatest_of_groups(device, view, cube, grouping, 1);
                    conformance::expect(best.states.back().value > 0, "a group's greatest value");
                  }});
  const Box part =
      cube.with(grouping.reduces(z_axis) ? y_axis : z_axis, cube.along(z_axis).share(15, 16));
  if (grouping.size_in(part) > most_ranked_voxels) return;
  jobs.push_back({"rank_a_sixteenth_of_" + groups, [=, &device] {
                    const std::vector half{0.5};
                    conformance::expect_near(
                        kernel::rank_groups(device, view, part, grouping, {half}).back().median(),
                        0, 1, "a group's median");
                  }});
}

void add_reductions(Workload& workload, std::vector<Job>& jobs) {
  add_reductions_of("spectra", {z_axis, z_axis}, workload, jobs);
  add_reductions_of("planes", {x_axis, y_axis}, workload, jobs);
}

const JobRegistration reductions(add_reductions);

}  // namespace
}  // namespace teravox::gpu_check
