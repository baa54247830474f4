#include "viewer/cli/synthetic_survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace teravox {
namespace {

constexpr float noise_jy = 1e-3F;
constexpr double hydrogen_line_hz = 1420405751.768;

/// By the method of Box and Muller.
float gaussian(std::uint64_t bits) {
  const float radius = (static_cast<float>(bits >> 24U) + 1) * 0x1p-40F;
  const float turn = static_cast<float>(bits & 0xffffffU) * 0x1p-24F;
  return std::sqrt(-2 * std::log(radius)) * std::cos(2 * std::numbers::pi_v<float> * turn);
}

}  // namespace

SyntheticSurvey::SyntheticSurvey(Voxel shape, std::uint64_t seed)
    : box_{{}, shape}, seed_(scrambled(seed)) {
  std::uint64_t state = ~seed_;
  const auto between = [&state](double low, double high) {
    return std::lerp(low, high, static_cast<double>(scrambled(state++) >> 11U) * 0x1p-53);
  };
  const Point size = to_point(shape);
  const double largest = std::clamp(std::min(size.x, size.y) / 8, 2.0, 30.0);
  const double fastest = std::clamp(size.z / 10, 0.5, 24.0);
  for (Index count = std::clamp<Index>(box_.volume() / 600'000, 8, 20'000); count > 0; --count) {
    const double mass = std::pow(between(0.3, 1), 2);
    const double axis_ratio = between(0.2, 0.9);
    Galaxy galaxy{.center = {between(0.08, 0.92) * size.x, between(0.08, 0.92) * size.y,
                             between(0.1, 0.9) * size.z},
                  .radius = std::max(1.5, largest * mass),
                  .axis_ratio = axis_ratio,
                  .position_angle = between(0, 2 * std::numbers::pi),
                  .rotation = fastest * std::sqrt(mass * (1 - axis_ratio * axis_ratio)),
                  .dispersion = between(1.2, 2.2),
                  .peak = 6 + 34 * mass * between(0.5, 1),
                  .reach = {}};
    for (const int axis : memory_order) {
      const double reach =
          axis == z_axis ? galaxy.rotation + 4 * galaxy.dispersion : 2 * galaxy.radius;
      galaxy.reach = galaxy.reach.with(axis, {std::llround(galaxy.center[axis] - reach),
                                              std::llround(galaxy.center[axis] + reach) + 1});
    }
    galaxies_.push_back(galaxy);
  }
}

HeaderCards SyntheticSurvey::cards() const {
  struct Axis {
    const char* type;
    const char* unit;
    double value;
    double step;
  };
  // The band never reaches below 1 GHz, however many channels it has.
  const double channel_hz = std::min(18518.5, 4e8 / to_point(box_.shape()).z);
  constexpr double pixel_deg = 6.0 / 3600;
  const std::array<Axis, 3> axes{{{"RA---SIN", "deg", 180, -pixel_deg},
                                  {"DEC--SIN", "deg", -30, pixel_deg},
                                  {"FREQ", "Hz", 1.415e9, -channel_hz}}};
  HeaderCards cards;
  for (const int axis : memory_order) {
    cards.set_text(axis_key("CTYPE", axis), axes[axis].type);
    cards.set_text(axis_key("CUNIT", axis), axes[axis].unit);
    cards.set_number(axis_key("CRVAL", axis), axes[axis].value);
    cards.set_number(axis_key("CDELT", axis), axes[axis].step);
    cards.set_number(axis_key("CRPIX", axis),
                     axis == z_axis ? 1 : std::floor(to_point(box_.shape())[axis] / 2) + 1);
  }
  cards.set_text("RADESYS", "ICRS");
  cards.set_text("SPECSYS", "BARYCENT");
  cards.set_number("RESTFRQ", hydrogen_line_hz);
  cards.set_text("BUNIT", "Jy/beam");
  cards.set_number("BMAJ", 3 * pixel_deg);
  cards.set_number("BMIN", 3 * pixel_deg);
  cards.set_number("BPA", 0);
  cards.set_text("OBJECT", "Synthetic survey");
  return cards;
}

void SyntheticSurvey::fill(const Box& box, float* voxels) const {
  for (Index row = 0; row < box.volume(); row += box.shape().x) {
    const auto first = static_cast<std::uint64_t>(box_.offset_of(box.voxel_at(row)));
    for (Index x = 0; x < box.shape().x; ++x)
      voxels[row + x] = noise_jy * gaussian(scrambled(seed_ + first + x));
  }
  for (const Galaxy& galaxy : galaxies_) {
    const Box lit = overlap(galaxy.reach, box);
    for (Index offset = 0; offset < lit.volume(); ++offset) {
      const Voxel voxel = lit.voxel_at(offset);
      voxels[box.offset_of(voxel)] += noise_jy * static_cast<float>(galaxy.brightness_at(voxel));
    }
  }
}

double SyntheticSurvey::Galaxy::brightness_at(Voxel voxel) const {
  const Point offset = to_point(voxel) - center;
  const double along = offset.x * std::cos(position_angle) + offset.y * std::sin(position_angle);
  const double across =
      (offset.y * std::cos(position_angle) - offset.x * std::sin(position_angle)) / axis_ratio;
  const double r = std::hypot(along, across) / radius + 1e-9;
  // The rotation curve rises quickly and then stays flat, which gives the double-horned profile.
  const double velocity = rotation * std::tanh(4 * r) * along / radius / r;
  return peak * std::exp(-2 * r * r - std::pow((offset.z - velocity) / dispersion, 2) / 2);
}

}  // namespace teravox
