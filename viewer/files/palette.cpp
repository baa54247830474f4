#include "viewer/files/palette.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <unordered_map>

namespace teravox {
namespace {

struct Shade {
  std::array<std::uint8_t, 3> rgb;
  std::uint32_t id;  ///< Shades are numbered as they are met.
  double pixels;
};

/// Some shades that share an entry of the palette.
struct ShadeGroup {
  explicit ShadeGroup(std::span<Shade> members) : shades(members) {
    double pixels = 0;
    std::array<double, 3> squares{};
    for (const Shade& shade : shades) {
      pixels += shade.pixels;
      for (std::size_t part = 0; part < 3; ++part) {
        mean[part] += shade.pixels * shade.rgb[part];
        squares[part] += shade.pixels * shade.rgb[part] * shade.rgb[part];
      }
    }
    for (std::size_t part = 0; part < 3; ++part) {
      squares[part] -= mean[part] * mean[part] / pixels;
      mean[part] /= pixels;
    }
    widest = static_cast<std::size_t>(std::ranges::max_element(squares) - squares.begin());
    error = shades.size() > 1 ? squares[widest] : 0;
  }

  std::span<Shade> shades;
  std::array<double, 3> mean{};
  std::size_t widest = 0;  ///< The shades differ most in this of red, green and blue.
  double error = 0;        ///< This is the sum of the pixels' squared errors in that part.
};

/// Cuts the group that has the greatest error at its mean, until the palette is full.
std::vector<ShadeGroup> grouped(std::vector<Shade>& shades) {
  std::vector<ShadeGroup> groups{ShadeGroup(shades)};
  while (groups.size() < std::min(palette_size, shades.size())) {
    ShadeGroup& worst = *std::ranges::max_element(groups, {}, &ShadeGroup::error);
    const std::span<Shade> upper = std::ranges::partition(worst.shades, [&](const Shade& shade) {
      return shade.rgb[worst.widest] <= worst.mean[worst.widest];
    });
    if (upper.empty() || upper.size() == worst.shades.size()) break;
    worst = ShadeGroup(worst.shades.first(worst.shades.size() - upper.size()));
    groups.emplace_back(upper);
  }
  return groups;
}

/// Returns the id of each pixel's shade, top row first.
std::vector<std::uint32_t> collect_shades(std::string_view rgb, int width, int height,
                                          std::vector<Shade>& shades) {
  std::unordered_map<std::uint32_t, std::uint32_t> known;
  std::vector<std::uint32_t> ids;
  ids.reserve(rgb.size() / 3);
  for (int row = height - 1; row >= 0; --row) {
    const auto* pixel =
        reinterpret_cast<const std::uint8_t*>(rgb.data()) + std::size_t{3} * width * row;
    for (int column = 0; column < width; ++column, pixel += 3) {
      const std::array colour{pixel[0], pixel[1], pixel[2]};
      std::uint32_t id = ids.empty() ? 0 : ids.back();
      if (ids.empty() || shades[id].rgb != colour) {
        id = known.try_emplace(pixel[0] << 16U | pixel[1] << 8U | pixel[2], known.size())
                 .first->second;
        if (id == shades.size()) shades.push_back({colour, id, 0});
      }
      ++shades[id].pixels;
      ids.push_back(id);
    }
  }
  return ids;
}

}  // namespace

PalettePicture with_palette(std::string_view rgb, int width, int height) {
  std::vector<Shade> shades;
  const std::vector<std::uint32_t> ids = collect_shades(rgb, width, height, shades);
  std::vector<std::uint8_t> entries(shades.size());
  PalettePicture picture;
  std::size_t entry = 0;
  for (const ShadeGroup& group : grouped(shades)) {
    for (const Shade& shade : group.shades) entries[shade.id] = static_cast<std::uint8_t>(entry);
    std::ranges::transform(group.mean, picture.palette.at(entry++).begin(), [](double level) {
      return static_cast<std::uint8_t>(std::lround(level));
    });
  }
  picture.entries.reserve(ids.size());
  for (const std::uint32_t id : ids) picture.entries.push_back(entries[id]);
  return picture;
}

}  // namespace teravox
