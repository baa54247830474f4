#include "common/sources/reliability.hpp"

#include <algorithm>
#include <map>

namespace teravox {
namespace {

/// A Gaussian kernel's density, from scores that are gathered in bins a tenth as wide as it is.
class ScoreDensity {
 public:
  ScoreDensity(const std::vector<double>& scores, double width) : width_(width) {
    for (const double score : scores) ++bins_[std::round(score / width * bins_per_width)];
  }

  [[nodiscard]] double at(double score) const {
    const double middle = score / width_ * bins_per_width;
    double density = 0;
    for (auto bin = bins_.lower_bound(middle - 5 * bins_per_width);
         bin != bins_.end() && bin->first <= middle + 5 * bins_per_width; ++bin)
      density += bin->second * std::exp(-std::pow((bin->first - middle) / bins_per_width, 2) / 2);
    return density;
  }

 private:
  static constexpr double bins_per_width = 10;

  double width_;
  std::map<double, double> bins_;
};

/// The kernel follows the spread of the negative scores, as measured by their quartiles.
double kernel_width(std::vector<double> negative) {
  constexpr double rough_width = 0.4;
  if (std::ssize(negative) < enough_negatives) return rough_width;
  std::ranges::sort(negative);
  const double spread = negative[3 * negative.size() / 4] - negative[negative.size() / 4];
  return greater(0.01, 0.5 * spread);
}

}  // namespace

std::vector<double> reliabilities(const std::vector<double>& positive,
                                  const std::vector<double>& negative) {
  const double width = kernel_width(negative);
  const ScoreDensity of_positive(positive, width);
  const ScoreDensity of_negative(negative, width);
  std::vector<double> results(positive.size());
  std::ranges::transform(positive, results.begin(), [&](double score) {
    return greater(0.0, 1 - of_negative.at(score) / of_positive.at(score));
  });
  return results;
}

double beyond_chance(double least_peak, Index count) {
  // The number of a Gaussian field's peaks above u falls as u squared times exp(-u squared / 2).
  const double first = greater(2.0, least_peak);
  double level = first;
  for (int round = 0; round < 8; ++round)
    level = std::sqrt(first * first + 2 * std::log(10 * static_cast<double>(count + 1)) +
                      4 * std::log(level / first));
  return level;
}

}  // namespace teravox
