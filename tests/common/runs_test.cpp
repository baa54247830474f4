// Sets of runs, against arrays with a label for each voxel.
#include "common/sources/runs.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/common/random_cases.hpp"

namespace teravox {
namespace {

using LabelArray = std::vector<std::int32_t>;

/// Makes the longest runs that it can, so that equal arrays give equal sets.
RunSet runs_in(const LabelArray& labels, const Box& box) {
  RunSet runs;
  for (Index offset = 0; offset < box.volume(); ++offset) {
    const Voxel voxel = box.voxel_at(offset);
    if (labels[offset] == 0) continue;
    if (voxel.x == box.begin.x || labels[offset] != labels[offset - 1])
      runs.push_back({DetectedRun::of({voxel.x, voxel.x}, voxel.y, voxel.z), labels[offset]});
    ++runs.back().run.x_end;
  }
  return runs;
}

LabelArray any_labels(const Box& box) {
  LabelArray labels(static_cast<std::size_t>(box.volume()));
  std::int32_t label = 0;
  for (std::int32_t& one : labels) {
    if (any(0, 2) == 0) label = static_cast<std::int32_t>(any(0, 2));
    one = label;
  }
  return labels;
}

RC_GTEST_PROP(RunSets, GrowAsTheirVoxelsDo, ()) {
  const Box box = any_box(7);
  const LabelArray own = any_labels(box);
  const LabelArray other = any_labels(box);
  const Voxel shift{any(-2, 2), any(-1, 1), any(-1, 1)};
  LabelArray wanted = own;
  for (Index offset = 0; offset < box.volume(); ++offset) {
    const Voxel from = box.voxel_at(offset) - shift;
    if (own[offset] == 0 && box.contains(from)) wanted[offset] = other[box.offset_of(from)];
  }
  const RunSet runs = runs_in(own, box);
  const RunSet got = united(runs, without(shifted(runs_in(other, box), shift, box), runs));
  RC_ASSERT(got == runs_in(wanted, box));
}

}  // namespace
}  // namespace teravox
