#include "common/rendering/frame_plan.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"

namespace teravox {
namespace {

constexpr double rounding_slack = 1e-9;
constexpr auto fixed_point = static_cast<double>(one_voxel);
/// From here on, gathering each sample is quicker than transposing all the voxels.
constexpr Index least_sparse_spacing = 6 * one_voxel;

int largest_axis(Point direction) {
  int largest = z_axis;
  for (const int axis : {y_axis, x_axis}) {
    if (std::abs(direction[axis]) > std::abs(direction[largest]) * (1 + rounding_slack)) {
      largest = axis;
    }
  }
  return largest;
}

/// Columns run along x wherever they can, because voxels are contiguous along x.
int column_axis(int depth_axis) { return depth_axis == x_axis ? y_axis : x_axis; }
int row_axis(int depth_axis) { return depth_axis == z_axis ? y_axis : z_axis; }

/// How long a unit vector along an axis looks.
double foreshortening(Point forward, int axis) {
  return std::sqrt(std::max(0.0, 1 - forward[axis] * forward[axis]));
}

/// The axis whose voxel planes the rays cross most often needs no planes in between. It is passed
/// over only where its face looks so sheared that the lattice would dwarf the screen.
int choose_depth_axis(const Camera& camera) {
  const Point forward = camera.basis().forward;
  const int axis = largest_axis(camera.ray_direction());
  const double sine_of_shear = std::abs(forward[axis]) /
                               foreshortening(forward, column_axis(axis)) /
                               foreshortening(forward, row_axis(axis));
  return sine_of_shear >= 0.5 ? axis : largest_axis(forward);
}

Index count_planes_per_voxel(const Camera& camera, const Box& box, int depth_axis, Index preview,
                             Rays rays) {
  const Point direction = camera.ray_direction();
  const double steepest = std::abs(direction[largest_axis(direction)] / direction[depth_axis]);
  // Stretching z adds no detail, so only squeezing it counts.
  const double pixels_per_voxel =
      rays == Rays::for_each_voxel ? 1 : camera.scale * std::min(1.0, camera.stretch()[depth_axis]);
  // Deep zooms stop adding planes at about a thousand, or two per voxel if that is more.
  const double affordable = std::max(2.0, 1024 / to_point(box.shape())[depth_axis]);
  return static_cast<Index>(std::max(
      {1.0, std::ceil(steepest - 2 * rounding_slack),
       std::floor(std::min(pixels_per_voxel, affordable) / static_cast<double>(preview))}));
}

struct AxisPlan {
  LatticeAxis rays;
  Index rays_per_cell = 1;
  ScreenCellCoordinate cell;
  double pixels_per_ray = 1;
};

/// Leaves out planes, until a preview has that many times fewer than the full frame. Those kept lie
/// evenly about the middle, and stand for the whole depth, so the picture is as opaque.
void thin_planes(Lattice& lattice, Index full_planes_per_voxel, Index preview) {
  const Index planes = lattice.planes_of(lattice.bounds.along(lattice.depth_axis)).end;
  lattice.plane_stride =
      std::clamp<Index>(preview * lattice.planes_per_voxel / full_planes_per_voxel, 1, planes);
  lattice.plane_phase = (planes - 1) % lattice.plane_stride / 2;
  lattice.step_length *= static_cast<float>(
      static_cast<double>(planes) / static_cast<double>(lattice.samples_on({0, planes}).size()));
}

/// Lays out the rays along one cube axis. `lattice` already has its planes.
AxisPlan plan_axis(const Camera& camera, const Lattice& lattice, int axis, Index preview,
                   Rays density) {
  const int depth = lattice.depth_axis;
  const double slope = camera.ray_direction()[axis] / camera.ray_direction()[depth];
  const Range planes = lattice.planes_of(lattice.bounds.along(depth));
  const Index middle_plane = planes.end / 2;
  const double middle_depth =
      static_cast<double>(lattice.depth_position(middle_plane)) / fixed_point;
  const auto crossing = [&](double px, double py) {
    const Point origin = camera.ray_origin(px, py);
    return origin[axis] + (middle_depth - origin[depth]) * slope;
  };

  const double pixels_per_voxel =
      camera.scale * camera.stretch()[axis] * foreshortening(camera.basis().forward, axis);
  // A pixel any wider would overflow the fixed-point positions.
  if (pixels_per_voxel < 1e-9)
    throw Error("this view has over 1e9 voxels to a pixel; use a larger --scale or --z-scale");
  AxisPlan plan;
  LatticeAxis& rays = plan.rays;
  rays.axis = axis;
  const bool is_per_voxel = density == Rays::for_each_voxel;
  rays.spacing =
      is_per_voxel ? one_voxel
                   : std::clamp<Index>(std::llround(fixed_point / pixels_per_voxel), 16, one_voxel);
  const Index widest = greater<Index>(1, lattice.bounds.shape()[axis] / 8);
  rays.spacing = lesser(lesser(preview, Index{1} << 20) * rays.spacing, widest * one_voxel);
  // Vector code reads a row's voxels in order, so leaving out columns saves nothing. The exception
  // is along x, where they lie apart in memory.
  if (axis == column_axis(depth) && (depth != x_axis || rays.spacing < least_sparse_spacing))
    rays.spacing = lesser(rays.spacing, one_voxel);
  rays.slope = std::llround(fixed_point * slope / static_cast<double>(lattice.planes_per_voxel));
  const double spacing = static_cast<double>(rays.spacing) / fixed_point;
  plan.pixels_per_ray = pixels_per_voxel * spacing;
  plan.rays_per_cell = static_cast<Index>(
      std::max(1.0, 1 / (pixels_per_voxel * std::max(1.0, spacing)) + rounding_slack));

  // Number the rays from one through the middle pixel. Zoomed out it moves to a voxel's centre,
  // so that a view along an axis meets every voxel exactly.
  const auto per_cell = static_cast<double>(plan.rays_per_cell);
  const double cell_middle = (per_cell - 1) / 2;
  double anchor = crossing(std::floor(camera.width / 2.0), std::floor(camera.height / 2.0));
  if (is_per_voxel || pixels_per_voxel < 1 - rounding_slack)
    anchor = std::round(anchor - cell_middle);
  const auto ray_at = [&](double position) { return (position - anchor) / spacing; };

  // Keep the rays that meet both the box and the viewport, with a margin for interpolation.
  const double drift = std::abs(slope) * (to_point(lattice.bounds.shape())[depth] / 2 + 1) + 1;
  const auto [left, right] =
      std::minmax({crossing(-1, -1), crossing(camera.width, -1), crossing(-1, camera.height),
                   crossing(camera.width, camera.height)});
  const double low =
      std::max(ray_at(to_point(lattice.bounds.begin)[axis] - drift), ray_at(left) - 2 * per_cell);
  const double high =
      std::min(ray_at(to_point(lattice.bounds.end)[axis] + drift), ray_at(right) + 2 * per_cell);
  if (high <= low) return plan;
  const double first = std::floor(low / per_cell) * per_cell;
  rays.rays = static_cast<Index>(std::ceil(high - first)) + 1;
  rays.origin = std::llround((anchor + first * spacing) * fixed_point) - middle_plane * rays.slope;

  const auto cell_at = [&](double px, double py) {
    return (ray_at(crossing(px, py)) - first - cell_middle) / per_cell;
  };
  plan.cell = {cell_at(0, 0), (cell_at(camera.width, 0) - cell_at(0, 0)) / camera.width,
               (cell_at(0, camera.height) - cell_at(0, 0)) / camera.height};
  return plan;
}

void refuse_extremes(const FramePlan& plan) {
  const Lattice& lattice = plan.lattice;
  const auto product = [](Index a, Index b) {
    return static_cast<double>(a) * static_cast<double>(b);
  };
  // Planes between voxels are few, unless z is squeezed far beyond its default.
  const bool too_many_planes =
      lattice.planes_per_voxel > 2 &&
      product(lattice.bounds.shape()[lattice.depth_axis], lattice.planes_per_voxel) > 0x1p21;
  if (too_many_planes || product(plan.cell_columns().end, plan.cell_rows().end) > 0x1p29) {
    throw Error(
        "this view needs too many rays; use a smaller --size or --box, a --z-scale nearer to 1, or "
        "a view nearer to an axis");
  }
}

}  // namespace

FramePlan plan_frame(const Camera& camera, const Box& box, Index preview, Rays rays) {
  Lattice lattice;
  lattice.bounds = box;
  const int depth = lattice.depth_axis = choose_depth_axis(camera);
  const double along_depth = camera.ray_direction()[depth];
  lattice.ascending = along_depth > 0;
  lattice.planes_per_voxel = count_planes_per_voxel(camera, box, depth, preview, rays);
  lattice.step_length =
      static_cast<float>(1 / std::abs(along_depth) / static_cast<double>(lattice.planes_per_voxel));

  thin_planes(lattice, count_planes_per_voxel(camera, box, depth, 1, rays), preview);
  const AxisPlan columns = plan_axis(camera, lattice, column_axis(depth), preview, rays);
  const AxisPlan rows = plan_axis(camera, lattice, row_axis(depth), preview, rays);
  lattice.columns = columns.rays;
  lattice.rows = rows.rays;

  // Foreshortening alone shortens a lattice axis to no less than 0.707 of a pixel.
  const bool crowded = std::min(columns.pixels_per_ray, rows.pixels_per_ray) < 0.7;
  const double thinnest = box.shape().z == 1 ? 1 : std::min(1.0, camera.z_scale);
  const FramePlan plan{.lattice = lattice,
                       .cell = {columns.rays_per_cell, rows.rays_per_cell},
                       .column = columns.cell,
                       .row = rows.cell,
                       .width = camera.width,
                       .height = camera.height,
                       .zoomed_out = crowded || camera.scale * thinnest < 1 - rounding_slack};
  refuse_extremes(plan);
  return plan;
}

FramePlan plan_for_mode(FramePlan plan, RenderMode mode) {
  if (mode != RenderMode::maximum || !plan.zoomed_out) return plan;
  // The margin is for rows' ragged ends, and for the bundles that two strips or parts share.
  const auto most_cells =
      static_cast<Index>(1.9 * std::max(1e6, static_cast<double>(plan.width) * plan.height));
  const Lattice& lattice = plan.lattice;
  if (plan.cell_columns().size() * plan.cell_rows().size() <= most_cells) return plan;
  const Index rays =
      FrameLayout::covering(mode, lattice, lattice.bounds, {0, lattice.rows.rays}).value_count();
  while (rays > most_cells * plan.cell.rays()) {
    const double determinant =
        std::abs(plan.column.per_px * plan.row.per_py - plan.column.per_py * plan.row.per_px);
    const double column_pixels = std::hypot(plan.row.per_px, plan.row.per_py) / determinant;
    const double row_pixels = std::hypot(plan.column.per_px, plan.column.per_py) / determinant;
    const bool widens = column_pixels <= row_pixels;
    Index& size = widens ? plan.cell.columns : plan.cell.rows;
    ScreenCellCoordinate& coordinate = widens ? plan.column : plan.row;
    const double shrink = static_cast<double>(size) / static_cast<double>(size + 1);
    // A longer cell would blur the picture.
    if (std::min(column_pixels, row_pixels) / shrink > std::numbers::sqrt2) break;
    coordinate = {(coordinate.at_origin + 0.5) * shrink - 0.5, coordinate.per_px * shrink,
                  coordinate.per_py * shrink};
    ++size;
  }
  return plan;
}

}  // namespace teravox
