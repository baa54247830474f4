#include "server/rendering/level_matching.hpp"
#include "common/geometry/coarsening.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace teravox {
namespace {

// Levels are in units of the noise's sigma.

double chance_above(double level) { return 0.5 * std::erfc(level / std::numbers::sqrt2); }

/// Returns how many of `count` values in a row can be taken as independent, in passing a level.
double independent(double count, double correlation, double level) {
  const double scaled = greater(level, 1.0) / std::numbers::sqrt2;
  const double apart =
      std::erf(scaled * std::sqrt((1 - correlation) / (1 + correlation))) / std::erf(scaled);
  return 1 + greater(0.0, count - 1) * apart;
}

struct Moments {
  double mean = 0;
  double spread = 1;
  double skew = 0;

  /// Uses Wilson and Hilferty's approximation to the gamma distribution of these moments.
  [[nodiscard]] double chance_above(double level) const {
    const double standard = (level - mean) / spread;
    if (skew < 1e-3) return teravox::chance_above(standard);
    return teravox::chance_above((std::cbrt(1 + skew * standard / 2) - 1) * 6 / skew + skew / 6);
  }
};

Moments greatest_within(Voxel size, Point correlation) {
  if (size == Voxel{1, 1, 1}) return {};
  constexpr double step = 0.1;
  std::array<double, 3> powers{};
  double below = 0;
  for (int index = -40; index < 80; ++index) {
    const double level = index * step;
    double count = 1;
    for (const int axis : memory_order)
      count *= independent(to_point(size)[axis], correlation[axis], level);
    const double now_below = std::pow(1 - chance_above(level), count);
    double term = now_below - std::exchange(below, now_below);
    for (double& power : powers) power += term *= level - step / 2;
  }
  const auto [mean, square, cube] = powers;
  const double spread = std::sqrt(square - mean * mean);
  return {mean, spread, (cube - 3 * mean * square + 2 * mean * mean * mean) / std::pow(spread, 3)};
}

/// In Gaussian noise, the mean of some voxels is independent of how far their greatest lies above
/// it.
Moments peak_within(Voxel size, Point correlation) {
  constexpr double peak_weight = CoveredVoxels::peak_weight;
  const Moments greatest = greatest_within(size, correlation);
  double of_mean = 1;
  for (const int axis : memory_order) {
    const double count = to_point(size)[axis];
    double sum = count;
    for (Index lag = 1; lag < lesser<Index>(size[axis], 64); ++lag)
      sum += 2 * static_cast<double>(size[axis] - lag) * std::pow(correlation[axis], lag * lag);
    of_mean *= sum / (count * count);
  }
  const double of_excess = greater(0.0, greatest.spread * greatest.spread - of_mean);
  const double spread = std::sqrt(of_mean + peak_weight * peak_weight * of_excess);
  // Between cells the warp mixes their maxima, whose mean lies above their median by about this
  // much.
  const double from_the_warp = size == Voxel{1, 1, 1} ? 0 : 0.04;
  return {peak_weight * greatest.mean + from_the_warp, spread,
          greatest.skew * std::pow(peak_weight * greatest.spread / spread, 3)};
}

/// Predicts the levels that noise reaches in the samples, or in the pixels, of one frame.
class NoiseInFrame {
 public:
  NoiseInFrame(const DrawnFrom& drawn, RenderMode mode, Point correlation)
      : correlation_(correlation),
        size_(to_point(drawn.size)),
        takes_maxima_(mode == RenderMode::maximum) {
    const Moments value = takes_maxima_ ? peak_within(drawn.size, correlation) : Moments{};
    const Lattice& lattice = drawn.plan.lattice;
    const Range planes =
        lattice.samples_on(lattice.planes_of(lattice.bounds.along(lattice.depth_axis)));
    const auto plane_at = [&](Index number) {
      return lattice.plane_of(pick(0.819172, number, planes.size()));
    };
    const auto across = [&](const LatticeAxis& axis, double step) {
      return weights_of(step, [&](Index number) {
        return axis.position(pick(step, number, axis.rays), plane_at(number));
      });
    };
    std::array<Weights, 3> weights{};
    weights.at(lattice.columns.axis) = across(lattice.columns, 0.671043);
    weights.at(lattice.rows.axis) = across(lattice.rows, 0.549700);
    weights.at(lattice.depth_axis) = weights_of(
        0.819172, [&](Index number) { return lattice.depth_position(plane_at(number)); });
    for (std::size_t index = 0; index < samples_.size(); ++index)
      samples_.at(index) =
          interpolated(value, {weights[0].at(index), weights[1].at(index), weights[2].at(index)});
    count_values_in_a_pixel(drawn);
  }

  /// Returns the level that a pixel's maximum, or else a single sample, passes with this chance.
  [[nodiscard]] double level_passed(double chance) const {
    double low = -5;
    double high = 10;
    for (int halving = 0; halving < 12; ++halving) {
      const double middle = (low + high) / 2;
      (chance_to_pass(middle) > chance ? low : high) = middle;
    }
    return (low + high) / 2;
  }

 private:
  using Weights = std::array<double, 96>;

  /// Steps of an irrational fraction spread any number of picks evenly.
  static Index pick(double step, Index number, Index count) {
    return static_cast<Index>(std::fmod(step * static_cast<double>(number + 1), 1) *
                              static_cast<double>(count));
  }

  /// Returns the interpolation weights of some samples. If they take all values, an even spread
  /// replaces them, so that chance does not make two such frames differ.
  template <class Position>
  static Weights weights_of(double step, Position position) {
    Weights weights{};
    unsigned eighths = 0;
    for (Index number = 0; number < std::ssize(weights); ++number) {
      weights.at(number) = tap_at(position(number)).weight;
      eighths |= 1U << static_cast<unsigned>(8 * weights.at(number));
    }
    for (Index number = 0; number < std::ssize(weights) && eighths == 0xffU; ++number)
      weights.at(number) = static_cast<double>(pick(step, number, 1024)) / 1024;
    return weights;
  }

  [[nodiscard]] Moments interpolated(Moments value, Point weights) const {
    for (const int axis : memory_order) {
      const double mixing = weights[axis] * (1 - weights[axis]);
      // The correlation of a Gaussian beam falls in this way with distance.
      const double unlike = 1 - std::pow(correlation_[axis], size_[axis] * size_[axis]);
      const double variance = 1 - 2 * mixing * unlike;
      value.spread *= std::sqrt(variance);
      value.skew *= (1 - 3 * mixing * unlike) / std::pow(variance, 1.5);
    }
    return value;
  }

  void count_values_in_a_pixel(const DrawnFrom& drawn) {
    const FramePlan& plan = drawn.plan;
    const Lattice& lattice = plan.lattice;
    const double cells =
        std::abs(plan.column.per_px * plan.row.per_py - plan.column.per_py * plan.row.per_px);
    const double cells_across = plan.zoomed_out ? std::sqrt(greater(1.0, cells)) : 1;
    counts_[lattice.columns.axis] = cells_across * static_cast<double>(plan.cell.columns);
    counts_[lattice.rows.axis] = cells_across * static_cast<double>(plan.cell.rows);
    counts_[lattice.depth_axis] = static_cast<double>(
        lattice.samples_on(lattice.planes_of(lattice.bounds.along(lattice.depth_axis))).size());
    if (lattice.depth_axis == z_axis) counts_.z = greater(1.0, counts_.z * drawn.fraction);
    // Planes between voxels resemble each other more than the voxels do.
    double& in_depth = correlation_[lattice.depth_axis];
    in_depth = 1 - (1 - in_depth) / static_cast<double>(lattice.planes_per_voxel);
  }

  [[nodiscard]] double chance_to_pass(double level) const {
    double chance = 0;
    for (const Moments& sample : samples_)
      chance += sample.chance_above(level) / static_cast<double>(samples_.size());
    if (!takes_maxima_) return chance;
    double count = 1;
    for (const int axis : memory_order) {
      count *= independent(counts_[axis] * size_[axis], correlation_[axis], level) /
               independent(size_[axis], correlation_[axis], level);
    }
    return 1 - std::pow(greater(0.0, 1 - chance), count);
  }

  Point correlation_;
  Point size_;
  bool takes_maxima_;
  Point counts_;  ///< A pixel takes the greatest of this many samples along each axis.
  std::array<Moments, std::tuple_size_v<Weights>> samples_;
};

}  // namespace

LevelMatch::LevelMatch(const NoiseTexture& noise, RenderMode mode, const FramePlan& exact,
                       const DrawnFrom& drawn) {
  if (!(noise.sigma > 0) || exact.lattice.columns.rays * exact.lattice.rows.rays == 0) return;
  const NoiseInFrame in_exact({exact}, mode, noise.correlation);
  const NoiseInFrame in_drawn(drawn, mode, noise.correlation);
  const std::array chances = mode == RenderMode::maximum ? std::array{0.9, 0.5, 0.05, 0.002}
                                                         : std::array{0.999, 0.8, 0.2, 0.001};
  for (std::size_t knot = 0; knot < knots; ++knot) {
    exact_.at(knot) = noise.center + noise.sigma * in_exact.level_passed(chances.at(knot));
    drawn_.at(knot) = noise.center + noise.sigma * in_drawn.level_passed(chances.at(knot));
  }
  // Noise far below a float's precision would make knots coincide.
  const auto rises = [](const auto& levels) {
    return std::ranges::adjacent_find(levels, [](double first, double second) {
             return !std::isnormal(static_cast<float>(second) - static_cast<float>(first));
           }) == levels.end();
  };
  is_identity_ = !rises(exact_) || !rises(drawn_);
}

double LevelMatch::to_drawn(double exact) const {
  if (is_identity_) return exact;
  double shift = drawn_.front() - exact_.front();
  for (std::size_t knot = 1; knot < knots; ++knot) {
    const double width = exact_.at(knot) - exact_.at(knot - 1);
    shift += std::clamp((exact - exact_.at(knot - 1)) / width, 0.0, 1.0) *
             (drawn_.at(knot) - drawn_.at(knot - 1) - width);
  }
  return exact + shift;
}

void LevelMatch::to_exact(std::span<float> values) const {
  if (is_identity_) return;
  std::array<float, knots> starts{};
  std::array<float, knots - 1> gains{};
  for (std::size_t knot = 0; knot < knots; ++knot)
    starts.at(knot) = static_cast<float>(drawn_.at(knot));
  for (std::size_t knot = 0; knot + 1 < knots; ++knot) {
    gains.at(knot) = static_cast<float>(
        (exact_.at(knot + 1) - exact_.at(knot)) / (drawn_.at(knot + 1) - drawn_.at(knot)) - 1);
  }
  const auto first_shift = static_cast<float>(exact_.front() - drawn_.front());
  for (float& value : values) {
    float shift = first_shift;
    for (std::size_t knot = 0; knot + 1 < knots; ++knot)
      shift += (clamped(value, starts[knot], starts[knot + 1]) - starts[knot]) * gains[knot];
    value += shift;
  }
}

TransferFunction LevelMatch::for_drawn_values(const TransferFunction& function) const {
  if (is_identity_) return function;
  TransferFunction moved = function;
  // The inner knots hardly bend the line, and each added point costs time.
  for (const double knot : {exact_.front(), exact_.back()}) {
    const auto after = std::ranges::upper_bound(moved, knot, {}, &TransferPoint::value);
    if (after == moved.begin() || after == moved.end() || std::prev(after)->value == knot) continue;
    TransferPoint added = point_at(function, knot);
    added.value = knot;
    moved.insert(after, added);
  }
  for (TransferPoint& point : moved) point.value = to_drawn(point.value);
  return moved;
}

}  // namespace teravox
