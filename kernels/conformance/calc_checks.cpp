// Expressions, against the same arithmetic written in C++ in double precision.

#include <array>
#include <cmath>

#include "common/processing/expression.hpp"
#include "kernels/api/processing.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

struct Formula {
  const char* text;
  double (*value)(double a, double b);
};

double known_or_blank(double value, double given) { return std::isnan(given) ? given : value; }
double truth_of(bool holds, double a, double b) { return known_or_blank(holds ? 1 : 0, a + b); }

const std::vector<Formula>& formulas() {
  // clang-format off
  static const std::vector<Formula> all{
      {"a", [](double a, double) { return a; }},
      {"-a + b", [](double a, double b) { return b - a; }},
      {"a - b", [](double a, double b) { return a - b; }},
      {"a * b", [](double a, double b) { return a * b; }},
      {"a / b", [](double a, double b) { return a / b; }},
      {"a ** b", [](double a, double b) { return std::isnan(a + b) ? blank : std::pow(a, b); }},
      {"abs(a) ** 2", [](double a, double) { return a * a; }},
      {"sqrt(a)", [](double a, double) { return std::sqrt(a); }},
      {"exp(a)", [](double a, double) { return std::exp(a); }},
      {"log(a)", [](double a, double) { return std::log(a); }},
      {"log10(a)", [](double a, double) { return std::log10(a); }},
      {"hypot(a, b)", [](double a, double b) { return std::hypot(a, b); }},
      {"atan2(a, b)", [](double a, double b) { return std::atan2(a, b); }},
      {"minimum(a, b)", [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); }},
      {"maximum(a, b)", [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); }},
      {"a < b", [](double a, double b) { return truth_of(a < b, a, b); }},
      {"a >= b", [](double a, double b) { return truth_of(a >= b, a, b); }},
      {"a == b", [](double a, double b) { return truth_of(a == b, a, b); }},
      {"a != b", [](double a, double b) { return truth_of(a != b, a, b); }},
      {"a & b", [](double a, double b) { return truth_of(a != 0 && b != 0, a, b); }},
      {"~a | b", [](double a, double b) { return truth_of(a == 0 || b != 0, a, b); }},
      {"where(a, b, 7)", [](double a, double b) { return known_or_blank(a != 0 ? b : 7, a); }},
      {"isnan(a / b)", [](double a, double b) { return std::abs(a / b) <= FLT_MAX ? 0.0 : 1.0; }}};
  // clang-format on
  return all;
}

/// A third of the values are ones at which some function has a special case.
reference::Cube awkward_cube(const Box& box, Index seed) {
  constexpr std::array<float, 12> special{blank, 0,  1,  -1,   2,     -3,
                                          0.5F,  88, 89, -120, 3e38F, 1e-30F};
  return make_cube(box, [&](Voxel voxel, float /*noise*/) {
    const Index number = 2 * box.offset_of(voxel) + seed;
    const std::uint64_t pick = scrambled(number) % (3 * special.size());
    return pick < special.size() ? special.at(pick) : 3 * noise_at(number);
  });
}

void check_expressions(Device& device, Voxel shape) {
  const Box chunk{{3, 2, 1}, Voxel{3, 2, 1} + shape};
  const reference::Cube a = awkward_cube(chunk.grown(1), 0);
  // The second input runs backward, has one channel for all, and lacks the first two columns.
  const reference::Cube b = awkward_cube({{}, {shape.x - 2, shape.y, 1}}, 1);
  const VoxelMap map{{chunk.end.x - 1, -chunk.begin.y, 0}, {-1, 1, 0}};
  const Uploaded first(device, a, a.box);
  const Uploaded second(device, b, b.box);
  const std::vector<LinedUpView> inputs{{first.view(), {}, a.box},
                                        {second.view(), map, map.covered_by(b.box, chunk)}};
  const DeviceVoxels result(device, a.box);
  const auto evaluated = [&](const char* text) {
    kernel::evaluate(device, Expression::parse(text, {"a", "b"}).compiled(), inputs, chunk,
                     result.target());
    return kernel::read_box(device, result.view(), chunk);
  };
  for (const Formula& formula : formulas()) {
    const RawVector<float> got = evaluated(formula.text);
    for (Index offset = 0; offset < chunk.volume(); ++offset) {
      const Voxel voxel = chunk.voxel_at(offset);
      const Voxel other = map.source_of(voxel);
      const double wanted = formula.value(a.at(voxel), b.box.contains(other) ? b.at(other) : blank);
      expect_same(got[offset], std::abs(wanted) <= FLT_MAX ? wanted : blank,
                  6e-7 * std::abs(wanted) + 1e-37, formula.text);
    }
  }
  const RawVector<float> got = evaluated("(x + 1) * (y - 1) - (z + 2) * (x - z * (y + z))");
  for (Index offset = 0; offset < chunk.volume(); ++offset) {
    const Point at = to_point(chunk.voxel_at(offset));
    expect_near(got[offset], (at.x + 1) * (at.y - 1) - (at.z + 2) * (at.x - at.z * (at.y + at.z)),
                0, "an expression of coordinates");
  }
}

void add_calc_checks(std::vector<Check>& checks) {
  add_at_two_sizes(checks, "calc", check_expressions, {531, 5, 3});
}

const CheckRegistration calc_checks(add_calc_checks);

}  // namespace
}  // namespace teravox::conformance
