#include "common/performance/work.hpp"

#include <cmath>

namespace teravox {

namespace {

double real(Index count) { return static_cast<double>(count); }
double in_voxels(Index fixed_point) { return real(fixed_point) / real(one_voxel); }

double covered_rays(const Lattice& lattice, const Box& part) {
  constexpr Index probes = 8;
  const Range rows = lattice.rows_covered(part);
  double rays = 0;
  for (Index probe = 0; probe < probes && !rows.empty(); ++probe)
    rays += real(lattice.columns_covered(part, rows.share(2 * probe + 1, 2 * probes).begin).size());
  return rays / probes * real(rows.size());
}

}  // namespace

CastTerms cast_work(const Lattice& lattice, const Box& part) {
  if (part.empty()) return {};
  // The viewport may cut each plane differently, so a few stand for all.
  constexpr Index probes = 8;
  const Range planes = lattice.planes_of(part.along(lattice.depth_axis));
  const double planes_per_probe = real(lattice.samples_on(planes).size()) / probes;
  double rows = 0;
  double samples = 0;
  for (Index probe = 0; probe < probes; ++probe) {
    const Index plane = planes.share(2 * probe + 1, 2 * probes).begin;
    const double some = planes_per_probe *
                        real(lattice.rows.rays_within(part.along(lattice.rows.axis), plane).size());
    rows += some;
    samples +=
        some * real(lattice.columns.rays_within(part.along(lattice.columns.axis), plane).size());
  }
  const double rays = covered_rays(lattice, part);
  if (lattice.columns.spacing > one_voxel) return {rays, rows, 0, 0, samples, 0, 0};

  const double spacing = in_voxels(lattice.columns.spacing);
  const double row_spacing = in_voxels(lattice.rows.spacing);
  const double voxels =
      samples * spacing * lesser(2.0, row_spacing) / real(lattice.planes_per_voxel);
  const double even = spacing == 1 ? samples : 0;
  if (lattice.depth_axis != x_axis) return {rays, rows, even, samples - even, 0, voxels, 0};
  // A layer of 16 planes is transposed whole, in every row that any of its planes needs. Bands of
  // rays also repeat the rows through which they drift.
  const double drift =
      16 * std::abs(in_voxels(lattice.rows.slope)) * real(lattice.planes_per_voxel);
  const double stride = lesser(16.0, real(lattice.plane_stride));
  const double rows_needed = lesser(row_spacing, lesser(2 + drift, 32 / stride));
  const double repeats = 1 + (2 + drift) / (128 * row_spacing);
  return {rays,
          rows,
          even,
          samples - even,
          0,
          0,
          voxels / lesser(2.0, row_spacing) * rows_needed * stride * repeats};
}

FinishTerms finish_work(const FramePlan& plan) {
  const double cells = real(plan.cell_columns().size()) * real(plan.cell_rows().size());
  const double cells_per_pixel =
      std::abs(plan.column.per_px * plan.row.per_py - plan.column.per_py * plan.row.per_px);
  const double pixels = real(plan.width) * real(plan.height);
  return {cells, cells > 0 ? lesser(pixels, cells / cells_per_pixel) : 0, pixels};
}

}  // namespace teravox
