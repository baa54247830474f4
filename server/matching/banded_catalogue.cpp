#include "server/matching/banded_catalogue.hpp"

#include <algorithm>
#include <array>

#include "common/regions/sky_axes.hpp"

namespace teravox {
namespace {

Point direction_to(const SkyRow& row) { return direction_of({row.ra_deg, row.dec_deg}); }

/// Estimates the rows within a circle, from the squared chords to all rows. A cap's area is pi
/// times its squared chord.
class CircleCount {
 public:
  explicit CircleCount(double circle) : circle_(circle) { nearest_.fill(HUGE_VAL); }

  void add(double chord) {
    ++rows_;
    inside_ += chord <= circle_ ? 1 : 0;
    if (!(chord < nearest_.back())) return;
    nearest_.back() = chord;
    std::ranges::sort(nearest_);
  }

  [[nodiscard]] double expected() const {
    if (inside_ > neighbours) return static_cast<double>(inside_);
    // One row within the circle is likely the true counterpart.
    const std::size_t counterpart = inside_ > 0 ? 1 : 0;
    if (rows_ < counterpart + 3) return static_cast<double>(rows_) * circle_ / 4;
    const std::size_t last = lesser(rows_, counterpart + neighbours) - 1;
    return static_cast<double>(last - counterpart) * circle_ / greater(circle_, nearest_[last]);
  }

 private:
  static constexpr std::size_t neighbours = 8;

  double circle_;
  std::size_t rows_ = 0;
  std::size_t inside_ = 0;
  std::array<double, neighbours + 1> nearest_{};
};

bool is_within_sample(Index row, std::uint64_t limit) {
  return scrambled(static_cast<std::uint64_t>(row)) <= limit;
}

}  // namespace

void BandedCatalogue::add_to_sample(const SkyRow& row) {
  sample.push_back(row);
  if (sample.size() <= sample_size_) return;
  sample_limit_ -= sample_limit_ / 4;
  std::erase_if(sample,
                [this](const SkyRow& one) { return !is_within_sample(one.row, sample_limit_); });
}

void BandedCatalogue::read(const std::string& convention, const std::stop_token& stop) {
  // Reading a row would otherwise wait for the last one's store, which misses the cache.
  constexpr Index batch_rows = 512;
  std::vector<SkyRow> batch(batch_rows);
  std::size_t filled = 0;
  const auto put_in_bands = [&] {
    if (stop.stop_requested()) throw cancellation();
    for (const SkyRow& row : std::span(batch).first(std::exchange(filled, 0))) {
      positions.add(Banding().band_of(row.dec_deg), row);
      if (is_within_sample(row.row, sample_limit_)) add_to_sample(row);
    }
  };
  for (; catalogue_.next(); ++rows) {
    if (rows % batch_rows == 0) put_in_bands();
    carried.keep(catalogue_.table());
    const std::optional<SkyPosition> position = catalogue_.position();
    if (!position) {
      ++skipped;
      continue;
    }
    batch[filled++] = {position->longitude_deg, position->latitude_deg,
                       convention.empty() ? blank : catalogue_.velocity(convention), rows};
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
  for (const SkyRow& row : a.sample) {
    const Point from = direction_to(row);
    CircleCount count(circle);
    for (std::size_t other = 0; other < directions.size(); ++other) {
      if (rule.velocities_agree(row, b.sample[other]))
        count.add(dot(directions[other] - from, directions[other] - from));
    }
    const double expected = share(b) * count.expected();
    total += rule.nearest_only ? -std::expm1(-expected) : expected;
  }
  return share(a) * total;
}

}  // namespace teravox
