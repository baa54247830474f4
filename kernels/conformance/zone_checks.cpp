// Matching by zones, against every pair of unit vectors.
#include <algorithm>
#include <numbers>

#include "kernels/api/zones.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

constexpr double radian = std::numbers::pi / 180;

/// Heaped on a pole, on RA 0 and on a place with nothing special, within a few radii.
std::vector<SkyRow> heaps(Index count, Index seed, double radius) {
  std::vector<SkyRow> rows(static_cast<std::size_t>(count));
  for (Index row = 0; row < count; ++row) {
    const auto draw = [&](Index which) { return double{noise_at(seed + 4 * row + which)}; };
    const double dec = row % 4 < 2 ? (90 - 2 * radius * std::abs(draw(0))) * (row % 4 == 0 ? 1 : -1)
                                   : 60 + 3 * radius * draw(0);
    const double ra = row % 4 < 2 ? 200 * draw(1) : (row % 4 == 2 ? 0 : 123) + 5 * radius * draw(1);
    rows[row] = {std::fmod(ra + 7200, 360), clamped(dec, -90.0, 90.0),
                 row % 5 == 0 ? blank : draw(2), row};
  }
  return rows;
}

double separation_deg(const SkyRow& a, const SkyRow& b) {
  const auto direction = [](const SkyRow& row) {
    const long double flat = std::cos(row.dec_deg * std::numbers::pi_v<long double> / 180);
    const long double ra = row.ra_deg * std::numbers::pi_v<long double> / 180;
    return Vec<long double>{flat * std::cos(ra), flat * std::sin(ra),
                            std::sin(row.dec_deg * std::numbers::pi_v<long double> / 180)};
  };
  const Vec<long double> chord = direction(a) - direction(b);
  return static_cast<double>(2 * std::asin(lesser(1.0L, std::sqrt(dot(chord, chord)) / 2))) /
         radian;
}

void check_zones(Device& device, Index count, double radius) {
  const std::vector<SkyRow> a = heaps(count / 4, 0, radius);
  const std::vector<SkyRow> b = heaps(count, 100'000, radius);
  const auto order = [](const Pair& pair) {
    return std::tuple(pair.row_a, pair.separation_deg, pair.row_b);
  };
  std::vector<Pair> wanted;
  for (const SkyRow& one : a) {
    for (const SkyRow& other : b) {
      if (std::abs(one.dec_deg - other.dec_deg) > 2 * radius ||
          std::abs(one.velocity - other.velocity) > 1)
        continue;
      if (const double apart = separation_deg(one, other); apart <= radius)
        wanted.push_back({one.row, other.row, apart});
    }
  }
  const Index all = std::ssize(wanted);
  for (const auto& [nearest_only, counts_all] :
       {std::pair(false, true), {true, true}, {true, false}}) {
    std::ranges::sort(wanted, {}, order);
    if (nearest_only)
      wanted.erase(std::ranges::unique(wanted, {}, &Pair::row_a).begin(), wanted.end());
    Matches got;
    while (got.done < std::ssize(a)) {
      const Matches more = kernel::match_zones(device, {a,
                                                        b,
                                                        {radius, 1, nearest_only, counts_all},
                                                        got.done,
                                                        all / 3 + 1,
                                                        [](double /*fraction*/) {}});
      got.pairs.insert(got.pairs.end(), more.pairs.begin(), more.pairs.end());
      got.count += more.count;
      got.done = more.done;
    }
    expect(
        got.count == (counts_all ? all : std::ssize(wanted)) && got.pairs.size() == wanted.size(),
        "number of pairs");
    std::ranges::sort(got.pairs, {}, order);
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      expect(got.pairs[index].row_a == wanted[index].row_a, "pair");
      expect_near(got.pairs[index].separation_deg,
                  separation_deg(a[got.pairs[index].row_a], b[got.pairs[index].row_b]), 1e-11,
                  "a separation");
      expect_near(got.pairs[index].separation_deg, wanted[index].separation_deg, 1e-11,
                  "the order of pairs");
    }
  }
}

void add_zone_checks(std::vector<Check>& checks) {
  checks.push_back({"zones_tiny", [](Device& device) { check_zones(device, 24, 1); }, true});
  checks.push_back(
      {"zones_milliarcseconds", [](Device& device) { check_zones(device, 600, 1e-6); }});
  checks.push_back({"zones_arcminutes", [](Device& device) { check_zones(device, 600, 0.05); }});
  checks.push_back({"zones_degrees", [](Device& device) { check_zones(device, 400, 8); }});
}

const CheckRegistration zone_checks(add_zone_checks);

}  // namespace

}  // namespace teravox::conformance
