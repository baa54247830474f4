#include "server/rendering/compositing.hpp"

#include <algorithm>

#include "common/performance/frame_time.hpp"
#include "kernels/image/bundles.hpp"
#include "kernels/image/tiles.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

/// A cube of few channels has nearly as many rays as voxels. Its frame is rendered in strips of
/// rows, so that no client's rays take more than a small part of the memory that its voxels do.
/// A client keeps only bundles, unless rough ones must keep their rays to blend with another's.
Index rows_per_strip(const Partition& partition, const FramePlan& plan, RenderMode mode) {
  const Lattice& lattice = plan.lattice;
  const bool may_keep_rays = mode == RenderMode::colour && partition.clients() > 1;
  // Bundling, sending and blending hold up to five copies of a strip's rough rays at once.
  const Index least_rays = may_keep_rays ? 1 << 19 : 1 << 20;
  Index rows = std::max<Index>(1, lattice.rows.rays);
  for (int client = 0; client < partition.clients(); ++client) {
    const Box part = overlap(partition.owned(client), lattice.bounds);
    const Index columns = lattice.columns
                              .rays_within(part.along(lattice.columns.axis),
                                           lattice.planes_of(part.along(lattice.depth_axis)))
                              .size();
    const Index most_rays = std::max(least_rays, partition.owned(client).volume() / 100) *
                            (may_keep_rays ? 1 : plan.bundle().rays());
    if (columns * lattice.rows_covered(part).size() > most_rays)
      rows = std::min(rows, ceil_div(most_rays, columns));
  }
  return rows;
}

Tile blend_here(ThreadPool& pool, const Partition& partition, const FramePlan& plan,
                std::vector<RenderedPart>& parts) {
  std::vector<PartialImage> images;
  for (const int client : partition.front_to_back(plan.lattice.direction()))
    images.push_back(PartialImage::seen_in(std::move(parts[client].image)));
  const PartialImage whole = blend_bundles(pool, images);
  return reduce_to_screen_cells(pool, whole.bundles, plan.bundles_per_cell());
}

}  // namespace

CompositedFrame render_cells(Job& job, const Placement& cube, const FramePlan& plan,
                             const Shading& shading, HeldClip clip,
                             std::optional<Compositor> compositor) {
  const Stopwatch stopwatch;
  Service& service = job.service();
  const Partition& partition = cube.partition();
  const Range rows = plan.lattice.rows_covered(plan.lattice.bounds);
  const Index strips = ceil_div(rows.size(), rows_per_strip(partition, plan, shading.mode));
  if (!compositor) {
    compositor = predict_frame(job.team().machine.get(), partition, job.cluster().nodes(), plan,
                               shading.mode)
                     .compositor;
  }
  std::optional<BufferLease> lease;
  if (compositor == Compositor::shared_memory) lease.emplace(job.team().buffer_slots);

  CompositedFrame frame{empty_frame(plan, shading.mode), *compositor};
  for (Index strip = 0; strip < strips; ++strip) {
    job.begin("rendering", strip, strips);
    std::vector<RenderedPart> parts =
        job.run(RenderStep{cube.id(), plan, rows.share(strip, strips), *compositor,
                           lease ? lease->slot() : no_buffer_slot, shading, clip});
    frame.cast_seconds +=
        std::ranges::max_element(parts, {}, &RenderedPart::cast_seconds)->cast_seconds;
    for (const RenderedPart& part : parts) {
      add_tile(service.pool, frame.cells, part.cells);
      frame.bytes_sent += part.bytes_to_peers + std::ssize(part.image) + part.cells.bytes();
    }
    if (compositor == Compositor::server)
      add_tile(service.pool, frame.cells, blend_here(service.pool, partition, plan, parts));
  }
  frame.composite_seconds = stopwatch.seconds() - frame.cast_seconds;
  return frame;
}

}  // namespace teravox
