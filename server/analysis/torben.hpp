// Torben Mogensen's median, as Hassan, Fluke, Barnes and Kilborn distribute it: the server guesses
// the middle of the remaining range, and each client counts around the guess.
#pragma once

#include <vector>

#include "common/statistics/summary.hpp"
#include "common/steps/selection.hpp"
#include "server/job.hpp"

namespace teravox {

struct TorbenIteration {
  double guess = 0;
  double min = 0;
  double max = 0;
  TorbenCounts counts;
};

struct TorbenResult {
  double median = 0;  ///< An even count gives the mean of the middle two, and no values give NaN.
  std::vector<TorbenIteration> trace;
};

TorbenResult torben_median(Job& job, const CubeBox& input, const Summary& summary);

}  // namespace teravox
