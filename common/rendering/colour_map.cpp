#include "common/rendering/colour_map.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

// Sixteen even samples of the maps by Smith, van der Walt and Firing, and of cividis by Nuñez,
// Anderton and Renslow.
using Anchors = std::array<std::uint32_t, 16>;
constexpr Anchors inferno{0x000004, 0x0c0826, 0x240c4f, 0x420a68, 0x5d126e, 0x781c6d,
                          0x932667, 0xae305c, 0xc73e4c, 0xdd513a, 0xed6925, 0xf8850f,
                          0xfca50a, 0xfac62d, 0xf2e661, 0xfcffa4};
constexpr Anchors viridis{0x440154, 0x481a6c, 0x472f7d, 0x414487, 0x39568c, 0x31688e,
                          0x2a788e, 0x23888e, 0x1f988b, 0x22a884, 0x35b779, 0x54c568,
                          0x7ad151, 0xa5db36, 0xd2e21b, 0xfde725};
constexpr Anchors magma{0x000004, 0x0b0924, 0x20114b, 0x3b0f70, 0x57157e, 0x721f81,
                        0x8c2981, 0xa8327d, 0xc43c75, 0xde4968, 0xf1605d, 0xfa7f5e,
                        0xfe9f6d, 0xfebf84, 0xfddea0, 0xfcfdbf};
constexpr Anchors plasma{0x0d0887, 0x330597, 0x5002a2, 0x6a00a8, 0x8405a7, 0x9c179e,
                         0xb12a90, 0xc33d80, 0xd35171, 0xe16462, 0xed7953, 0xf68f44,
                         0xfca636, 0xfec029, 0xf9dc24, 0xf0f921};
constexpr Anchors cividis{0x00224e, 0x002e6c, 0x1e3a6f, 0x35456c, 0x47516c, 0x575d6d,
                          0x666970, 0x757575, 0x848279, 0x948e77, 0xa59c74, 0xb7a96e,
                          0xc8b866, 0xdbc75a, 0xeed649, 0xfee838};
// Nine even samples of Moreland's diverging map, for velocity fields.
constexpr std::array<std::uint32_t, 9> coolwarm{0x3b4cc0, 0x6282ea, 0x8db0fe, 0xb8d0f9, 0xdddddd,
                                                0xf5c4ad, 0xf49a7b, 0xde604d, 0xb40426};
constexpr std::array<std::uint32_t, 2> gray{0x000000, 0xffffff};

struct NamedMap {
  std::string_view name;
  std::span<const std::uint32_t> anchors;
};

constexpr std::array<NamedMap, 8> maps{{{"inferno", inferno},
                                        {"viridis", viridis},
                                        {"magma", magma},
                                        {"plasma", plasma},
                                        {"cividis", cividis},
                                        {"coolwarm", coolwarm},
                                        {"gray", gray},
                                        {"grey", gray}}};

/// Fine enough that the steep foot of the log stretch moves under one level a step.
constexpr int palette_steps = 65536;

}  // namespace

double unstretched(Stretch stretch, double brightness) {
  switch (stretch) {
    case Stretch::sqrt:
      return brightness * brightness;
    case Stretch::log:
      return (std::pow(1001.0, brightness) - 1) / 1000;
    case Stretch::asinh:
      return std::sinh(brightness * std::asinh(10.0)) / 10;
    default:
      return brightness;
  }
}

ColourMap::ColourMap(std::string_view name) {
  std::string known;
  for (const NamedMap& map : maps) {
    if (upper_case(map.name) == upper_case(name)) {
      anchors_ = map.anchors;
      return;
    }
    known += (known.empty() ? "" : ", ") + std::string(map.name);
  }
  throw field_error("colormap", ": there is no map '" + printable(name) + "'; choose from " + known,
                    Fault::usage);
}

std::vector<std::string> ColourMap::names() {
  std::vector<std::string> names;
  names.reserve(maps.size());
  for (const NamedMap& map : maps) names.emplace_back(map.name);
  return names;
}

std::array<double, 3> ColourMap::at(double brightness) const {
  const double place = brightness * static_cast<double>(anchors_.size() - 1);
  const auto first = std::min(static_cast<std::size_t>(place), anchors_.size() - 2);
  std::array<double, 3> colour{};
  for (unsigned channel = 0; channel < 3; ++channel) {
    const auto level = [&](std::size_t anchor) {
      return (anchors_[anchor] >> (16 - 8 * channel) & 0xffU) / 255.0;
    };
    colour[channel] = std::lerp(level(first), level(first + 1), place - static_cast<double>(first));
  }
  return colour;
}

Palette::Palette(const ColourMap& map, Stretch stretch, double low, double high)
    : low_(low), steps_per_unit_(palette_steps / (high - low)) {
  for (int level = 0; level < 256; ++level) {
    const std::array<double, 3> colour = map.at(level / 255.0);
    std::ranges::transform(colour, colours_[level].begin(), [](double part) {
      return static_cast<std::uint8_t>(std::lround(255 * part));
    });
    const double top = level == 255 ? 1 : unstretched(stretch, (level + 0.5) / 255);
    levels_.resize(std::max<std::size_t>(1, std::lround(top * palette_steps)),
                   static_cast<std::uint8_t>(level));
  }
}

void Palette::to_levels(std::span<float> values) const {
  for (float& value : values) {
    if (std::isfinite(value))
      value = levels_[static_cast<int>(
          clamped((value - low_) * steps_per_unit_, 0.0, palette_steps - 1.0))];
  }
}

void Palette::paint(std::span<const float> values, std::uint8_t* rgb) const {
  const double low = low_;
  const double steps_per_unit = steps_per_unit_;
  const std::uint8_t* const levels = levels_.data();
  for (const float value : values) {
    const auto step =
        static_cast<int>(clamped((value - low) * steps_per_unit, 0.0, palette_steps - 1.0));
    const std::array<std::uint8_t, 3> colour =
        is_blank(value) ? std::array<std::uint8_t, 3>{} : colours_[levels[step]];
    rgb = std::ranges::copy(colour, rgb).out;
  }
}

}  // namespace teravox
