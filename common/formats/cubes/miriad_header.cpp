#include "common/formats/cubes/miriad_header.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/astro/spectral.hpp"
#include "common/astro/times.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/big_endian.hpp"

namespace teravox {
namespace {

enum MiriadType : std::uint8_t {
  miriad_text = 1,
  miriad_int = 2,
  miriad_short = 3,
  miriad_float = 4,
  miriad_double = 5,
  miriad_long = 8
};

/// An axis's type and unit in FITS, and the size of MIRIAD's unit in that.
struct MiriadAxis {
  std::string type;
  std::string unit = {};
  double scale = 1;
  std::string frame = {};
};

MiriadAxis miriad_axis(const std::string& given, bool has_rest_frequency) {
  const std::string type = upper_case(given);
  HeaderCards alone;
  alone.set_text("CTYPE1", type);
  if (kind_of_axis(alone, 0) == AxisKind::sky || type == "ANGLE")
    return {type, "deg", 1 / radians_per_degree};
  const std::string stem = type.substr(0, 4);
  const std::string suffix = type.substr(stem.size());
  const std::map<std::string, std::string> frames{
      {"-LSR", "LSRK"}, {"-HEL", "BARYCENT"}, {"-OBS", "TOPOCENT"}};
  const std::string frame = frames.contains(suffix) ? frames.at(suffix) : "";
  // The suffix of a frequency names only the frame of the velocities that MIRIAD makes from it.
  if (stem == "FREQ") return {"FREQ", "Hz", 1e9, frame.empty() ? "" : "TOPOCENT"};
  if (stem == "VELO" || stem == "VRAD") return {"VRAD", "m/s", 1e3, frame};
  if (stem == "FELO" && has_rest_frequency) return {"VOPT-F2W", "m/s", 1e3, frame};
  if (stem == "FELO" || stem == "VOPT") return {type, "m/s", 1e3, frame};
  return {type};
}

void describe_miriad_axes(const MiriadItems& items, ImageDescription& image) {
  const double missing = std::nan("");
  const double rest_hz = 1e9 * items.number("restfreq").value_or(0);
  if (rest_hz > 0) image.set_number("RESTFRQ", rest_hz);
  std::string frame = items.text("specsys");
  for (int axis = 0; axis < std::ssize(image.lengths); ++axis) {
    const auto number = [&](const char* stem) {
      return items.number(axis_key(stem, axis)).value_or(missing);
    };
    const MiriadAxis own = miriad_axis(items.text(axis_key("ctype", axis)), rest_hz > 0);
    image.set_axis(axis, own.type, own.unit, number("crval") * own.scale, number("crpix") - 1,
                   number("cdelt") * own.scale);
    if (!own.frame.empty()) frame = own.frame;
    if (own.unit != "deg" || !(own.type.starts_with("DEC") || own.type.find("LAT") == 1)) continue;
    if (const double turn = items.number("llrot").value_or(0); turn != 0)
      image.set_number(axis_key("CROTA", axis), turn / radians_per_degree);
    constexpr int most_parameters = 30;
    for (int index = 0; index < most_parameters; ++index) {
      if (const double value = items.number(fmt::format("pv{}", index)).value_or(0); value != 0)
        image.set_number(fmt::format("PV{}_{}", axis + 1, index), value);
    }
    if (own.type.starts_with("DEC") && !items.number("epoch"))
      image.warnings.emplace_back("the image has no epoch, so its positions are taken as ICRS");
  }
  if (!frame.empty()) image.cards.set_text("SPECSYS", frame);
}

}  // namespace

MiriadItems::MiriadItems(const StoredFile& header)
    : name_(header.name()), bytes_(header.read_all(most_bytes)) {
  constexpr Index label_bytes = 16;
  for (Index at = 0; at < std::ssize(bytes_);) {
    const std::string_view label = std::string_view(bytes_).substr(at, label_bytes);
    const Index first = at + label_bytes;
    const Index end = first + static_cast<unsigned char>(label.back());
    if (end > std::ssize(bytes_)) throw damage("it ends in the middle of an item");
    const std::string_view name = label.substr(0, lesser(label.find('\0'), label.size() - 1));
    places_[std::string(name)] = {first, end};
    at = ceil_div(end, label_bytes) * label_bytes;
  }
}

Error MiriadItems::damage(const std::string& cause) const {
  return Error(fmt::format("{}: the file is damaged: {}; copy the image again", name_, cause));
}

std::optional<Range> MiriadItems::place_of(const std::string& name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

std::string_view MiriadItems::item(const std::string& name) const {
  const Range place = place_of(name).value_or(Range{});
  return std::string_view(bytes_).substr(place.begin, place.size());
}

std::string MiriadItems::text(const std::string& name) const {
  const std::string_view bytes = item(name);
  if (bytes.size() <= 4) return "";
  if (big_endian_at<std::int32_t>(bytes) != miriad_text) throw damage(name + " is not text");
  return std::string(trimmed(bytes.substr(4, bytes.find('\0', 4) - 4)));
}

std::optional<double> MiriadItems::number(const std::string& name) const {
  const std::string_view bytes = item(name);
  if (bytes.empty()) return std::nullopt;
  const auto is = [&](MiriadType type, std::size_t size) {
    return bytes.size() >= size && big_endian_at<std::int32_t>(bytes) == type;
  };
  if (is(miriad_short, 6)) return big_endian_at<std::int16_t>(bytes.substr(4));
  if (is(miriad_int, 8)) return big_endian_at<std::int32_t>(bytes.substr(4));
  if (is(miriad_float, 8)) return big_endian_at<float>(bytes.substr(4));
  if (is(miriad_double, 16)) return big_endian_at<double>(bytes.substr(8));
  if (is(miriad_long, 16)) return static_cast<double>(big_endian_at<std::int64_t>(bytes.substr(8)));
  throw damage(name + " is not a number");
}

std::vector<Index> MiriadItems::lengths() const {
  const auto count = [this](const std::string& name, double most) {
    const std::optional<double> value = number(name);
    if (!value) throw damage("it has no " + name);
    if (!(*value >= 1 && *value <= most)) throw damage(fmt::format("{} is {}", name, *value));
    return static_cast<Index>(*value);
  };
  std::vector<Index> lengths(static_cast<std::size_t>(count("naxis", most_axes)));
  for (int axis = 0; axis < std::ssize(lengths); ++axis)
    lengths[axis] = count(axis_key("naxis", axis), 0x1p40);
  return lengths;
}

ImageDescription describe_miriad(const MiriadItems& items) {
  ImageDescription image{items.lengths()};
  describe_miriad_axes(items, image);
  for (const char* name : {"bunit", "btype", "object", "telescop", "instrume", "observer"}) {
    if (!items.text(name).empty()) image.cards.set_text(upper_case(name), items.text(name));
  }
  for (const char* name : {"bmaj", "bmin"}) {
    if (const auto radians = items.number(name))
      image.set_number(upper_case(name), *radians / radians_per_degree);
  }
  for (const char* name : {"bpa", "lonpole", "latpole"}) {
    if (const auto degrees = items.number(name)) image.set_number(upper_case(name), *degrees);
  }
  if (const auto epoch = items.number("epoch")) image.set_number("EQUINOX", *epoch);
  constexpr double julian_date_of_mjd_0 = 2400000.5;
  if (const auto date = items.number("obstime"))
    set_observation_date(image.cards, *date - julian_date_of_mjd_0);
  return image;
}

void warn_of_scaled_cells(const MiriadItems& items, CubeMetadata& cube) {
  const Wcs& wcs = *cube.wcs;
  const std::string type = wcs.channel_type();
  if (upper_case(items.text("cellscal")) == "CONSTANT" || !wcs.has_sky() || type.empty()) return;
  // The ratio of two frequencies hardly depends on which line they belong to.
  const auto hertz = [&](double channel) {
    return convert_spectral(wcs.spectral_at(channel).value_or(std::nan("")), type, "FREQ",
                            wcs.rest_frequency_hz().value_or(1e9));
  };
  const auto reference = [&](const char* key) { return wcs.cards().number(key).value_or(1) - 1; };
  const Point last = to_point(cube.box.end - Voxel{1, 1, 1});
  const double own_hz = hertz(reference("CRPIX3"));
  const double change =
      greater(std::abs(own_hz / hertz(0) - 1), std::abs(own_hz / hertz(last.z) - 1));
  const double reach =
      std::hypot(greater(std::abs(reference("CRPIX1")), std::abs(last.x - reference("CRPIX1"))),
                 greater(std::abs(reference("CRPIX2")), std::abs(last.y - reference("CRPIX2"))));
  if (!(change * reach > 0.01)) return;
  cube.warnings.push_back(fmt::format(
      "this image's pixels shrink as the frequency rises (cellscal is not CONSTANT), and those of "
      "the reference channel are used for all, so positions may be off by {:.2g} pixels; MIRIAD's "
      "regrid with options=noscale mends that",
      change * reach));
}

}  // namespace teravox
