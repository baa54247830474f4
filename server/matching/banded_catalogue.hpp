// A catalogue that has been read once, into bands of declination.
#pragma once

#include <stop_token>
#include <vector>

#include "common/formats/catalogues/catalogue.hpp"
#include "common/geometry/box.hpp"
#include "common/geometry/sky_match.hpp"
#include "server/matching/carried_columns.hpp"
#include "server/matching/sky_bins.hpp"

namespace teravox {

/// Divides declination into equal bands. The outer two also take whatever lies beyond them.
struct Banding {
  Index count = 2048;
  double first_deg = -90;
  double per_deg = 2048 / 180.0;

  [[nodiscard]] Index band_of(double dec_deg) const {
    return static_cast<Index>(
        clamped((dec_deg - first_deg) * per_deg, 0.0, static_cast<double>(count - 1)));
  }
};

class alignas(64) BandedCatalogue {
 public:
  BandedCatalogue(Catalogue& catalogue, const CarriedChoice& carried_columns,
                  SpillBudget memory_budget, std::size_t sample_size)
      : positions(Banding().count, catalogue.velocity_column().has_value(), memory_budget / 2),
        carried(catalogue, carried_columns, memory_budget / 2),
        catalogue_(catalogue),
        sample_size_(sample_size) {}

  /// Reads the rows, and converts their velocities to `convention` unless that is empty.
  void read(const std::string& convention, const std::stop_token& stop);

  SkyBins positions;
  CarriedColumns carried;
  Index rows = 0;
  Index skipped = 0;           ///< The number of rows without a position.
  std::vector<SkyRow> sample;  ///< These rows are chosen at random, but alike in every run.

 private:
  void add_to_sample(const SkyRow& row);

  Catalogue& catalogue_;
  std::size_t sample_size_;
  std::uint64_t sample_limit_ = ~std::uint64_t{0};
};

/// Returns the number of pairs to expect if the catalogues were unrelated. It uses the density of B
/// around a sample of A, so it allows for any footprint on the sky.
double chance_matches(const BandedCatalogue& a, const BandedCatalogue& b, const MatchRule& rule);

}  // namespace teravox
