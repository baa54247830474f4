#include "common/rendering/fast_plan.hpp"

namespace teravox {
namespace {

/// Returns about how many samples a frame takes, if nothing is skipped.
double samples_of(const Lattice& lattice) {
  const auto rays_across = [&](const LatticeAxis& axis) {
    return lesser(static_cast<double>(axis.rays), to_point(lattice.bounds.shape())[axis.axis] *
                                                      one_voxel /
                                                      static_cast<double>(axis.spacing));
  };
  return rays_across(lattice.columns) * rays_across(lattice.rows) *
         static_cast<double>(lattice.planes_of(lattice.bounds.along(lattice.depth_axis)).size());
}

}  // namespace

FastPlan plan_fast_frame(const Camera& camera, const Box& box, const Coarsening& coarsening,
                         FastBudget budget, Index preview) {
  const auto plan = [&](Rays rays, Index step) { return plan_frame(camera, box, step, rays); };
  if (samples_of(plan(Rays::for_each_voxel, 1).lattice) <= static_cast<double>(budget.voxels)) {
    const FramePlan exact = plan(Rays::for_each_pixel, 1);
    if (preview == 1 && samples_of(exact.lattice) <= static_cast<double>(budget.samples))
      return {FastPlan::Kind::exact, exact};
    return {FastPlan::Kind::thinned, plan(Rays::for_each_voxel, preview)};
  }
  const auto coarse_plan = [&](Index step) {
    return plan_frame(coarsening.coarse_camera(camera), coarsening.covering(box), step,
                      Rays::for_each_voxel);
  };
  FramePlan reduced = coarse_plan(preview);
  // Until a preview along x leaves out columns too, it reads every voxel, and in a slower order.
  if (reduced.lattice.depth_axis == x_axis && reduced.lattice.columns.spacing == one_voxel)
    reduced = coarse_plan(1);
  reduced.lattice.step_length *= static_cast<float>(coarsening.size.x);
  return {FastPlan::Kind::reduced, reduced};
}

}  // namespace teravox
