// Brick summaries, ray casting and bundling, from every side and for every part of a cube.

#include <algorithm>
#include <cmath>

#include "common/geometry/partition.hpp"
#include "common/rendering/frame_plan.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

/// Noise and a bright cloud, beside bricks that are blank, faint or speckled with blanks.
reference::Cube make_scene(Voxel shape) {
  const Voxel corner{3, 100, 7};
  return make_cube({corner, corner + shape}, [=](Voxel voxel, float noise) {
    const Voxel local = voxel - corner;
    if ((local.x > 30 && local.y < 18) || (local.z > 24 && noise > 2)) return blank;
    const Point offset = to_point(local) - 0.4 * to_point(shape);
    return noise * (local.z < 18 ? 0.1F : 1.0F) +
           static_cast<float>(6 * std::exp(-dot(offset, offset) / 30));
  });
}

void check_bricks(Device& device, Voxel shape) {
  const reference::Cube cube = make_scene(shape);
  const Uploaded uploaded(device, cube, cube.box);
  const Box bricks = BrickGrid{cube.box}.bricks();
  std::vector<ValueRange> got(static_cast<std::size_t>(bricks.volume()));
  device.copy_to_host(got.data(), brick_ranges(device, uploaded.view()).data(),
                      bricks.volume() * Index{sizeof(ValueRange)});
  for (Index index = 0; index < bricks.volume(); ++index) {
    const Voxel first = cube.box.begin + 16 * bricks.voxel_at(index) - Voxel{1, 1, 1};
    const Summary wanted =
        reference::summarize(cube.values(overlap({first, first + Voxel{18, 18, 18}}, cube.box)));
    expect(got[index] == ValueRange{wanted.min, wanted.max}, "range of a brick");
  }
}

struct View {
  const char* name;
  double azimuth;
  double elevation;
  double scale;
  double z_scale = 1;
  Index crop = 0;  ///< Voxels left out at each face.
  Voxel shape{50, 37, 41};
  Index preview = 1;
};

struct Look {
  const char* name;
  TransferFunction function;  ///< Empty for the maximum.
  double clip = 1;            ///< This is about the threshold, where there is a sigma clip.
};

std::vector<Look> looks() {
  TransferFunction jagged;
  for (int point = 0; point < 60; ++point) {
    const double part = point / 60.0;
    jagged.push_back({8 * part - 2, {part, 1 - part, point % 2 * 1.0}, point % 5 < 2 ? 0 : 0.1});
  }
  return {{"maximum", {}},
          {"fog", {{-1, {0, 0.3, 1}, 0.01}, {1, {1, 0.5, 0}, 0.03}, {4, {1, 1, 1}, 0.2}}},
          {"opaque", {{0.8, {0, 0, 1}, 0}, {2, {0, 1, 0}, 0.6}, {5, {1, 0, 0}, 0.98}}},
          {"jagged", jagged}};
}

/// The reference's samples on every ray, row after row.
using Rays = std::vector<std::vector<double>>;

Rays sample_rays(const reference::Cube& cube, const Lattice& lattice, const MiniMap* map) {
  Rays rays;
  for (Index row = 0; row < lattice.rows.rays; ++row) {
    for (Index column = 0; column < lattice.columns.rays; ++column)
      rays.push_back(reference::samples(cube, lattice, lattice.bounds, column, row, map));
  }
  return rays;
}

/// Drops the samples below a threshold of about `least`, and returns it.
float clip_rays(Rays& rays, double least) {
  std::vector<double> all;
  for (const std::vector<double>& ray : rays) all.insert(all.end(), ray.begin(), ray.end());
  const float threshold = threshold_in_a_gap(all, least);
  for (std::vector<double>& ray : rays)
    std::erase_if(ray, [threshold](double sample) { return sample < threshold; });
  return threshold;
}

/// One ray of some images, which are given front to back.
std::array<double, 4> blended(const std::vector<SubFrame>& images, Index row, Index column,
                              bool is_maximum) {
  std::array<double, 4> ray{is_maximum ? -HUGE_VAL : 0, 0, 0, 1};
  for (const SubFrame& image : images) {
    if (!image.row(row).columns.contains(column)) continue;
    if (is_maximum) {
      expect(!is_blank(image.at(row, column, 0)), "maximum, which is blank");
      ray[0] = std::max<double>(ray[0], image.at(row, column, 0));
      continue;
    }
    for (int channel = 0; channel < 3; ++channel)
      ray[channel] += ray[3] * image.at(row, column, channel);
    ray[3] *= image.at(row, column, 3);
  }
  return ray;
}

void compare_rays(const std::vector<SubFrame>& images, const Rays& rays, const Lattice& lattice,
                  const TransferFunction& function, double tolerance) {
  for (Index index = 0; index < std::ssize(rays); ++index) {
    const Index row = index / lattice.columns.rays;
    const Index column = index % lattice.columns.rays;
    const std::vector<double>& samples = rays[index];
    const std::array<double, 4> got = blended(images, row, column, function.empty());
    if (function.empty()) {
      expect_near(got[0], samples.empty() ? -HUGE_VAL : std::ranges::max(samples), tolerance,
                  "a ray's maximum");
      continue;
    }
    const std::array<double, 4> wanted = reference::colour(samples, function, lattice.step_length);
    const double ended_early = wanted[3] < 1.01 * least_transmittance ? least_transmittance : 0;
    for (int channel = 0; channel < 4; ++channel)
      expect_near(got[channel], wanted[channel], 2e-4 + ended_early, "a ray's colour");
  }
  expect(!std::ranges::all_of(rays, &std::vector<double>::empty), "view, which shows nothing");
}

/// Casts the rays through each client's part, with only its halo to hand, and blends the parts.
void check_rays(Device& device, const View& view, const Look& look,
                std::optional<Point> cell_size) {
  const reference::Cube cube = make_scene(view.shape);
  const Box box = cube.box.grown(-view.crop);
  const Lattice lattice =
      plan_frame({view.azimuth, view.elevation, middle_of(box), 45, 40, view.scale, view.z_scale},
                 box, view.preview)
          .lattice;
  const Shading shading =
      look.function.empty() ? Shading{} : colour_shading(look.function, lattice.step_length);
  const MiniMap map = uneven_map(box, cell_size.value_or(Point{99, 99, 99}));
  Rays rays = sample_rays(cube, lattice, cell_size ? &map : nullptr);
  const float threshold = cell_size ? clip_rays(rays, look.clip) : 0;
  for (const int clients : {1, view.shape.x < 10 ? 2 : 13}) {
    const Partition partition(cube.box, clients);
    std::vector<SubFrame> images;
    for (const int client : partition.front_to_back(lattice.direction())) {
      const Box stored = partition.stored(client);
      const Uploaded uploaded(device, cube, stored);
      const DeviceBuffer<ValueRange> bricks = brick_ranges(device, uploaded.view());
      RayCast cast{
          uploaded.view(), bricks.data(), overlap(partition.owned(client), box), lattice, {},
          &shading};
      std::vector<BrickBoxes> known_boxes;
      cast.known_boxes = &known_boxes;
      const DeviceMiniMap held(device, map.cut(map.grid.cells_around(stored)), stored, cast.bricks);
      if (cell_size) {
        cast.clip = {held.view(), threshold};
        cast.bricks = held.bricks();
      }
      std::vector<PendingImage> strips;
      for (Index strip = 0; strip < 2; ++strip) {
        cast.rows = Range{0, lattice.rows.rays}.share(strip, 2);
        strips.push_back(kernel::cast_rays(device, cast));
      }
      for (const PendingImage& strip : strips) images.push_back(strip().bundles);
    }
    // A cell coordinate is a float, and these cells' sigmas differ by tenths.
    compare_rays(images, rays, lattice, look.function, cell_size ? 2e-5 : 2e-6);
  }
}

void add_rendering_checks(std::vector<Check>& checks) {
  checks.push_back({"bricks", [](Device& device) { check_bricks(device, {50, 37, 41}); }});
  checks.push_back(
      {"bricks_tiny", [](Device& device) { check_bricks(device, {17, 3, 16}); }, true});

  const std::vector<View> views{
      {"tiny", 25, 15, 0.9, 1, 0, {9, 7, 8}},
      {"tiny_along_x", 65, 20, 0.9, 1, 0, {19, 7, 8}},
      {"tiny_zoomed", 20, 15, 2.5, 1, 0, {11, 7, 8}},
      {"along_z", 0, 0, 1},
      {"along_x", 270, 0, 0.5},
      {"along_y", 0, 90, 1},
      {"near_z", 200, 25, 0.6},
      {"near_y", 130, -65, 0.6},
      {"near_x_rising", 65, 20, 0.6},
      {"near_x_falling", 115, -20, 0.6, 1, 3},
      {"near_x_from_behind", 300, 30, 0.6},
      {"diagonal", 45, 35.26, 0.5},
      {"zoomed_near_z", 20, -10, 2.3, 1, 9},
      {"zoomed_near_x", 245, 15, 3.1},
      {"stretched", 25, 10, 0.7, 4},
      {"squeezed", 70, 44, 1.4, 0.1},
      {"image", 30, 20, 2.5, 1, 0, {20, 21, 1}},
      {"wide", 10, 5, 0.2, 1, 0, {290, 45, 19}},
      {"wide_along_x", 50, 40, 0.3, 1, 0, {37, 90, 70}},
      {"overflowing_along_x", 285, -25, 0.9, 1, 0, {21, 110, 75}},
      {"zoomed_near_y", 160, 70, 4.2, 1, 0},
      {"zoomed_preview", 20, -10, 6.5, 1, 9, {50, 37, 41}, 2},
      {"preview_near_z", 20, 25, 0.7, 1, 0, {50, 37, 41}, 3},
      {"preview_near_x", 70, 20, 0.7, 1, 0, {50, 37, 41}, 4},
      {"preview_gathered", 110, 25, 0.7, 1, 1, {23, 75, 21}, 7},
      {"preview_from_behind", 250, -30, 0.7, 1, 1, {50, 37, 41}, 19},
  };
  for (const View& view : {views[0], views[6], views[8]}) {
    // With more ramps than a GPU keeps in shared memory.
    Look many{"many", {{-3, {0, 0, 0}, 0}, {-1, {1, 1, 0}, 0}}};
    for (int point = 0; point < 300; ++point)
      many.function.push_back({point / 50.0 - 0.5, {point / 300.0, 0.5, 1}, point / 3000.0});
    // One ramp holds every value, and hardly dims a ray.
    const Look faint{"faint", {{-9, {0, 0.3, 1}, 0}, {30, {1, 0.5, 0}, 0.008}}};
    for (const Look& look : {many, faint}) {
      checks.push_back({std::string("rays_") + look.name + '_' + view.name,
                        [=](Device& device) { check_rays(device, view, look, std::nullopt); }});
    }
  }
  // These leave a cloud and some peaks of the noise, which a CPU casts as visible boxes.
  const Look peaks{"peaks", {{2.9, {0, 0, 1}, 0}, {3.1, {0, 1, 0}, 0.5}, {5, {1, 0, 0}, 0.9}}, 2.9};
  const Look highest{"highest", {}, 3.3};
  for (const int index : {3, 4, 6, 7, 9, 11, 12, 13, 14, 19, 22, 23}) {
    const View& view = views[index];
    checks.push_back({std::string("rays_peaks_") + view.name,
                      [=](Device& device) { check_rays(device, view, peaks, std::nullopt); }});
    const Look& look = index % 2 == 0 ? peaks : highest;
    checks.push_back({std::string("clipped_") + look.name + '_' + view.name,
                      [=](Device& device) { check_rays(device, view, look, Point{19, 21, 24}); }});
  }
  for (const View& view : views) {
    for (const Look& look : looks()) {
      const std::string name = std::string(look.name) + '_' + view.name;
      const bool quick = view.shape.x < 10;
      checks.push_back({"rays_" + name,
                        [=](Device& device) { check_rays(device, view, look, std::nullopt); },
                        quick});
      if (look.function.size() > 3 || look.name == std::string("opaque")) continue;
      const Point cell_size = look.function.empty() ? Point{1, 2.4, 5} : Point{9, 11, 14};
      checks.push_back({"clipped_" + name,
                        [=](Device& device) { check_rays(device, view, look, cell_size); }, quick});
    }
  }
}

const CheckRegistration rendering_checks(add_rendering_checks);

}  // namespace
}  // namespace teravox::conformance
