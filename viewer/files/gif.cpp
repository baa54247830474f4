#include "viewer/files/gif.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace teravox::gif {
namespace {

constexpr std::size_t palette_size = 256;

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

/// Compresses entries of the palette by Lempel, Ziv and Welch's method, with codes of 9 to 12 bits.
std::string compressed(const std::vector<std::uint32_t>& entries) {
  constexpr std::uint32_t clear = 256;
  constexpr std::uint32_t end = 257;
  constexpr std::uint32_t most_codes = 4096;
  std::vector<std::uint16_t> longer(most_codes * palette_size);  // By a code and the next entry.
  std::vector<std::uint32_t> filled;
  std::string bytes;
  std::uint32_t waiting = 0;
  unsigned waiting_bits = 0;
  unsigned code_bits = 9;
  const auto next_code = [&] { return end + 1 + static_cast<std::uint32_t>(filled.size()); };
  const auto put = [&](std::uint32_t code) {
    waiting |= code << waiting_bits;
    for (waiting_bits += code_bits; waiting_bits >= 8; waiting_bits -= 8, waiting >>= 8U)
      bytes += static_cast<char>(waiting & 0xffU);
    if (code == clear) {
      for (const std::uint32_t place : filled) longer[place] = 0;
      filled.clear();
      code_bits = 9;
    } else if (next_code() == 1U << code_bits && next_code() < most_codes) {
      ++code_bits;
    }
  };
  put(clear);
  std::uint32_t run = entries.front();
  for (const std::uint32_t entry : std::span(entries).subspan(1)) {
    const std::uint32_t place = run << 8U | entry;
    if (longer[place] != 0) {
      run = longer[place];
      continue;
    }
    put(run);
    run = entry;
    if (next_code() == most_codes) {
      put(clear);
      continue;
    }
    longer[place] = static_cast<std::uint16_t>(next_code());
    filled.push_back(place);
  }
  put(run);
  put(end);
  if (waiting_bits > 0) bytes += static_cast<char>(waiting);
  return bytes;
}

std::string two_bytes(int number) {
  return {static_cast<char>(number & 0xff), static_cast<char>(number >> 8)};
}

}  // namespace

std::string beginning(int width, int height) {
  using namespace std::string_literals;
  // There is no palette for the whole file. The extension asks for an endless loop.
  return "GIF89a" + two_bytes(width) + two_bytes(height) + "\x70\0\0"s +
         "!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"s;
}

std::string frame(std::string_view rgb, int width, int height, int hundredths_of_a_second) {
  using namespace std::string_literals;
  std::vector<Shade> shades;
  std::vector<std::uint32_t> pixels = collect_shades(rgb, width, height, shades);
  std::vector<std::uint32_t> entries(shades.size());
  std::string palette;
  for (const ShadeGroup& group : grouped(shades)) {
    for (const Shade& shade : group.shades)
      entries[shade.id] = static_cast<std::uint32_t>(palette.size() / 3);
    for (const double level : group.mean) palette += static_cast<char>(std::lround(level));
  }
  palette.resize(3 * palette_size);
  for (std::uint32_t& pixel : pixels) pixel = entries[pixel];

  // The delay comes first, then the frame's place and palette, and then its codes in blocks.
  std::string bytes = "!\xf9\x04\x04" + two_bytes(hundredths_of_a_second) + "\0\0,\0\0\0\0"s +
                      two_bytes(width) + two_bytes(height) + '\x87' + palette + '\x08';
  const std::string codes = compressed(pixels);
  for (std::size_t start = 0; start < codes.size(); start += 255) {
    const std::string_view block = std::string_view(codes).substr(start, 255);
    (bytes += static_cast<char>(block.size())) += block;
  }
  return bytes + '\0';
}

}  // namespace teravox::gif
