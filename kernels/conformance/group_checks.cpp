// Reductions along each choice of axes, against sorted lists of each group's values.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/statistics/selection.hpp"
#include "kernels/api/groups.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

/// Holds a group's values that are not blank, with their positions along the inner reduced axis.
struct Members {
  std::vector<float> values;
  std::vector<Index> positions;
};

std::vector<Members> members_of(const reference::Cube& cube, const Box& chunk, Grouping grouping) {
  const Box places = grouping.places_of(chunk);
  std::vector<Members> groups(static_cast<std::size_t>(places.volume()));
  for (Index offset = 0; offset < chunk.volume(); ++offset) {
    const Voxel voxel = chunk.voxel_at(offset);
    if (is_blank(cube.at(voxel))) continue;
    Members& group = groups[places.offset_of(grouping.places_of(box_of_voxel(voxel)).begin)];
    group.values.push_back(cube.at(voxel));
    group.positions.push_back(voxel[grouping.inner]);
  }
  return groups;
}

void expect_totals(const Totals& got, const std::vector<float>& values) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  double m2 = 0;
  for (const float value : values) m2 += std::pow(value - sum / static_cast<double>(got.count), 2);
  expect(got.count == std::ssize(values), "a group's count");
  expect_near(got.sum, sum, 1e-12 * std::abs(sum), "a group's sum");
  expect_near(got.m2, m2, 1e-9 * m2, "a group's spread");
}

void expect_greatest(const Greatest& got, const Members& group, float sign, bool has_position) {
  if (group.values.empty()) return expect(got.value == -infinity, "a blank group's extreme");
  const auto best =
      std::ranges::max_element(group.values, {}, [sign](float v) { return sign * v; });
  expect(got.value == sign * *best, "a group's extreme");
  expect(!has_position || got.first == group.positions[best - group.values.begin()],
         "the place of a group's extreme");
}

void expect_pairs(const RankedPair* got, std::vector<float> values, const Ranking& ranking) {
  const Index count = std::ssize(values);
  std::ranges::sort(values);
  if (count > 0 && ranking.of_distances) {
    const auto measure =
        Measure::deviation_from((double{values[(count - 1) / 2]} + values[count / 2]) / 2);
    for (float& value : values) value = measure.of(value);
    std::ranges::sort(values);
  }
  if (count == 0) values = {blank};
  for (const double fraction : ranking.fractions) {
    const Index last = std::ssize(values) - 1;
    const auto rank = static_cast<Index>(static_cast<double>(last) * fraction);
    expect(got->count == count, "a ranked group's count");
    expect_same(got->lower, values[rank], 0, "the value at a rank");
    expect_same(got->upper, values[lesser(rank + 1, last)], 0, "the value after a rank");
    ++got;
  }
}

void check_grouping(Device& device, const reference::Cube& cube, const VoxelView& view,
                    const Box& chunk, Grouping grouping) {
  const std::vector<Members> groups = members_of(cube, chunk, grouping);
  const GroupStates<Totals> totals = kernel::total_groups(device, view, chunk, grouping);
  expect(totals.places == grouping.places_of(chunk), "the groups' places");
  for (std::size_t index = 0; index < groups.size(); ++index)
    expect_totals(totals.states.at(index), groups[index].values);
  for (const float sign : {1.0F, -1.0F}) {
    const auto best = kernel::greatest_of_groups(device, view, chunk, grouping, sign).states;
    for (std::size_t index = 0; index < groups.size(); ++index)
      expect_greatest(best.at(index), groups[index], sign, grouping.inner == grouping.outer);
  }
  const std::vector fractions{0.5, 0.0, 0.83, 1.0};
  for (const Ranking ranking : {Ranking{fractions}, Ranking{std::span(fractions).first(1), true}}) {
    const RawVector<RankedPair> pairs = kernel::rank_groups(device, view, chunk, grouping, ranking);
    expect(pairs.size() == groups.size() * ranking.fractions.size(), "the number of pairs");
    for (std::size_t index = 0; index < groups.size(); ++index)
      expect_pairs(&pairs[index * ranking.fractions.size()], groups[index].values, ranking);
  }
}

/// The cube has a blank plane across each axis, ties in half of it, and a large offset in a third.
void check_groupings(Device& device, Voxel shape, const std::vector<Grouping>& groupings) {
  const Box chunk = Box{{}, shape}.moved({5, 3, 2});
  const reference::Cube cube = make_cube(chunk.grown(1), [](Voxel voxel, float noise) {
    if (voxel.x == 6 || voxel.y == 4 || voxel.z == 3 || dot(voxel, Voxel{3, 5, 7}) % 11 == 0)
      return blank;
    return (voxel.y % 2 == 0 ? std::round(2 * noise) : noise) + (voxel.x % 3 == 0 ? 1e4F : 0);
  });
  const Uploaded uploaded(device, cube, cube.box);
  for (const Grouping grouping : groupings)
    check_grouping(device, cube, uploaded.view(), chunk, grouping);
}

void add_group_checks(std::vector<Check>& checks) {
  const auto add = [&](const std::string& name, Voxel shape, const std::vector<Grouping>& groupings,
                       bool is_quick = false) {
    checks.push_back(
        {name, [=](Device& device) { check_groupings(device, shape, groupings); }, is_quick});
  };
  const std::vector<Grouping> all{{x_axis, x_axis}, {y_axis, y_axis}, {z_axis, z_axis},
                                  {x_axis, y_axis}, {x_axis, z_axis}, {y_axis, z_axis}};
  add("groups_tiny", {5, 4, 3}, {{z_axis, z_axis}}, true);
  add("groups_tiny_planes", {19, 15, 1}, {{x_axis, y_axis}}, true);
  add("groups", {83, 9, 14}, all);
  add("groups_of_long_rows", {2101, 3, 3}, {{x_axis, x_axis}, {x_axis, z_axis}, {z_axis, z_axis}});
  add("groups_of_long_columns", {5, 3, 4201}, {{z_axis, z_axis}, {y_axis, z_axis}});
}

const CheckRegistration group_checks(add_group_checks);

}  // namespace
}  // namespace teravox::conformance
