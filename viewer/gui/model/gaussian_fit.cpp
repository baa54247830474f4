#include "viewer/gui/model/gaussian_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace teravox::gui {
namespace {

using Matrix = std::vector<std::vector<double>>;
/// The baseline comes first, and then the peak, the centre and the sigma of each line.
using Parameters = std::vector<double>;

constexpr double fwhm_per_sigma = 2.3548200450309493;
constexpr int most_fit_steps = 200;

/// Inverts a symmetric matrix in place, by sweeps. Returns nothing unless it is positive definite.
std::optional<Matrix> inverse_of(Matrix matrix) {
  for (std::size_t swept = 0; swept < matrix.size(); ++swept) {
    const double pivot = std::exchange(matrix[swept][swept], 1);
    if (!(pivot > 0)) return std::nullopt;
    for (double& entry : matrix[swept]) entry /= pivot;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      if (row == swept) continue;
      const double factor = std::exchange(matrix[row][swept], 0);
      for (std::size_t column = 0; column < matrix.size(); ++column)
        matrix[row][column] -= factor * matrix[swept][column];
    }
  }
  return matrix;
}

/// Levenberg and Marquardt's method.
class LineFitter {
 public:
  LineFitter(std::span<const double> x, std::span<const double> values) {
    for (std::size_t index = 0; index < x.size(); ++index) {
      if (!std::isfinite(x[index] + values[index])) continue;
      x_.push_back(x[index]);
      values_.push_back(values[index]);
    }
  }

  std::optional<GaussianFit> fit(int count) {
    if (std::ssize(x_) < 3 * count + 3) return std::nullopt;
    // A line may fill most of the channels, so the baseline is first guessed from their ends.
    const auto ends = std::max<std::ptrdiff_t>(1, std::ssize(values_) / 10);
    Parameters now(1, (std::reduce(values_.begin(), values_.begin() + ends) +
                       std::reduce(values_.end() - ends, values_.end())) /
                          static_cast<double>(2 * ends));
    for (int line = 0; line < count; ++line) {
      // Noise may stand higher than a wide line does, so several smoothings make a first guess.
      Parameters best = now;
      for (std::size_t reach = 0; reach == 0 || 12 * reach < x_.size(); reach = 4 * reach + 1) {
        const Parameters tried = refined(with_new_line(now, reach));
        if (best.size() < tried.size() || misfit(tried) < misfit(best)) best = tried;
      }
      now = best;
    }
    return described(now);
  }

 private:
  /// Returns the model at one place, and stores its slope along each parameter if asked to.
  static double model(const Parameters& at, double x, Parameters* slopes = nullptr) {
    double sum = at[0];
    for (std::size_t first = 1; first < at.size(); first += 3) {
      const double offset = (x - at[first + 1]) / at[first + 2];
      const double shape = std::abs(offset) < 9 ? std::exp(-offset * offset / 2) : 0;
      sum += at[first] * shape;
      if (slopes == nullptr) continue;
      (*slopes)[first] = shape;
      (*slopes)[first + 1] = at[first] * shape * offset / at[first + 2];
      (*slopes)[first + 2] = (*slopes)[first + 1] * offset;
    }
    return sum;
  }

  [[nodiscard]] double misfit(const Parameters& at) const {
    double sum = 0;
    for (std::size_t index = 0; index < x_.size(); ++index)
      sum += std::pow(values_[index] - model(at, x_[index]), 2);
    return sum;
  }

  /// Returns the normal equations' matrix and their right side.
  [[nodiscard]] std::pair<Matrix, Parameters> normal_equations(const Parameters& at) const {
    Matrix curvature(at.size(), Parameters(at.size(), 0));
    Parameters pull(at.size(), 0);
    Parameters slopes(at.size(), 1);
    for (std::size_t index = 0; index < x_.size(); ++index) {
      const double residual = values_[index] - model(at, x_[index], &slopes);
      for (std::size_t row = 0; row < at.size(); ++row) {
        if (slopes[row] == 0) continue;
        pull[row] += slopes[row] * residual;
        for (std::size_t column = 0; column < at.size(); ++column)
          curvature[row][column] += slopes[row] * slopes[column];
      }
    }
    return {curvature, pull};
  }

  /// Adds a line where the residuals, averaged over `reach` channels each way, are greatest.
  [[nodiscard]] Parameters with_new_line(Parameters now, std::size_t reach) const {
    std::vector<double> totals{0};
    for (std::size_t index = 0; index < x_.size(); ++index)
      totals.push_back(totals.back() + values_[index] - model(now, x_[index]));
    const auto mean_at = [&](std::size_t index) {
      return (totals[std::min(index + reach + 1, x_.size())] -
              totals[index - std::min(index, reach)]) /
             static_cast<double>(2 * reach + 1);
    };
    std::size_t top = 0;
    for (std::size_t index = 1; index < x_.size(); ++index) {
      if (std::abs(mean_at(index)) > std::abs(mean_at(top))) top = index;
    }
    std::size_t low = top;
    std::size_t high = top;
    while (low > 0 && mean_at(low) / mean_at(top) > 0.5) --low;
    while (high + 1 < x_.size() && mean_at(high) / mean_at(top) > 0.5) ++high;
    const std::size_t first = now.size();
    now.resize(first + 3);
    now[first] = mean_at(top);
    now[first + 1] = x_[top];
    now[first + 2] = std::abs(x_[high] - x_[low]) / fwhm_per_sigma;
    return now;
  }

  [[nodiscard]] Parameters refined(Parameters now) const {
    double damping = 1e-3;
    double least = misfit(now);
    for (int step = 0; step < most_fit_steps && damping < 1e10; ++step) {
      auto [curvature, pull] = normal_equations(now);
      for (std::size_t row = 0; row < now.size(); ++row) curvature[row][row] *= 1 + damping;
      const std::optional<Matrix> inverse = inverse_of(curvature);
      if (!inverse) break;
      Parameters next = now;
      for (std::size_t row = 0; row < now.size(); ++row)
        next[row] += std::inner_product(pull.begin(), pull.end(), (*inverse)[row].begin(), 0.0);
      const double gain = least - misfit(next);
      damping *= gain > 0 ? 0.2 : 6;
      if (!(gain > 0)) continue;
      now = next;
      least -= gain;
      if (gain < 1e-11 * least) break;
    }
    return now;
  }

  [[nodiscard]] std::optional<GaussianFit> described(Parameters best) const {
    for (std::size_t sigma = 3; sigma < best.size(); sigma += 3)
      best[sigma] = std::abs(best[sigma]);
    const std::optional<Matrix> inverse = inverse_of(normal_equations(best).first);
    if (!inverse) return std::nullopt;
    const double noise = misfit(best) / static_cast<double>(x_.size() - best.size());
    const auto covariance = [&](std::size_t a, std::size_t b) { return noise * (*inverse)[a][b]; };
    const auto estimate = [&](std::size_t index, double factor = 1) {
      return Estimate{factor * best[index], factor * std::sqrt(covariance(index, index))};
    };
    GaussianFit fit{{}, estimate(0)};
    const double root = std::sqrt(2 * std::numbers::pi);
    for (std::size_t peak = 1; peak < best.size(); peak += 3) {
      const std::size_t sigma = peak + 2;
      const double variance = best[sigma] * best[sigma] * covariance(peak, peak) +
                              best[peak] * best[peak] * covariance(sigma, sigma) +
                              2 * best[peak] * best[sigma] * covariance(peak, sigma);
      const FittedGaussian& line = fit.lines.emplace_back(
          FittedGaussian{estimate(peak),
                         estimate(peak + 1),
                         estimate(sigma, fwhm_per_sigma),
                         {root * best[peak] * best[sigma], root * std::sqrt(variance)}});
      if (!(line.centre.error < std::abs(x_.back() - x_.front())) || std::isnan(line.area.error))
        return std::nullopt;
    }
    std::ranges::sort(fit.lines, {}, [](const FittedGaussian& line) { return line.centre.value; });
    return fit;
  }

  std::vector<double> x_;
  std::vector<double> values_;
};

}  // namespace

double GaussianFit::at(double x) const {
  double sum = baseline.value;
  for (const FittedGaussian& line : lines)
    sum += line.peak.value *
           std::exp(-std::pow((x - line.centre.value) * fwhm_per_sigma / line.fwhm.value, 2) / 2);
  return sum;
}

std::optional<GaussianFit> fit_gaussians(std::span<const double> x, std::span<const double> values,
                                         int count) {
  return LineFitter(x, values).fit(count);
}

}  // namespace teravox::gui
