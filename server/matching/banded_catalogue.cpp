#include "server/matching/banded_catalogue.hpp"

#include <algorithm>

#include "common/regions/sky_axes.hpp"

namespace teravox {
namespace {

Point direction_to(const SkyRow& row) { return direction_of({row.ra_deg, row.dec_deg}); }

/// The rows to expect within a circle, from the squared chords to the others. A cap's area is pi
/// times its squared chord.
double expected_within(std::vector<double>& chords, double circle) {
  constexpr std::size_t neighbours = 8;
  const auto inside =
      std::ranges::count_if(chords, [circle](double chord) { return chord <= circle; });
  if (inside > static_cast<Index>(neighbours)) return static_cast<double>(inside);
  // One row within the circle is likely the true counterpart.
  const std::size_t counterpart = inside > 0 ? 1 : 0;
  if (chords.size() < counterpart + 3) return static_cast<double>(chords.size()) * circle / 4;
  const std::size_t last = lesser(chords.size(), counterpart + neighbours) - 1;
  std::ranges::nth_element(chords, chords.begin() + static_cast<Index>(last));
  return static_cast<double>(last - counterpart) * circle / greater(circle, chords[last]);
}

}  // namespace

void BandedCatalogue::consider_for_sample(const SkyRow& row) {
  const auto is_left_out = [this](const SkyRow& one) {
    return scrambled(static_cast<std::uint64_t>(one.row)) > sample_limit_;
  };
  if (is_left_out(row)) return;
  sample.push_back(row);
  if (sample.size() <= sample_size_) return;
  sample_limit_ -= sample_limit_ / 4;
  std::erase_if(sample, is_left_out);
}

void BandedCatalogue::read(const std::string& convention, const std::stop_token& stop) {
  // Reading a row would otherwise wait for the last one's store, which misses the cache.
  constexpr std::size_t batch_rows = 512;
  std::vector<SkyRow> batch;
  batch.reserve(batch_rows);
  const auto put_in_bands = [&] {
    if (stop.stop_requested()) throw cancellation();
    for (const SkyRow& row : batch) {
      positions.add(Banding().band_of(row.dec_deg), row);
      consider_for_sample(row);
    }
    batch.clear();
  };
  for (; catalogue_.next(); ++rows) {
    if (rows % batch_rows == 0) put_in_bands();
    carried.keep(catalogue_.table());
    const std::optional<SkyPosition> position = catalogue_.position();
    if (!position) {
      ++skipped;
      continue;
    }
    batch.push_back({position->longitude_deg, position->latitude_deg,
                     convention.empty() ? blank : catalogue_.velocity(convention), rows});
  }
  put_in_bands();
  positions.close();
}

double chance_matches(const BandedCatalogue& a, const BandedCatalogue& b, const MatchRule& rule) {
  if (a.sample.empty() || b.sample.empty()) return 0;
  std::vector<Point> directions(b.sample.size());
  std::ranges::transform(b.sample, directions.begin(), direction_to);
  const double circle = std::pow(2 * std::sin(rule.radius_deg * radians_per_degree / 2), 2);
  const auto share = [](const BandedCatalogue& side) {
    return static_cast<double>(side.rows - side.skipped) / static_cast<double>(side.sample.size());
  };

  double total = 0;
  std::vector<double> chords;
  for (const SkyRow& row : a.sample) {
    const Point from = direction_to(row);
    chords.clear();
    for (std::size_t other = 0; other < directions.size(); ++other) {
      if (rule.velocities_agree(row, b.sample[other]))
        chords.push_back(dot(directions[other] - from, directions[other] - from));
    }
    const double expected = share(b) * expected_within(chords, circle);
    total += rule.nearest_only ? -std::expm1(-expected) : expected;
  }
  return share(a) * total;
}

}  // namespace teravox
