#include "common/performance/card.hpp"

#include <cmath>

#include "common/performance/work.hpp"

namespace teravox {

double Card::cast_seconds(const FramePlan& plan, const Box& part, RenderMode mode) const {
  const Lattice& lattice = plan.lattice;
  const auto [rays, rows, even_samples, dense_samples, sparse_samples, voxels, transposed_voxels] =
      cast_work(lattice, part);
  if (rays == 0) return 0;
  const double samples = even_samples + dense_samples + sparse_samples;
  const SampleInstructions& counts =
      mode == RenderMode::maximum ? maximum_instructions : colour_instructions;
  double per_sample =
      lattice.rows.spacing == one_voxel ? counts.sharing_rows : counts.separate_rows;
  if (lattice.depth_axis == x_axis || lattice.planes_per_voxel > 1) per_sample = counts.staged;

  // A preview along x takes a 32-byte sector for each of a sample's four voxels.
  const double voxel_bytes = 4 * static_cast<double>(part.volume());
  const double read_bytes =
      lesser(voxel_bytes, 4 * (voxels + transposed_voxels) + 4 * 32 * sparse_samples);
  // Rays are written, and read again to be bundled.
  const double ray_bytes = rays * channel_count(mode) * sizeof(float);
  const double casting =
      greater(samples * per_sample / (issue_efficiency * instructions_per_s),
              (read_bytes + 2 * ray_bytes) / (memory_efficiency * memory_bytes_per_s));

  // Each strip but the last is copied while the next is cast.
  const double strips = std::ceil(rays / static_cast<double>(most_unbundled_rays));
  const double copying =
      ray_bytes / static_cast<double>(plan.bundle().rays()) / host_link_bytes_per_s;
  return greater(casting + copying / strips, copying) + strips * strip_s;
}

}  // namespace teravox
