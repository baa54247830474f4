#include "common/formats/cubes/described_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "common/astro/spectral.hpp"
#include "common/astro/wcs_cards.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/fits_beams.hpp"
#include "common/formats/cubes/fits_metadata.hpp"

namespace teravox {
namespace {

HeaderCards cards_with_lengths(const ImageDescription& image) {
  HeaderCards cards;
  cards.set_integer("NAXIS", std::ssize(image.lengths));
  for (int axis = 0; axis < std::ssize(image.lengths); ++axis)
    cards.set_integer(axis_key("NAXIS", axis), image.lengths[axis]);
  cards.append(image.cards.only([](std::string_view key) { return !key.starts_with("NAXIS"); }));
  return cards;
}

}  // namespace

void ImageDescription::set_number(std::string_view key, double value) {
  if (std::isfinite(value)) cards.set_number(key, value);
}

void ImageDescription::set_axis(int axis, const std::string& type, const std::string& unit,
                                double value, double pixel, double step) {
  cards.set_text(axis_key("CTYPE", axis), type);
  if (!unit.empty()) cards.set_text(axis_key("CUNIT", axis), unit);
  set_number(axis_key("CRVAL", axis), value);
  set_number(axis_key("CRPIX", axis), pixel + 1);
  set_number(axis_key("CDELT", axis), step);
}

bool are_even(const std::vector<double>& values) {
  const double step = (values.back() - values.front()) / static_cast<double>(values.size() - 1);
  const double slack = 1e-6 * std::abs(step) + 1e-15 * std::abs(values.front());
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!(std::abs(values.front() + static_cast<double>(index) * step - values[index]) <= slack))
      return false;
  }
  return true;
}

void ImageDescription::set_spectral_axis(int axis, const std::string& type,
                                         const std::vector<double>& values) {
  if (are_even(values)) {
    return set_axis(axis, type, spectral_unit(type), values.front(), 0,
                    (values.back() - values.front()) / static_cast<double>(values.size() - 1));
  }
  set_tabulated_axis(cards, axis, type, spectral_unit(type));
  tables[axis] = {{1, std::ssize(values)}, values};
}

CubeMetadata metadata_of_image(const ImageDescription& image, const AxisMap& axes) {
  const auto header = std::make_shared<HeaderCards>(cards_with_lengths(image));
  CubeMetadata cube =
      metadata_of_axes({standard_coordinates(*header), axes, image.tables}, *header);
  cube.warnings = image.warnings;
  cube.beams = beams_in_header(*header, cube.box.along(z_axis));
  cube.file_header = header;
  return cube;
}

DescribedReader::DescribedReader(CubeOrigin origin)
    : origin_(std::move(origin)), name_(printable(origin_.name)) {}

CubeMetadata DescribedReader::metadata() {
  CubeMetadata cube = metadata_of_image(image_, axes_);
  cube.name = name_;
  return cube;
}

const StoredFile& DescribedReader::open_part(const std::string& path, const std::string& called) {
  const StoredFile& file =
      files_.emplace_back(real_path_of_part(path, origin_.roots, called), called);
  parts_.push_back(path);
  opened_.push_back(file.identity());
  return file;
}

const StoredFile& DescribedReader::open_item(const std::string& item) {
  return open_part(origin_.path + '/' + item, name_ + (name_.ends_with('/') ? "" : "/") + item);
}

bool DescribedReader::has_item(const std::string& item) {
  const std::string path = origin_.path + '/' + item;
  std::error_code error;
  if (std::filesystem::exists(std::filesystem::symlink_status(path, error))) return true;
  parts_.push_back(path);
  opened_.emplace_back();
  return false;
}

void DescribedReader::check_lengths(const std::vector<Index>& lengths) const {
  if (lengths.empty() || std::ssize(lengths) > most_axes)
    throw refusal(
        fmt::format("it has {} axes, and an image has 1 to {}", lengths.size(), most_axes));
  if (std::ranges::min(lengths) < 1 || !is_possible_size(lengths))
    throw refusal(fmt::format("it claims a shape of {}, which no image can have; copy it again",
                              fmt::join(lengths, " x ")));
}

void DescribedReader::check_dataset() const {
  if (!origin_.dataset.empty() && origin_.dataset != "0")
    throw refusal("the folder holds one image; leave out --hdu");
}

void DescribedReader::adopt(ImageDescription image) {
  image_ = std::move(image);
  try {
    axes_ = map_axes(standard_coordinates(cards_with_lengths(image_)).cards, image_.lengths,
                     origin_.stokes, image_.warnings, origin_.step);
  } catch (const Error& error) {
    throw refusal(error.what());
  }
}

}  // namespace teravox
