// Brick summaries, ray casting and blending, from every side and for every part of a cube.

#include <algorithm>
#include <cmath>

#include "common/geometry/partition.hpp"
#include "common/rendering/frame_plan.hpp"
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
  device.copy_to_host(got.data(), device.summarize_bricks(uploaded.view()).get(),
                      bricks.volume() * Index{sizeof(ValueRange)});
  for (Index index = 0; index < bricks.volume(); ++index) {
    const Voxel first = cube.box.begin + 16 * bricks.voxel_at(index) - Voxel{1, 1, 1};
    const Moments wanted =
        reference::moments(cube.values(overlap({first, first + Voxel{18, 18, 18}}, cube.box)));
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
};

struct Look {
  const char* name;
  TransferFunction function;  ///< Empty for the maximum.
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

void compare_rays(const SubFrame& frame, const reference::Cube& cube, const Lattice& lattice,
                  const Box& part, const TransferFunction& function) {
  Index lit = 0;
  for (Index row = 0; row < lattice.rows.rays; ++row) {
    for (Index column = 0; column < lattice.columns.rays; ++column) {
      const std::vector<double> samples = reference::samples(cube, lattice, part, column, row);
      lit += samples.empty() ? 0 : 1;
      if (function.empty()) {
        expect_near(frame.at(row, column, 0),
                    samples.empty() ? -HUGE_VAL : std::ranges::max(samples), 2e-6,
                    "a ray's maximum");
        continue;
      }
      const std::array<double, 4> wanted =
          reference::colour(samples, function, lattice.step_length);
      const double ended_early = wanted[3] < 1.01 * least_transmittance ? least_transmittance : 0;
      for (int channel = 0; channel < 4; ++channel) {
        expect_near(frame.at(row, column, channel), wanted[channel], 2e-4 + ended_early,
                    "a ray's colour");
      }
    }
  }
  expect(lit > 0, "view, which shows nothing");
}

/// Casts the rays through each client's part, with only its halo to hand, and blends the parts.
void check_rays(Device& device, const View& view, const Look& look, int clients) {
  const reference::Cube cube = make_scene(view.shape);
  const Box box = cube.box.grown(-view.crop);
  const Lattice lattice =
      plan_frame({view.azimuth, view.elevation, middle_of(box), 45, 40, view.scale, view.z_scale},
                 box)
          .lattice;
  const Shading shading =
      look.function.empty() ? Shading{} : colour_shading(look.function, lattice.step_length);
  const Partition partition(cube.box, clients);
  std::vector<SubFrame> layers;
  for (const int client : partition.front_to_back(lattice.direction())) {
    const Uploaded uploaded(device, cube, partition.stored(client));
    const DeviceMemory bricks = device.summarize_bricks(uploaded.view());
    for (Index strip = 0; strip < 2; ++strip) {
      layers.push_back(device.cast_rays({uploaded.view(), data_of<ValueRange>(bricks),
                                         overlap(partition.owned(client), box), lattice,
                                         Range{0, lattice.rows.rays}.share(strip, 2), &shading}));
    }
  }
  compare_rays(device.blend(layers), cube, lattice, box, look.function);
}

}  // namespace

void add_rendering_checks(std::vector<Check>& checks) {
  checks.push_back({"bricks", [](Device& device) { check_bricks(device, {50, 37, 41}); }});
  checks.push_back(
      {"bricks_tiny", [](Device& device) { check_bricks(device, {17, 3, 16}); }, true});

  const std::vector<View> views{
      {"tiny", 25, 15, 0.9, 1, 0, {9, 7, 8}},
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
  };
  for (const View& view : views) {
    for (const Look& look : looks()) {
      checks.push_back({std::string("rays_") + look.name + '_' + view.name,
                        [=](Device& device) {
                          check_rays(device, view, look, 1);
                          check_rays(device, view, look, view.shape.x < 10 ? 2 : 13);
                        },
                        view.shape.x < 10});
    }
  }
}

}  // namespace teravox::conformance
