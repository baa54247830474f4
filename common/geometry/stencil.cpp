#include "common/geometry/stencil.hpp"

#include <algorithm>
#include <utility>

namespace teravox {
namespace {

std::span<const PixelRun> runs_on_rows(const PixelRuns& runs, Range rows) {
  if (rows.empty()) return {};
  return {std::ranges::lower_bound(runs, rows.begin, {}, &PixelRun::y),
          std::ranges::lower_bound(runs, rows.end, {}, &PixelRun::y)};
}

std::span<const Stencil::Layer> layers_on(const std::vector<Stencil::Layer>& layers,
                                          Range channels) {
  if (channels.empty()) return {};
  return {std::ranges::partition_point(
              layers, [&](const auto& layer) { return layer.channels.end <= channels.begin; }),
          std::ranges::partition_point(
              layers, [&](const auto& layer) { return layer.channels.begin < channels.end; })};
}

/// Returns the first run that holds the pixel, or lies after it.
PixelRuns::const_iterator first_run_from(const PixelRuns& runs, Index x, Index y) {
  return std::ranges::partition_point(
      runs, [&](const PixelRun& run) { return run.y < y || (run.y == y && run.x.end <= x); });
}

/// Calls `visit` with each stretch that `runs` have in common with one other run.
template <class Visit>
void for_each_overlap(const PixelRuns& runs, const PixelRun& other, Visit visit) {
  for (auto run = first_run_from(runs, other.x.begin, other.y);
       run != runs.end() && run->y == other.y && run->x.begin < other.x.end; ++run)
    visit(overlap(run->x, other.x));
}

Box box_of_run(const PixelRun& run, Range channels) {
  return {{run.x.begin, run.y, channels.begin}, {run.x.end, run.y + 1, channels.end}};
}

}  // namespace

PixelRuns united(std::vector<PixelRun> runs) {
  std::ranges::sort(runs, {}, [](const PixelRun& run) { return std::pair(run.y, run.x.begin); });
  PixelRuns all;
  for (const PixelRun& run : runs) append_run(all, run);
  return all;
}

PixelRuns without(const PixelRuns& runs, const PixelRuns& holes) {
  PixelRuns rest;
  for (const PixelRun& run : runs) {
    Index next = run.x.begin;
    for_each_overlap(holes, run, [&](Range hole) {
      if (next < hole.begin) rest.push_back({run.y, {next, hole.begin}});
      next = hole.end;
    });
    if (next < run.x.end) rest.push_back({run.y, {next, run.x.end}});
  }
  return rest;
}

PixelRuns runs_within(const PixelRuns& runs, const Box& box) {
  PixelRuns inside;
  for (const PixelRun& run : runs_on_rows(runs, box.along(y_axis))) {
    const Range x = overlap(run.x, box.along(x_axis));
    if (!x.empty()) inside.push_back({run.y, x});
  }
  return inside;
}

PixelRuns runs_filling(const Box& box) {
  PixelRuns runs;
  for (Index y = box.begin.y; y < box.end.y && !box.empty(); ++y)
    runs.push_back({y, box.along(x_axis)});
  return runs;
}

Index Stencil::bytes() const {
  Index runs = 0;
  for (const Layer& layer : layers) runs += std::ssize(layer.runs);
  return runs * Index{sizeof(PixelRun)};
}

Box Stencil::bounds() const {
  Box all;
  for (const Layer& layer : layers) {
    for (const PixelRun& run : layer.runs) all = hull(all, box_of_run(run, layer.channels));
  }
  return all;
}

bool Stencil::contains(Voxel voxel) const {
  return std::ranges::any_of(layers_on(layers, {voxel.z, voxel.z + 1}), [&](const Layer& layer) {
    const auto run = first_run_from(layer.runs, voxel.x, voxel.y);
    return run != layer.runs.end() && run->y == voxel.y && run->x.contains(voxel.x);
  });
}

Stencil Stencil::within(const Box& box) const {
  Stencil part;
  for (const Layer& layer : layers_on(layers, box.along(z_axis))) {
    PixelRuns runs = runs_within(layer.runs, box);
    if (!runs.empty())
      part.layers.push_back({overlap(layer.channels, box.along(z_axis)), std::move(runs)});
  }
  return part;
}

Stencil Stencil::within(const PixelRuns& pixels) const {
  Stencil part;
  for (const Layer& layer : layers) {
    PixelRuns runs;
    for (const PixelRun& run : layer.runs)
      for_each_overlap(pixels, run, [&](Range both) { runs.push_back({run.y, both}); });
    if (!runs.empty()) part.layers.push_back({layer.channels, std::move(runs)});
  }
  return part;
}

std::vector<Box> Stencil::parts_in(const Box& box) const {
  constexpr Index rows_worth_skipping = 8;
  std::vector<Box> parts;
  for (const Layer& layer : layers_on(layers, box.along(z_axis))) {
    const std::size_t first = parts.size();
    for (const PixelRun& run : runs_on_rows(layer.runs, box.along(y_axis))) {
      const Box some = overlap(box_of_run(run, layer.channels), box);
      if (some.empty()) continue;
      if (parts.size() == first || run.y >= parts.back().end.y + rows_worth_skipping)
        parts.emplace_back();
      parts.back() = hull(parts.back(), some);
    }
  }
  return parts;
}

void Stencil::blank_outside(const Box& box, std::span<float> values) const {
  Index done = 0;
  for (const Layer& layer : layers_on(layers, box.along(z_axis))) {
    const PixelRuns runs = runs_within(layer.runs, box);
    const Range channels = overlap(layer.channels, box.along(z_axis));
    for (Index z = channels.begin; z < channels.end; ++z) {
      for (const PixelRun& run : runs) {
        const Index start = box.offset_of({run.x.begin, run.y, z});
        std::ranges::fill(values.subspan(done, start - done), blank);
        done = start + run.x.size();
      }
    }
  }
  std::ranges::fill(values.subspan(done), blank);
}

}  // namespace teravox
