// Pairs are counted only in regions larger than those of the conformance suite.

#include "kernels/cpu/pair_counts.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "kernels/api/statistics.hpp"
#include "kernels/conformance/reference.hpp"
#include "kernels/cpu/cpu_device.hpp"

namespace teravox {
namespace {

struct Bins {
  double low;
  double high;
  int count;
  bool paired;
  bool peaked = false;
};

/// Noise, with runs of blanks, lone blanks, outliers, and the floats at and beside each edge.
std::vector<float> noise_around(const std::vector<double>& edges) {
  std::mt19937 random(7);
  std::normal_distribution<float> noise;
  std::vector<float> values(1'200'037);
  for (float& value : values) value = random() % 50 == 0 ? blank : noise(random);
  std::fill_n(values.begin() + 5003, 9000, blank);
  const auto plant = [&](float value) { values[random() % values.size()] = value; };
  for (const float outlier : {-3e38F, -1e4F, 1e4F, 3e38F}) plant(outlier);
  for (const double edge : edges) {
    const auto nearest = static_cast<float>(edge);
    plant(nearest);
    plant(std::nextafter(nearest, infinity));
    plant(std::nextafter(nearest, -infinity));
  }
  return values;
}

TEST(PairCounts, CountsAreThoseOfTheReference) {
  ThreadPool pool(2);
  for (const Bins bins :
       {Bins{-8, 66.7, 1024, true}, Bins{-5, 2000, 1024, true, true},
        Bins{-900, 4.1, 1000, true, true}, Bins{-4, 4, 7, true, true}, Bins{-3.3, 3.3, 200, true},
        Bins{-4, 4, 1024, false}, Bins{0, 4, 100, false}}) {
    const std::vector<double> edges = bin_edges(bins.low, bins.high, bins.count);
    const Binning binning = make_binning(edges);
    const std::vector<float> values = noise_around(edges);
    const VoxelView view = VoxelView::of_list(values.data(), std::ssize(values));
    const auto window = cpu::choose_pair_counts(view, view.stored, binning);
    EXPECT_EQ(window.has_value(), bins.paired) << bins.low;
    EXPECT_EQ(window.value_or(cpu::PairCounts{}).peaked, bins.peaked) << bins.low;

    std::vector<float> valid = values;
    std::erase_if(valid, [](float value) { return is_blank(value); });
    const Counts wanted = reference::histogram(valid, edges);
    for (const std::string& target : vector_targets()) {
      use_vector_target(target);
      EXPECT_TRUE(kernel::histogram(*make_cpu_device(pool), view, view.stored, binning) == wanted)
          << target << " from " << bins.low;
    }
  }
}

}  // namespace
}  // namespace teravox
