#include "viewer/card_check/differences.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/cube_reader.hpp"

namespace teravox::card_check {
namespace {

/// The loosest bound of the conformance suite, which is that of a clipped ray's maximum.
constexpr double tolerance = 2e-5;

bool is_close(double got, double wanted, double scale) {
  return got == wanted || (std::isnan(got) && std::isnan(wanted)) ||
         std::abs(got - wanted) <= tolerance * scale;
}

bool may_vary(const std::string& key) {
  return key.ends_with("seconds") || key.ends_with("_s") || key.ends_with("_ms") ||
         key.ends_with("_second") ||
         is_among(key, {"backend", "compositor", "composited_bytes", "devices", "users", "work"});
}

std::string difference_at(const std::string& place, const JsonTree& got, const JsonTree& wanted) {
  if (got.is_number_float() && wanted.is_number() &&
      is_close(got, wanted, std::abs(wanted.get<double>())))
    return "";
  if (!got.is_structured() || got.type() != wanted.type()) {
    return got == wanted ? "" : fmt::format("{} is {}, not {}", place, got.dump(), wanted.dump());
  }
  if (got.size() != wanted.size())
    return fmt::format("{} has {} entries, not {}", place, got.size(), wanted.size());
  auto own = got.begin();
  for (const auto& [key, value] : wanted.items()) {
    const JsonTree& other = *own++;
    if (may_vary(key)) continue;
    std::string difference = difference_at((place + '/').append(key), other, value);
    if (!difference.empty()) return difference;
  }
  return "";
}

std::string contents_of(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(path + " was not written");
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

/// Returns the values of all a file's images, one after another.
std::vector<double> values_in_images(const std::string& path) {
  ThreadPool pool(1);
  std::vector<double> values;
  for (int dataset = 0;; ++dataset) {
    std::unique_ptr<CubeReader> image;
    try {
      image = open_cube({path, path, std::to_string(dataset)});
    } catch (const Error&) {
      if (dataset == 0) continue;  // The first may have no image.
      return values;
    }
    const Box box = image->metadata().box;
    std::vector<float> some(static_cast<std::size_t>(box.volume()));
    image->read(box, some.data(), box.strides(), pool);
    values.insert(values.end(), some.begin(), some.end());
  }
}

std::vector<double> levels_in_png(const std::string& bytes) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0) return {};
  image.format = PNG_FORMAT_RGB;
  std::vector<png_byte> levels(std::size_t{3} * image.width * image.height);
  if (png_image_finish_read(&image, nullptr, levels.data(), 0, nullptr) == 0) return {};
  return {levels.begin(), levels.end()};
}

/// `is_near(got, wanted)` decides.
template <class IsNear>
std::string difference_in(const std::vector<double>& got, const std::vector<double>& wanted,
                          IsNear is_near) {
  if (got.size() != wanted.size() || got.empty())
    return fmt::format("it has {} values, not {}", got.size(), wanted.size());
  const auto [own, other] = std::ranges::mismatch(got, wanted, is_near);
  if (own == got.end()) return "";
  return fmt::format("value {} is {}, not {}", own - got.begin(), *own, *other);
}

std::string difference_in_tables(std::string got, std::string wanted) {
  for (std::string* text : {&got, &wanted}) std::ranges::replace(*text, '\n', ',');
  const auto own_cells = split(got, ',');
  const auto other_cells = split(wanted, ',');
  const auto [own, other] =
      std::ranges::mismatch(own_cells, other_cells, [](std::string_view a, std::string_view b) {
        const auto number = parse_number(b);
        return a == b ||
               (number && is_close(parse_number(a).value_or(blank), *number, std::abs(*number)));
      });
  if (own == own_cells.end() && other == other_cells.end()) return "";
  return fmt::format("it differs from cell {} on", own - own_cells.begin());
}

}  // namespace

std::string difference_in_reports(const JsonTree& got, const JsonTree& wanted) {
  return difference_at("the field ", got, wanted);
}

std::string difference_in_files(const std::string& got_path, const std::string& wanted_path) {
  const std::string got = contents_of(got_path);
  const std::string wanted = contents_of(wanted_path);
  if (got_path.ends_with(".csv")) return difference_in_tables(got, wanted);
  if (got_path.ends_with(".png")) {
    return difference_in(levels_in_png(got), levels_in_png(wanted),
                         [](double own, double other) { return std::abs(own - other) <= 1; });
  }
  if (!got_path.ends_with(".fits")) return got == wanted ? "" : "its bytes differ";
  // A value that is small by cancellation errs as much as a typical one.
  const std::vector<double> values = values_in_images(wanted_path);
  double typical = 0;
  for (const double value : values)
    typical += std::isnan(value) ? 0 : std::abs(value) / static_cast<double>(values.size());
  return difference_in(values_in_images(got_path), values, [typical](double own, double other) {
    return is_close(own, other, std::max(typical, std::abs(other)));
  });
}

}  // namespace teravox::card_check
