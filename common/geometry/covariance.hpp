// The second moments of a Gaussian in a plane. Convolving two Gaussians adds theirs.
#pragma once

#include <cmath>

namespace teravox {

struct Covariance {
  double xx = 0;
  double xy = 0;
  double yy = 0;

  /// Returns that of a Gaussian which lies wholly along a vector, and is as wide as that is long.
  static Covariance along(double x, double y) { return {x * x, x * y, y * y}; }

  [[nodiscard]] double determinant() const { return xx * yy - xy * xy; }
  /// These return the variances along the major and the minor axis.
  [[nodiscard]] double major() const { return (xx + yy) / 2 + std::hypot((xx - yy) / 2, xy); }
  [[nodiscard]] double minor() const { return (xx + yy) / 2 - std::hypot((xx - yy) / 2, xy); }
  /// Returns the covariance of the components along two vectors.
  [[nodiscard]] double between(double first_x, double first_y, double second_x,
                               double second_y) const {
    return first_x * (xx * second_x + xy * second_y) + first_y * (xy * second_x + yy * second_y);
  }

  friend Covariance operator+(const Covariance& a, const Covariance& b) {
    return {a.xx + b.xx, a.xy + b.xy, a.yy + b.yy};
  }
  friend Covariance operator*(double factor, const Covariance& a) {
    return {factor * a.xx, factor * a.xy, factor * a.yy};
  }
  friend Covariance operator-(const Covariance& a, const Covariance& b) { return a + -1 * b; }
  friend bool operator==(const Covariance&, const Covariance&) = default;
};

}  // namespace teravox
