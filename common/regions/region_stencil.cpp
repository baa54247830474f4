#include "common/regions/region_stencil.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <queue>

#include "common/regions/planes.hpp"

namespace teravox {
namespace {

/// A shape as it lies on a cube.
struct Patch {
  PixelRuns runs;
  Range channels;
  bool adds = true;
};

/// Returns the pixels whose last patch adds. One sweep finds them, however the patches alternate.
PixelRuns painted(const std::vector<const Patch*>& patches) {
  struct Stroke {
    PixelRun run;
    std::size_t patch;
  };
  std::vector<Stroke> strokes;
  for (std::size_t patch = 0; patch < patches.size(); ++patch) {
    for (const PixelRun& run : patches[patch]->runs) strokes.push_back({run, patch});
  }
  std::ranges::sort(strokes, {},
                    [](const Stroke& one) { return std::pair(one.run.y, one.run.x.begin); });
  PixelRuns runs;
  std::priority_queue<std::pair<std::size_t, Index>> open;  // A stroke's patch, and its end.
  for (std::size_t index = 0; index < strokes.size(); ++index) {
    const auto& [run, patch] = strokes[index];
    open.emplace(patch, run.x.end);
    const bool ends_row = index + 1 == strokes.size() || strokes[index + 1].run.y != run.y;
    const Index next =
        ends_row ? std::numeric_limits<Index>::max() : strokes[index + 1].run.x.begin;
    for (Index x = run.x.begin; !open.empty() && x < next;) {
      const auto [top, end] = open.top();
      if (end <= next) open.pop();
      if (end <= x) continue;
      if (patches[top]->adds) append_run(runs, {run.y, {x, lesser(end, next)}});
      x = lesser(end, next);
    }
  }
  return runs;
}

/// A new layer starts wherever the range of a patch begins or ends.
Stencil layered(const std::vector<Patch>& patches, Allowance& rows) {
  std::vector<Index> cuts;
  for (const Patch& patch : patches)
    cuts.insert(cuts.end(), {patch.channels.begin, patch.channels.end});
  std::ranges::sort(cuts);
  cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
  std::vector<std::vector<const Patch*>> members(cuts.size());
  for (const Patch& patch : patches) {
    const Index first = std::ranges::lower_bound(cuts, patch.channels.begin) - cuts.begin();
    const Index end = std::ranges::lower_bound(cuts, patch.channels.end) - cuts.begin();
    rows.spend((end - first - 1) * std::ssize(patch.runs));
    for (Index layer = first; layer < end; ++layer) members[layer].push_back(&patch);
  }
  Stencil stencil;
  for (std::size_t layer = 0; layer + 1 < cuts.size(); ++layer) {
    PixelRuns runs = painted(members[layer]);
    if (!runs.empty()) stencil.layers.push_back({{cuts[layer], cuts[layer + 1]}, std::move(runs)});
  }
  return stencil;
}

/// Returns the shapes that have an area and are meant for the cube's Stokes plane.
std::vector<const RegionShape*> shapes_that_apply(const Region& region,
                                                  const RegionTarget& target) {
  std::vector<const RegionShape*> shapes;
  const RegionShape* path = nullptr;
  const RegionShape* other_plane = nullptr;
  for (const RegionShape& shape : region.shapes) {
    if (shape.kind == RegionShape::Kind::path) {
      if (path == nullptr) path = &shape;
    } else if (stokes_left_out(shape, target.cube).empty()) {
      shapes.push_back(&shape);
    } else if (other_plane == nullptr || (shape.adds && !other_plane->adds)) {
      other_plane = &shape;
    }
  }
  if (other_plane != nullptr) {
    const std::string cause =
        fmt::format("corr= leaves out Stokes {}, which is read from {}",
                    stokes_left_out(*other_plane, target.cube), target.cube.name);
    // Otherwise the exclusions that remain would select nearly everything.
    if (shapes.empty() || (other_plane->adds && std::ranges::none_of(shapes, &RegionShape::adds)))
      throw other_plane->place.error(cause + "; remove corr=, or choose a plane with --stokes");
    target.warn(other_plane->place.remark(cause + ", so such shapes are ignored"));
  }
  if (shapes.empty())
    throw Error("no shape has an area; a line or a polyline is for `teravox pv --region`");
  if (path != nullptr) target.warn(path->place.remark("lines have no area, and are ignored"));
  return shapes;
}

}  // namespace

Stencil stencil_of(const Region& region, const RegionTarget& target) {
  RegionProjection projection(region, target);
  const std::vector<const RegionShape*> shapes = shapes_that_apply(region, target);
  Allowance rows(most_region_rows, "rows of shapes");
  std::vector<Patch> patches;
  if (std::ranges::none_of(shapes, &RegionShape::adds)) {
    rows.spend(target.box.shape().y);
    patches.push_back({runs_filling(target.box), target.box.along(z_axis)});
  } else if (!shapes.front()->adds) {
    target.warn(shapes.front()->place.remark(
        "this exclusion has no effect, since it comes before every shape that adds"));
  }
  for (const RegionShape* shape : shapes) {
    Patch patch{projection.pixels_of(*shape, rows), channels_of(*shape, target), shape->adds};
    if (!patch.runs.empty() && !patch.channels.empty()) patches.push_back(std::move(patch));
  }
  return layered(patches, rows);
}

}  // namespace teravox
