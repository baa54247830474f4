#include "common/astro/common_beam.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace teravox {
namespace {

/// Returns where a function with a single valley is least, by golden sections of -reach to reach.
template <class Function>
double lowest_place(double reach, const Function& function) {
  constexpr double section = 0.6180339887498949;
  double far = -reach;
  double near = reach;
  double best = far + section * (near - far);
  double least = function(best);
  for (int round = 0; round < 44; ++round) {
    const double other = near + section * (far - near);
    if (const double value = function(other); value < least) {
      near = std::exchange(best, other);
      least = value;
    } else {
      far = std::exchange(near, other);
    }
  }
  return best;
}

/// Each point of the unit disc stands for a shape of ellipse. Returns the smallest of that shape
/// which encloses all the others.
Covariance enclosing(const std::vector<Covariance>& others, double p, double q) {
  const Covariance shape{1 + p, q, 1 - p};
  double scale = 0;
  for (const Covariance& other : others) {
    // This is the greater root of det(other - scale x shape) = 0.
    const double middle = (other.xx * shape.yy + other.yy * shape.xx) / 2 - other.xy * shape.xy;
    const double spread = middle * middle - other.determinant() * shape.determinant();
    scale = std::max(scale, (middle + std::sqrt(std::max(0.0, spread))) / shape.determinant());
  }
  return scale * shape;
}

}  // namespace

bool encloses(const Beam& outer, const Beam& inner) {
  return (1.0002 * outer.covariance() - inner.covariance()).minor() >= 0;
}

Beam common_beam(const std::vector<Beam>& beams) {
  const Beam largest = std::ranges::max(beams, {}, &Beam::area_square_deg);
  std::vector<Covariance> others;
  for (const Beam& beam : beams) {
    if (!encloses(largest, beam)) others.push_back(beam.covariance());
  }
  if (others.empty()) return largest;
  others.push_back(largest.covariance());
  // The area has a single valley along any line through the disc, so two nested searches find it.
  const auto best_for = [&](double p) {
    return enclosing(others, p, lowest_place(std::sqrt(1 - p * p), [&](double q) {
                       return enclosing(others, p, q).determinant();
                     }));
  };
  return Beam::of(best_for(lowest_place(1, [&](double p) { return best_for(p).determinant(); })),
                  largest.position_angle_deg);
}

}  // namespace teravox
