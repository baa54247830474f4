#include "kernels/api/interpolation.hpp"
#include "kernels/api/noise.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

struct Gather {
  VoxelView view;
  const Voxel* positions;
  float* values;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    values[place.x] = *view.at(positions[place.x]);
  }
};

RawVector<float> gather(Resources& resources, const VoxelView& view,
                        const std::vector<Voxel>& positions) {
  const Index count = std::ssize(positions);
  return collect<float>(resources, count, [&](float* values) {
    for_each_place(resources, list_of(count),
                   Gather{view, on_device(resources, positions), values});
  });
}

struct Copy {
  VoxelView view;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel voxel) const { *target.at(voxel) = *view.at(voxel); }
};

/// A CPU copies much faster a row at a time. As a template, this is not compiled for a GPU.
struct CopyRow {
  VoxelView view;
  VoxelTarget target;
  Index length;

  TERAVOX_HOST_DEVICE void operator()(auto first) const {
    memcpy(target.at(first), view.at(first), length * sizeof(float));
  }
};

void copy_box(Resources& resources, const VoxelView& view, const Box& chunk,
              const VoxelTarget& target) {
  if constexpr (places_per_item == 1) {
    for_each_place(resources, chunk, Copy{view, target});
  } else if (!chunk.empty()) {
    for_each_place(resources, chunk.with(x_axis, {chunk.begin.x, chunk.begin.x + 1}),
                   CopyRow{view, target, chunk.shape().x});
  }
}

RawVector<float> read_box(Resources& resources, const VoxelView& view, const Box& chunk) {
  return collect<float>(resources, chunk.volume(),
                        [&](float* values) { copy_box(resources, view, chunk, {values, chunk}); });
}

struct CopyMapped {
  VoxelView view;
  VoxelMap map;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel voxel) const {
    *target.at(voxel) = *view.at(map.source_of(voxel));
  }
};

void copy_mapped(Resources& resources, const VoxelView& view, const VoxelMap& map, const Box& chunk,
                 const VoxelTarget& target) {
  for_each_place(resources, chunk, CopyMapped{view, map, target});
}

struct FillBlank {
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel voxel) const { *target.at(voxel) = blank; }
};

void fill_blank(Resources& resources, const Box& chunk, const VoxelTarget& target) {
  for_each_place(resources, chunk, FillBlank{target});
}

struct CopyMasked {
  VoxelView view;
  VoxelView mask;
  MaskRule rule;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel voxel) const {
    const float value = *view.at(voxel);
    const Index plane = mask.stored.shape().z == 1 ? mask.stored.begin.z : voxel.z;
    *target.at(voxel) = rule.admits(*mask.at({voxel.x, voxel.y, plane})) ? value : blank;
  }
};

void copy_masked(Resources& resources, const VoxelView& view, const Box& chunk,
                 const VoxelView& mask, MaskRule rule, const VoxelTarget& target) {
  for_each_place(resources, chunk, CopyMasked{view, mask, rule, target});
}

struct Interpolate {
  VoxelView view;
  Box bounds;
  const Voxel* positions;
  VoxelTarget samples;  ///< Position by channel.

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const Voxel position = positions[place.x];
    *samples.at(place) =
        trilinear(view, neighbours_at(position.x, bounds.along(x_axis)),
                  neighbours_at(position.y, bounds.along(y_axis)),
                  neighbours_at(position.z + place.y * one_voxel, bounds.along(z_axis)));
  }
};

RawVector<float> interpolate(Resources& resources, const VoxelView& view, const Box& bounds,
                             const std::vector<Voxel>& positions, Index channels) {
  const Box places{{}, {std::ssize(positions), channels, 1}};
  return collect<float>(resources, places.volume(), [&](float* samples) {
    for_each_place(resources, places,
                   Interpolate{view, bounds, on_device(resources, positions), {samples, places}});
  });
}

struct FillWithNoise {
  Box whole;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel voxel) const {
    *target.at(voxel) = noise_at(whole.offset_of(voxel));
  }
};

void fill_with_noise(Resources& resources, const Box& whole, const Box& chunk,
                     const VoxelTarget& target) {
  for_each_place(resources, chunk, FillWithNoise{whole, target});
}

const KernelRegistration noise_form(kernel::fill_with_noise, fill_with_noise);
const KernelRegistration gather_form(kernel::gather, gather);
const KernelRegistration copy_box_form(kernel::copy_box, copy_box);
const KernelRegistration copy_mapped_form(kernel::copy_mapped, copy_mapped);
const KernelRegistration fill_blank_form(kernel::fill_blank, fill_blank);
const KernelRegistration read_box_form(kernel::read_box, read_box);
const KernelRegistration copy_masked_form(kernel::copy_masked, copy_masked);
const KernelRegistration interpolate_form(kernel::interpolate, interpolate);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
