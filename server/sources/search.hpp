// The two searches, which leave the runs that they find in a pile on each client.
#pragma once

#include <optional>

#include "common/steps/finder.hpp"
#include "server/sources/local_noise.hpp"
#include "server/sources/search_settings.hpp"

namespace teravox {

/// Marks voxels with one filter after another. Every run has a peak of 1.
void search_plainly(Job& job, const PlacedCube& placed, const SearchSettings& settings,
                    const LocalNoise& noise, HoldingId pile);

/// Tries every filter in one pass. A run's peak is its greatest significance in any of them. With
/// a pile of 0 it searches nothing. Returns the true sigma over that of the local noise.
double search_automatically(Job& job, const PlacedCube& placed, const SearchSettings& settings,
                            const LocalNoise& noise, HoldingId pile);

/// The clients can read the cube in units of its local noise for as long as this lives.
class ScaledCube {
 public:
  ScaledCube(Job& job, const PlacedCube& placed, const LocalNoise& noise, bool has_marks);

  [[nodiscard]] HoldingId id() const { return holding_.id(); }
  [[nodiscard]] Lender lender() const {
    return {id(), cube_->partition(), cube_->lender().storage};
  }

 private:
  std::shared_ptr<Placement> cube_;
  Holding holding_;
};

/// A filter's noise comes from a histogram of its negative results, which hold no emission.
const Binning& negative_binning();
/// Returns nothing if the histogram cannot tell.
std::optional<double> noise_of_negatives(const Counts& counts);
/// Warns that a filter's noise is unknown, or throws if it is the first. Its z is the boxcar.
void pass_over(Job& job, const PlacedCube& placed, Point filter, bool is_first);

}  // namespace teravox
