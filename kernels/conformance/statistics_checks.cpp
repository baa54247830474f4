// Every statistics kernel, on awkward values in awkward shapes.

#include <algorithm>
#include <cmath>

#include "common/statistics/rounding.hpp"
#include "common/statistics/sampling.hpp"
#include "kernels/api/statistics.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

/// One chunk of one cube, with its sorted values.
struct Subject {
  Device& device;
  const reference::Cube& cube;
  VoxelView view;
  Box chunk;
  std::vector<float> sorted;

  [[nodiscard]] float quantile(double fraction) const {
    return sorted.empty() ? 0
                          : sorted[static_cast<std::size_t>(
                                fraction * static_cast<double>(sorted.size() - 1))];
  }
};

void compare(const Summary& got, const std::vector<float>& values) {
  const Summary wanted = reference::summarize(values);
  expect(got.count == wanted.count, "count");
  expect(got.min == wanted.min && got.max == wanted.max, "extremes");
  if (wanted.count == 0) return;
  const double spread = wanted.standard_deviation();
  expect_near(got.mean, wanted.mean, 1e-13 * std::abs(wanted.mean) + 1e-11 * spread, "the mean");
  expect_near(got.standard_deviation(), spread, 1e-9 * spread, "the standard deviation");
}

void check_summary(const Subject& subject) {
  compare(kernel::summarize(subject.device, subject.view, subject.chunk), subject.sorted);
  const std::vector<Summary> channels =
      kernel::summarize_channels(subject.device, subject.view, subject.chunk);
  expect(std::ssize(channels) == subject.chunk.shape().z, "number of channels");
  Index z = subject.chunk.begin.z;
  for (const Summary& channel : channels) {
    compare(channel, subject.cube.values(subject.chunk.with(z_axis, {z, z + 1})));
    ++z;
  }
}

void check_histogram(const Subject& subject) {
  const auto check = [&](double low, double high, int bins) {
    if (low >= high) return;
    const std::vector<double> edges = bin_edges(low, high, bins);
    expect(kernel::histogram(subject.device, subject.view, subject.chunk, make_binning(edges)) ==
               reference::histogram(subject.sorted, edges),
           "bin counts");
  };
  check(subject.quantile(0), subject.quantile(1), 1024);
  check(subject.quantile(0.2), subject.quantile(0.7), 7);
  check(subject.quantile(0.01), subject.quantile(1), 20000);
  check(-4, 4, 8);
  check(-0.3, 1e300, 1);
}

void check_bracket(const Subject& subject, Measure measure, const std::vector<float>& values,
                   Bracket bracket) {
  BracketCounts wanted{.valid = std::ssize(values)};
  std::vector<float> inside;
  for (const float value : values) {
    wanted.below += value < bracket.low ? 1 : 0;
    wanted.through_low += value <= bracket.low ? 1 : 0;
    wanted.above += value > bracket.high ? 1 : 0;
    if (value > bracket.low && value < bracket.high) inside.push_back(value);
  }
  wanted.inside = std::ssize(inside);

  // With too little room the counts must still be right, and nothing may be written beyond it.
  for (const Index room : {wanted.inside, wanted.inside / 2}) {
    const DeviceBuffer<float> space(subject.device, room);
    expect(kernel::bracket(subject.device, subject.view, subject.chunk, measure, bracket,
                           {space.data(), room}) == wanted,
           "bracket counts");
    if (room == 0 || room < wanted.inside) continue;
    std::vector<float> got = download(subject.device, space.data(), room);
    std::ranges::sort(got);
    expect(got == inside, "candidates");
  }
}

/// Follows the digits of the middle value's key all the way down.
void check_radix(const Subject& subject, Measure measure, const std::vector<float>& values) {
  const Index rank = std::ssize(values) / 2;
  Index before = 0;
  KeyRange key_range = KeyRange::spanning(order_key(-infinity), order_key(infinity));
  while (key_range.first != key_range.last) {
    const Counts counts =
        kernel::count_keys(subject.device, subject.view, subject.chunk, measure, key_range);
    expect(counts.slots.size() == KeyRange::slots, "number of digits");
    std::uint32_t slot = 0;
    for (; slot < KeyRange::slots && before + counts.slots[slot] <= rank; ++slot)
      before += counts.slots[slot];
    expect((slot == KeyRange::slots) == values.empty(), "total of the digits");
    if (values.empty()) return;
    key_range = key_range.narrowed_to(slot);
  }
  expect(value_of_key(key_range.first) == values[rank], "selected value");
  expect(before == std::ranges::lower_bound(values, values[rank]) - values.begin(), "rank");
}

void check_selection(const Subject& subject) {
  const double center = (double{subject.quantile(0.5)} + subject.quantile(0.51)) / 2;
  for (const Measure measure : {Measure{}, Measure::deviation_from(center)}) {
    std::vector<float> values;
    for (const float value : subject.sorted) {
      values.push_back(measure.of(value));
      const double exact = measure.is_deviation ? std::abs(value - center) : value;
      if (exact < 3e38)
        expect_near(values.back(), exact, 2e-7 * std::abs(exact) + 2e-45, "a deviation");
    }
    std::ranges::sort(values);
    check_radix(subject, measure, values);
    check_bracket(subject, measure, values, {});
    if (values.empty()) continue;
    const auto at = [&](std::size_t percent) { return values[values.size() * percent / 100]; };
    check_bracket(subject, measure, values, {at(48), at(52)});
    check_bracket(subject, measure, values, {at(50), at(50)});
  }
}

void check_torben(const Subject& subject) {
  const double middle = subject.quantile(0.5);
  for (const double guess : {middle, middle * (1 + 1e-9), double{subject.quantile(0)}, 0.0}) {
    TorbenCounts wanted;
    for (const float value : subject.sorted) {
      if (value < guess) {
        ++wanted.less;
        wanted.max_less = value;
      } else if (value == guess) {
        ++wanted.equal;
      } else if (wanted.greater++ == 0) {
        wanted.min_greater = value;
      }
    }
    expect(kernel::torben(subject.device, subject.view, subject.chunk,
                          {float_at_or_below(guess), float_at_or_above(guess)}) == wanted,
           "counts around a guess");
  }
}

void check_gather(const Subject& subject) {
  const std::vector<Voxel> positions = sample_positions(subject.cube.box, 500, subject.chunk);
  const RawVector<float> got = kernel::gather(subject.device, subject.view, positions);
  expect(std::ranges::equal(got, positions,
                            [&](float value, Voxel position) {
                              return same_bits<std::uint32_t>(value) ==
                                     same_bits<std::uint32_t>(subject.cube.at(position));
                            }),
         "gathered values");
}

struct Case {
  const char* name;
  Voxel shape;
  Recipe recipe;
  bool quick = false;
};

std::vector<Case> cases() {
  const Recipe holes = [](Voxel voxel, float noise) {
    return voxel.z == 2 || noise > 1.5F || voxel.y % 9 == 8 ? blank : noise;
  };
  return {
      {"tiny_with_blanks", {19, 7, 5}, holes, true},
      {"blanks", {37, 29, 23}, holes},
      {"several_pieces", {131, 67, 33}, holes},
      {"long_rows", {5003, 3, 4}, holes},
      {"many_channels", {3, 4, 150}, holes},
      {"one_voxel", {1, 1, 1}, [](Voxel, float) { return 2.0F; }},
      {"all_blank", {9, 8, 7}, [](Voxel, float) { return blank; }},
      {"constant", {9, 8, 7}, [](Voxel, float) { return 3.25F; }},
      {"integers", {32, 32, 9}, [](Voxel, float noise) { return std::round(3 * noise); }},
      {"large_offset", {40, 30, 9}, [](Voxel, float noise) { return noise + 1e6F; }},
      {"subnormal", {20, 15, 9}, [](Voxel, float noise) { return noise * 1e-41F; }},
      {"huge", {20, 15, 9}, [](Voxel, float noise) { return noise * 9e37F; }},
  };
}

void run_case(Device& device, const Case& test, void (*check)(const Subject&)) {
  const Voxel corner{5, Index{3} << 31, 70};
  const reference::Cube cube = make_cube({corner, corner + test.shape}, test.recipe);
  // Chunks cut along x arrive as they would from a file whose spectral axis comes first.
  const Uploaded uploaded(device, cube, cube.box,
                          test.shape.z % 2 == 0 ? memory_order : AxisOrder{z_axis, y_axis, x_axis});
  const Box inner = overlap(cube.box.grown(-1), cube.box);
  for (const Box& chunk : {cube.box, inner, cube.box.with(y_axis, inner.along(y_axis))}) {
    Subject subject{device, cube, uploaded.view(), chunk, cube.values(chunk)};
    std::ranges::sort(subject.sorted);
    check(subject);
  }
}

void add_statistics_checks(std::vector<Check>& checks) {
  using Named = std::pair<std::string, void (*)(const Subject&)>;
  for (const Named& named : {Named{"moments", check_summary}, Named{"histogram", check_histogram},
                             Named{"selection", check_selection}, Named{"torben", check_torben},
                             Named{"gather", check_gather}}) {
    for (const Case& test : cases()) {
      checks.push_back(
          {named.first + '_' + test.name,
           [test, check = named.second](Device& device) { run_case(device, test, check); },
           test.quick});
    }
  }
}

const CheckRegistration statistics_checks(add_statistics_checks);

}  // namespace
}  // namespace teravox::conformance
