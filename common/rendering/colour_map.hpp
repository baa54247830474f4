// From values to colours: stretches and perceptual colour maps.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace teravox {

enum class Stretch : std::uint8_t { linear, sqrt, log, asinh };
inline constexpr std::array stretch_names{"linear", "sqrt", "log", "asinh"};

/// Returns the fraction of the range at which a stretch reaches `brightness`. Both run from 0 to 1.
double unstretched(Stretch stretch, double brightness);

class ColourMap {
 public:
  /// Throws, listing names(), if there is no such map.
  explicit ColourMap(std::string_view name);
  static std::vector<std::string> names();

  /// Returns red, green and blue from 0 to 1, for a brightness from 0 to 1.
  [[nodiscard]] std::array<double, 3> at(double brightness) const;

 private:
  std::span<const std::uint32_t> anchors_;
};

/// Maps values to 256 colours through a table. Blanks are black.
class Palette {
 public:
  Palette(const ColourMap& map, Stretch stretch, double low, double high);

  /// Replaces each value by its level, from 0 to 255. Blanks and infinities stay as they are.
  void to_levels(std::span<float> values) const;
  /// Writes three bytes a value.
  void paint(std::span<const float> values, std::uint8_t* rgb) const;

 private:
  double low_;
  double steps_per_unit_;
  std::vector<std::uint8_t> levels_;
  std::array<std::array<std::uint8_t, 3>, 256> colours_{};
};

}  // namespace teravox
