#include "kernels/api/query.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

struct TallyPlane {
  VoxelView view;
  const Box* pieces;
  ValueRange values;
  Tally* tallies;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const Box piece = pieces[place.y];
    const Voxel shape = piece.shape();
    Tally tally;
    for (Index y = 0; y < shape.y && place.x < shape.z; ++y) {
      const float* const row = view.at(piece.begin + Voxel{0, y, place.x});
      int count = 0;
      for (Index x = 0; x < shape.x; ++x)
        count += static_cast<int>(row[x] >= values.min) & static_cast<int>(row[x] <= values.max);
      for (Index x = 0; x < shape.x && count > 0; ++x) {
        const bool counts = row[x] >= values.min && row[x] <= values.max;
        tally.merge({0, counts ? row[x] : 0.0F, counts ? row[x] : -infinity});
      }
      tally.count += count;
    }
    tallies[place.y * BrickGrid::side + place.x] = tally;
  }
};

RawVector<Tally> tally_planes(Resources& resources, const VoxelView& view,
                              const std::vector<Box>& pieces, ValueRange values) {
  const Box places{{}, {BrickGrid::side, std::ssize(pieces), 1}};
  return collect<Tally>(resources, places.volume(), [&](Tally* tallies) {
    for_each_place(resources, places,
                   TallyPlane{view, on_device(resources, pieces), values, tallies});
  });
}

struct ListPlane {
  VoxelView view;
  const ListedPlane* planes;
  ValueRange values;
  FoundVoxel* found;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const Box box = planes[place.x].voxels;
    FoundVoxel* next = found + planes[place.x].first;
    for (Index y = box.begin.y; y < box.end.y; ++y) {
      for (Index x = box.begin.x; x < box.end.x; ++x) {
        const float value = *view.at({x, y, box.begin.z});
        if (value >= values.min && value <= values.max) *next++ = {{x, y, box.begin.z}, value};
      }
    }
  }
};

RawVector<FoundVoxel> list_voxels(Resources& resources, const VoxelView& view,
                                  const std::vector<ListedPlane>& planes, ValueRange values,
                                  Index count) {
  return collect<FoundVoxel>(resources, count, [&](FoundVoxel* found) {
    for_each_place(resources, list_of(std::ssize(planes)),
                   ListPlane{view, on_device(resources, planes), values, found});
  });
}

const KernelRegistration tally_form(kernel::tally_planes, tally_planes);
const KernelRegistration list_form(kernel::list_voxels, list_voxels);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
