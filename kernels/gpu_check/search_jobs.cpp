// Timed jobs for the kernels behind queries, isosurfaces, the source finder and cross-matching.
#include "kernels/api/brick_index.hpp"
#include "kernels/api/finder.hpp"
#include "kernels/api/query.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/api/runs.hpp"
#include "kernels/api/surface.hpp"
#include "kernels/api/zones.hpp"
#include "kernels/conformance/fixture.hpp"
#include "kernels/gpu_check/workload.hpp"

namespace teravox::gpu_check {
namespace {

using conformance::expect;

void add_finder_jobs(Device& device, const VoxelView& view, std::vector<Job>& jobs) {
  const Box corner =
      overlap(view.stored, {view.stored.end - Voxel{512, 512, 128}, view.stored.end});
  const auto results = std::make_shared<DeviceVoxels>(device, corner);
  jobs.push_back(
      {"boxcars_of_a_corner", [=, &device] {
         const Boxcars boxcars{view.stored.along(z_axis),
                               2.5F,
                               {{0, 1}, {1, 0.58F}, {2, 0.45F}, {4, 0.33F}, {7, 0.26F}}};
         kernel::strongest_boxcar(device, view, corner, boxcars, false, results->target());
         const std::vector levels(static_cast<std::size_t>(corner.shape().z), 3.0F);
         expect(
             !kernel::find_runs(device, results->view(), corner, RunKind::beyond, levels).empty(),
             "runs after the boxcars");
       }});
}

void add_searches(Workload& workload, std::vector<Job>& jobs) {
  Device& device = workload.device();
  const VoxelView view = workload.view();
  const DeviceBuffer<ValueRange> bricks = brick_ranges(device, view);
  const auto index = std::make_shared<BrickIndex>(device, view.stored, bricks.data());
  const Box corner =
      overlap(view.stored, {view.stored.end - Voxel{128, 128, 128}, view.stored.end});
  const auto pieces_with = [=](ValueRange values) {
    std::vector<Box> pieces;
    for (const BrickIndex::Piece& piece : index->search(std::vector{corner}, values))
      pieces.push_back(piece.voxels);
    return pieces;
  };
  jobs.push_back({"query_a_corner", [=, &device] {
                    Tally all;
                    for (const Tally& tally :
                         kernel::tally_planes(device, view, pieces_with({-infinity, infinity}),
                                              {-infinity, infinity}))
                      all.merge(tally);
                    expect(all.count == corner.volume(), "count of a query");
                  }});
  jobs.push_back(
      {"march_a_corner", [=, &device] {
         expect(
             kernel::march(device, view, corner, pieces_with({2.5F, 2.5F}), 2.5F, true).size.area >
                 0,
             "isosurface");
       }});

  const auto words =
      std::make_shared<DeviceVoxels>(device, BitMask{nullptr, view.stored}.words_of(view.stored));
  jobs.push_back({"mark_beyond", [=, &device] {
                    kernel::clear_box(device, words->view().stored, words->target());
                    kernel::mark_beyond(
                        device, view, view.stored, 0,
                        {reinterpret_cast<std::uint32_t*>(words->target().voxels), view.stored});
                    std::uint32_t last = 0;
                    device.copy_to_host(&last,
                                        words->view().voxels + words->view().stored.volume() - 1,
                                        sizeof last);
                    expect(last != 0, "mask");
                  }});

  add_finder_jobs(device, view, jobs);

  const auto rows = std::make_shared<std::vector<SkyRow>>(
      static_cast<std::size_t>(lesser<Index>(1 << 21, view.stored.volume() / 64)));
  for (Index row = 0; row < std::ssize(*rows); ++row) {
    const auto draw = [row](Index which) {
      return static_cast<double>(scrambled(static_cast<std::uint64_t>(2 * row + which)) >> 11U) *
             0x1p-53;
    };
    (*rows)[row] = {360 * draw(0), 20 * draw(1), blank, row};
  }
  jobs.push_back({"match_zones", [=, &device] {
                    const Matches matches =
                        kernel::match_zones(device, {*rows,
                                                     *rows,
                                                     {1 / 3600.0, HUGE_VAL, true},
                                                     0,
                                                     std::ssize(*rows),
                                                     [](double /*fraction*/) {}});
                    expect(matches.pairs.size() == rows->size(), "number of matches");
                  }});
}

const JobRegistration search_jobs(add_searches);

}  // namespace

}  // namespace teravox::gpu_check
