#include "server/sources/detections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace teravox {
namespace {

/// Returns the number of the whole to which each client's detections belong, client after client.
std::vector<std::uint32_t> join_at_faces(const std::vector<LinkedPart>& parts, Voxel radii) {
  std::vector<std::pair<FoundRun, std::uint32_t>> at_faces;
  std::uint32_t count = 0;
  for (const LinkedPart& part : parts) {
    for (std::size_t index = 0; index < part.at_faces.size(); ++index)
      at_faces.emplace_back(part.at_faces[index], count + part.numbers[index]);
    count += static_cast<std::uint32_t>(part.detections.size());
  }
  std::ranges::sort(at_faces, {}, [](const auto& one) { return one.first.order(); });
  std::vector<FoundRun> runs(at_faces.size());
  std::ranges::transform(at_faces, runs.begin(), [](const auto& one) { return one.first; });
  const std::vector<std::uint32_t> groups = link(runs, radii);
  DisjointSets wholes(count);
  std::vector<std::uint32_t> first_in_group;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (groups[index] == first_in_group.size()) first_in_group.push_back(at_faces[index].second);
    wholes.join(first_in_group[groups[index]], at_faces[index].second);
  }
  return std::move(wholes).numbered();
}

}  // namespace

void require_searchable(const RequestedCube& requested) {
  if (std::max({requested.box.end.x, requested.box.end.y, requested.box.end.z}) >= INT32_MAX)
    throw Error(requested.metadata.name +
                " has an axis of over 2^31 voxels, which cannot be searched");
}

Index most_runs_in(const Box& box) {
  return clamped<Index>(box.volume() / 64, 4'000'000, Index{1} << 27);
}

void charge_for_runs(Job& job, Index count, const std::string& remedy) {
  constexpr Index run_bytes = 96;
  job.charge(fmt::format("linking {} stretches of voxels", count), count * run_bytes, remedy);
}

Detections::Detections(Job& job, const PlacedCube& placed, const LinkRule& rule, std::string remedy)
    : job_(job), placed_(placed), rule_(rule), remedy_(std::move(remedy)), pile_(job.cluster()) {
  job.run(BeginPileStep{pile(), rule, most_runs_in(placed.box), remedy_});
}

std::vector<Detection> Detections::link() {
  job_.begin("linking");
  const std::vector<Index> counts = job_.run(CountPileStep{pile()});
  charge_for_runs(job_, std::reduce(counts.begin(), counts.end()), remedy_);
  const std::vector<LinkedPart> parts = job_.run(LinkPileStep{pile(), placed_.cube->id()});
  const std::vector<std::uint32_t> numbers = join_at_faces(parts, rule_.radii);
  std::vector<Detection> wholes;
  auto number = numbers.begin();
  for (const LinkedPart& part : parts) {
    for (const Detection& detection : part.detections) {
      if (*number == wholes.size()) wholes.emplace_back();
      wholes[*number++].merge(detection);
    }
  }

  std::vector<Index> order(wholes.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](Index whole) { return !rule_.keeps(wholes[whole]); });
  std::ranges::sort(order, {}, [&](Index whole) { return wholes[whole].order(); });
  std::vector<Detection> kept;
  std::vector<Index> place_of(wholes.size(), -1);
  for (const Index whole : order) {
    place_of[whole] = std::ssize(kept);
    kept.push_back(wholes[whole]);
  }
  number = numbers.begin();
  for (const LinkedPart& part : parts) {
    for (Index& place : places_.emplace_back(part.detections.size())) place = place_of[*number++];
  }
  return kept;
}

RunSet Detections::runs(const std::vector<std::int32_t>& labels) const {
  std::vector<RunSet> sets = job_.run_each([&](int client) {
    FetchRunsStep step{pile(), {}};
    for (const Index place : places_[client]) step.labels.push_back(place < 0 ? 0 : labels[place]);
    return step;
  });
  // Uniting also joins the runs that a chunk or a client had cut.
  sets.emplace_back();
  for (std::size_t step = 1; step < sets.size(); step *= 2) {
    for (std::size_t index = 0; index + step < sets.size(); index += 2 * step)
      sets[index] = united(sets[index], std::exchange(sets[index + step], {}));
  }
  return std::move(sets.front());
}

}  // namespace teravox
