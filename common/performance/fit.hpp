// Finds what each kind of work costs, from the times of runs that mix them.
#pragma once

#include <numeric>
#include <vector>

#include "common/performance/machine.hpp"

namespace teravox {

template <std::size_t Kinds>
double seconds_for(const Terms<Kinds>& work, const Terms<Kinds>& costs) {
  return std::inner_product(work.begin(), work.end(), costs.begin(), 0.0);
}

template <std::size_t Kinds>
struct TimedWork {
  Terms<Kinds> work;
  double seconds = 0;
};

/// Finds costs, none negative, that minimise the squared relative errors, by coordinate descent.
template <std::size_t Kinds>
Terms<Kinds> fit_costs(const std::vector<TimedWork<Kinds>>& runs) {
  Terms<Kinds> costs{};
  for (int sweep = 0; sweep < 20'000; ++sweep) {
    for (std::size_t kind = 0; kind < Kinds; ++kind) {
      double slope = 0;
      double curvature = 0;
      for (const auto& [work, seconds] : runs) {
        slope += work[kind] / seconds * (1 - seconds_for(work, costs) / seconds);
        curvature += work[kind] / seconds * work[kind] / seconds;
      }
      if (curvature > 0) costs[kind] = greater(0.0, costs[kind] + slope / curvature);
    }
  }
  return costs;
}

}  // namespace teravox
