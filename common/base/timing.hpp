// Times short work on a machine that may be doing other things.
#pragma once

#include <algorithm>
#include <vector>

#include "common/base/stopwatch.hpp"

namespace teravox {

/// With an even count, this returns the greater of the two middle values.
inline double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

/// Returns the median time of `runs` runs, after an untimed one that warms the caches.
template <class Work>
double typical_seconds(int runs, Work work) {
  work();
  std::vector<double> times(static_cast<std::size_t>(runs));
  for (double& seconds : times) {
    const Stopwatch stopwatch;
    work();
    seconds = stopwatch.seconds();
  }
  return median_of(times);
}

}  // namespace teravox
