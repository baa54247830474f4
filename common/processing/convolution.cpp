#include "common/processing/convolution.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace teravox {
namespace {

struct PixelStep {
  int x;
  int y;
};

/// The weights of consecutive places on a line, of which the first is `first`.
struct LineWeights {
  int first;
  std::vector<double> weights;
};

/// Samples of a narrower Gaussian have neither its variance nor its shape.
constexpr double least_sampled_variance = 0.7;

/// Returns weights with a narrow Gaussian's first seven moments. Each is the mean, over the
/// Gaussian, of a Lagrange polynomial, which Gauss-Hermite quadrature gives exactly. So the weights
/// blur the curve through the pixels, and not the pixels themselves.
LineWeights matched_weights(double mean, double variance) {
  constexpr std::array<std::array<double, 2>, 4> quadrature{
      {{-2.334414218338977, 0.045875854768068},
       {-0.741963784302726, 0.454124145231932},
       {0.741963784302726, 0.454124145231932},
       {2.334414218338977, 0.045875854768068}}};
  const bool is_centred = std::abs(mean - std::round(mean)) < 1e-9;
  const int count = is_centred ? 7 : 8;
  LineWeights line{static_cast<int>(is_centred ? std::round(mean) : std::floor(mean)) - 3, {}};
  for (int place = 0; place < count; ++place) {
    double weight = 0;
    for (const auto& [deviation, share] : quadrature) {
      const double at = mean + deviation * std::sqrt(variance) - line.first;
      double product = share;
      for (int other = 0; other < count; ++other)
        product *= other == place ? 1 : (at - other) / (place - other);
      weight += product;
    }
    line.weights.push_back(weight);
  }
  return line;
}

LineWeights line_weights(double mean, double variance) {
  if (variance < least_sampled_variance) return matched_weights(mean, greater(0.0, variance));
  const double reach = 4 * std::sqrt(variance) + 0.5;
  LineWeights line{static_cast<int>(std::ceil(mean - reach)), {}};
  double total = 0;
  for (int place = line.first; place <= mean + reach; ++place)
    total += line.weights.emplace_back(std::exp(-0.5 * (place - mean) * (place - mean) / variance));
  for (double& weight : line.weights) weight /= total;
  return line;
}

void add_taps(PlaneFilter::Pass& pass, PixelStep start, PixelStep step, const LineWeights& line,
              double share) {
  int place = line.first;
  for (const double weight : line.weights) {
    const PlaneFilter::Tap tap{start.x + place * step.x, start.y + place * step.y,
                               static_cast<float>(share * weight)};
    ++place;
    if (std::abs(tap.weight) < 1e-9F) continue;
    pass.taps.push_back(tap);
    pass.reach = {greater<Index>(pass.reach.x, std::abs(tap.x)),
                  greater<Index>(pass.reach.y, std::abs(tap.y)), 0};
  }
}

/// A wide Gaussian is a cascade, whose cost grows with the logarithm of its width. Each pass leaves
/// the image so smooth that the next need take only every third pixel.
void add_line(PlaneFilter& filter, PixelStep step, double variance) {
  constexpr double smooth_enough = 5.8;
  for (; variance > 1e-9; step = {3 * step.x, 3 * step.y}) {
    const double own = variance > 40 ? smooth_enough : variance;
    add_taps(filter.passes.emplace_back(), {}, step, line_weights(0, own), 1);
    variance = (variance - own) / 9;
  }
}

struct GaussianLine {
  PixelStep step;
  double variance;
};

/// Selling's reduction writes a covariance as a sum of three along whole steps of pixels. It gives
/// up on one so thin that the steps would be long.
std::vector<GaussianLine> reduced_lines(const Covariance& covariance) {
  std::array<PixelStep, 3> base{{{1, 0}, {0, 1}, {-1, -1}}};
  const auto is_short = [](PixelStep step) { return std::abs(step.x) + std::abs(step.y) <= 48; };
  for (int turn = 0; turn < 64 && std::ranges::all_of(base, is_short); ++turn) {
    std::vector<GaussianLine> lines;
    for (int index = 0; index < 3; ++index) {
      const PixelStep a = base.at((index + 1) % 3);
      const PixelStep b = base.at((index + 2) % 3);
      const double variance = -covariance.between(a.x, a.y, b.x, b.y);
      if (variance < -1e-9) {
        base = {{{-a.x, -a.y}, b, {a.x - b.x, a.y - b.y}}};
        break;
      }
      lines.push_back({{-base.at(index).y, base.at(index).x}, variance});
    }
    if (lines.size() == 3) return lines;
  }
  return {};
}

/// Returns lines that add up to a Gaussian, or none if it is too thin and slanted for that.
std::vector<GaussianLine> lines_for(const Covariance& covariance) {
  const auto [xx, xy, yy] = covariance;
  if (std::abs(xy) < 1e-6) return {{{1, 0}, xx}, {{0, 1}, yy}};
  // It takes two lines that are well sampled to fill the gaps between long steps.
  std::vector<GaussianLine> lines = reduced_lines(covariance);
  if (std::ranges::count_if(lines, [](GaussianLine line) { return line.variance >= 1; }) < 2)
    lines.clear();
  return lines;
}

/// A thin, slanted Gaussian is a blur along rows, and one along a line that crosses each row
/// between two pixels. Rows and columns change places if the line lies nearer to x.
void add_slanted(PlaneFilter& filter, const Covariance& covariance) {
  const bool is_steep = covariance.yy >= covariance.xx;
  const PixelStep along = is_steep ? PixelStep{1, 0} : PixelStep{0, 1};
  const double length = greater(covariance.xx, covariance.yy);
  const double slope = covariance.xy / length;
  const double width = greater(0.0, covariance.determinant() / length);
  // A little blur at each crossing all but removes the negative taps of interpolation.
  const double at_crossing = width < least_sampled_variance ? width : 0.4;
  add_line(filter, along, width - at_crossing);
  PlaneFilter::Pass& pass = filter.passes.emplace_back();
  const LineWeights rows = line_weights(0, length);
  int row = rows.first;
  for (const double share : rows.weights) {
    add_taps(pass, {row * along.y, row * along.x}, along, line_weights(slope * row, at_crossing),
             share);
    ++row;
  }
}

}  // namespace

PlaneFilter PlaneFilter::gaussian(const Covariance& covariance) {
  PlaneFilter filter;
  std::vector<GaussianLine> lines = lines_for(covariance);
  if (lines.empty()) add_slanted(filter, covariance);
  // A pass must also cover the rim that later ones read, so the long ones come last.
  std::ranges::sort(lines, {}, &GaussianLine::variance);
  for (const GaussianLine& line : lines) add_line(filter, line.step, line.variance);
  if (filter.passes.empty()) filter.passes.push_back({{{0, 0, 1}}, {}});
  const double pixels =
      2 * std::numbers::pi * std::sqrt((covariance + Covariance{0.16, 0, 0.16}).determinant());
  filter.least_weight = static_cast<float>(0.25 / pixels);
  return filter;
}

Voxel PlaneFilter::reach() const {
  Voxel total;
  for (const Pass& pass : passes) total = total + pass.reach;
  return total;
}

Convolution Convolution::of(const Box& bounds, std::vector<ChannelBlur> channels) {
  Convolution convolution{bounds, std::move(channels), {}};
  const Covariance* last = nullptr;
  for (const ChannelBlur& channel : convolution.channels) {
    if (last != nullptr && *last == channel.covariance) continue;
    last = &channel.covariance;
    const PlaneFilter filter = PlaneFilter::gaussian(channel.covariance);
    Index taps = 0;
    for (const PlaneFilter::Pass& pass : filter.passes) taps += std::ssize(pass.taps);
    convolution.taps = greater(convolution.taps, taps);
    for (const int axis : {x_axis, y_axis})
      convolution.reach[axis] = greater(convolution.reach[axis], filter.reach()[axis]);
  }
  return convolution;
}

}  // namespace teravox
