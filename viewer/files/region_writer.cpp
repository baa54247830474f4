#include "viewer/files/region_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/astro/angles.hpp"
#include "common/base/text.hpp"
#include "common/regions/crtf_settings.hpp"

namespace teravox {
namespace {

using ShapeKind = RegionShape::Kind;

bool has_centre(const RegionShape& shape) {
  return shape.kind == ShapeKind::ellipse || shape.kind == ShapeKind::box;
}
bool has_hole(const RegionShape& shape) { return shape.hole.along > 0 || shape.hole.across > 0; }
bool is_round(const RegionShape& shape) {
  return shape.kind == ShapeKind::ellipse && shape.outer.along == shape.outer.across &&
         shape.hole.along == shape.hole.across;
}

/// Other programs read no exponents, and these decimals keep every digit that matters.
std::string decimal(double value) {
  const std::string shortest = fmt::format("{}", value);
  return shortest.find('e') == std::string::npos ? shortest : fmt::format("{:.24f}", value);
}

std::string angle_text(const RegionValue& value, const char* degree_mark) {
  if (value.unit == RegionValue::Unit::degree) return decimal(value.value) + degree_mark;
  if (value.unit == RegionValue::Unit::hour) return decimal(15 * value.value) + degree_mark;
  return (value.value < 0 ? "-" : "") + sexagesimal_text(std::abs(value.value), 9);
}

/// Neither format has an escape, so the label takes the first quotation marks that it lacks.
std::string quoted_label(std::string label, std::initializer_list<std::string_view> pairs) {
  label = printable(label);
  const auto* const pair = std::ranges::find_if(
      pairs, [&](std::string_view marks) { return label.find(marks[1]) == std::string::npos; });
  if (pair != pairs.end()) return (*pair)[0] + label + (*pair)[1];
  std::ranges::replace(label, '"', '\'');
  return '"' + label + '"';
}

/// Returns nothing for a frame that DS9 has no name for.
std::optional<std::string> ds9_frame(const std::optional<SkyFrame>& frame) {
  if (!frame) return "wcs";
  for (const char* name : {"icrs", "fk5", "fk4", "galactic", "ecliptic"}) {
    if (SkyFrame::parse(name) == frame) return name;
  }
  return std::nullopt;
}

/// Returns what DS9's format lacks for a shape, or null.
const char* lack_in_ds9(const RegionShape& shape) {
  if (shape.planes.range) return "spectral ranges";
  // CASA and CARTA name the plane in every shape, and Stokes I is the one taken without a name.
  if (!shape.planes.stokes.empty() && shape.planes.stokes != "I") return "Stokes planes";
  return ds9_frame(shape.frame) ? nullptr : "such sky frame";
}

const char* lack_in_crtf(const RegionShape& shape) {
  if (has_hole(shape) && !is_round(shape)) return "annulus that is not round";
  const bool turns_on_sky = !shape.is_sized_in_pixels || !shape.points[0].x.is_pixel();
  if (has_centre(shape) && !is_round(shape) && turns_on_sky != shape.is_turned_on_sky)
    return "such mixture of pixels and angles";
  return nullptr;
}

std::string ds9_line(const RegionShape& shape) {
  const bool is_on_sky = has_centre(shape) ? shape.is_turned_on_sky : !shape.points[0].x.is_pixel();
  const char* const pixel_mark = is_on_sky ? "i" : "";
  std::vector<std::string> words;
  for (const RegionPoint& point : shape.points) {
    for (const RegionValue& value : {point.x, point.y})
      words.push_back(value.is_pixel() ? decimal(value.value + 1) + pixel_mark
                                       : angle_text(value, is_on_sky ? "" : "d"));
  }
  const auto add_size = [&](double half) {
    const double size = shape.kind == ShapeKind::box ? 2 * half : half;
    words.push_back(shape.is_sized_in_pixels ? decimal(size) + pixel_mark
                                             : decimal(3600 * size) + '"');
  };
  for (const HalfAxes& half : {shape.hole, shape.outer}) {
    if (half.along == 0 && half.across == 0) continue;
    add_size(half.along);
    if (!is_round(shape)) add_size(half.across);
  }
  if (has_centre(shape) && !is_round(shape)) words.push_back(decimal(shape.angle_deg));
  return fmt::format(
      "{}; {}{}({}){}\n", is_on_sky ? ds9_frame(shape.frame).value_or("") : "image",
      shape.adds ? "" : "-", kind_name(shape), fmt::join(words, ","),
      shape.label.empty() ? "" : " # text=" + quoted_label(shape.label, {"{}", "\"\"", "''"}));
}

std::string crtf_frame(const SkyFrame& frame) {
  if (frame.system == SkyFrame::System::fk5) return fmt::format("J{}", frame.equinox);
  if (frame.is_besselian()) return fmt::format("B{}", frame.equinox);
  return frame.system == SkyFrame::System::supergalactic ? "SUPERGAL" : frame.system_name();
}

std::string crtf_settings(const RegionShape& shape) {
  std::vector<std::string> settings;
  const RegionPlanes& planes = shape.planes;
  if (shape.frame) settings.push_back("coord=" + crtf_frame(*shape.frame));
  if (const auto& range = planes.range) {
    const char* const unit = std::array{"chan", "Hz", "m/s"}.at(static_cast<int>(range->unit));
    settings.push_back(
        fmt::format("range=[{1}{0}, {2}{0}]", unit, decimal(range->first), decimal(range->last)));
  }
  for (const auto& [type, name] :
       {std::pair("VRAD", "RADIO"), {"VOPT", "OPTICAL"}, {"VELO", "RELATIVISTIC"}}) {
    if (planes.velocity_type == type) settings.push_back(std::string("veltype=") + name);
  }
  if (planes.rest_frequency_hz)
    settings.push_back("restfreq=" + decimal(*planes.rest_frequency_hz) + "Hz");
  if (!planes.specsys.empty()) settings.push_back("frame=" + casa_rest_frame(planes.specsys));
  if (!planes.stokes.empty()) settings.push_back("corr=[" + planes.stokes + ']');
  if (!shape.label.empty())
    settings.push_back("label=" + quoted_label(shape.label, {"\"\"", "''"}));
  return fmt::format("{}{}", settings.empty() ? "" : " ", fmt::join(settings, ", "));
}

std::string crtf_line(const RegionShape& shape) {
  const auto coordinate = [](const RegionValue& value) {
    return value.is_pixel() ? decimal(value.value) + "pix" : angle_text(value, "deg");
  };
  const auto size = [&](double length) {
    return shape.is_sized_in_pixels ? decimal(length) + "pix" : decimal(3600 * length) + "arcsec";
  };
  const auto pair = [](const std::string& first, const std::string& second) {
    return '[' + first + ", " + second + ']';
  };
  std::vector<std::string> parts;
  parts.reserve(shape.points.size() + 2);
  for (const RegionPoint& point : shape.points)
    parts.push_back(pair(coordinate(point.x), coordinate(point.y)));
  std::string name = shape.kind == ShapeKind::polygon ? "poly" : kind_name(shape);
  const auto [along, across] = shape.outer;
  if (name == "circle") parts.push_back(size(along));
  if (name == "annulus") parts.push_back(pair(size(shape.hole.along), size(along)));
  if (name == "ellipse") {
    // CASA wants the major axis first, and its angle from north.
    parts.push_back(pair(size(std::max(along, across)), size(std::min(along, across))));
    parts.push_back(decimal(shape.angle_deg - (along >= across ? 90 : 0)) + "deg");
  }
  if (name == "box") {
    name = "rotbox";
    parts.push_back(pair(size(2 * along), size(2 * across)));
    parts.push_back(decimal(shape.angle_deg) + "deg");
  }
  return fmt::format("{}{}[{}]{}\n", shape.adds ? "" : "-", name, fmt::join(parts, ", "),
                     crtf_settings(shape));
}

}  // namespace

std::string kind_name(const RegionShape& shape) {
  if (shape.kind == ShapeKind::path) return shape.points.size() == 2 ? "line" : "polyline";
  if (shape.kind == ShapeKind::polygon) return "polygon";
  if (is_round(shape)) return has_hole(shape) ? "annulus" : "circle";
  return shape.kind == ShapeKind::box ? "box" : "ellipse";
}

std::string region_text(std::span<const RegionShape> shapes, RegionFormat format) {
  const bool is_ds9 = format == RegionFormat::ds9;
  std::string text = is_ds9 ? "# Region file format: DS9 version 4.1\n" : "#CRTFv0\n";
  for (int number = 1; const RegionShape& shape : shapes) {
    if (const char* lack = is_ds9 ? lack_in_ds9(shape) : lack_in_crtf(shape))
      throw Error(fmt::format("shape {} ({}) needs the {} format, since {} has no {}", number,
                              kind_name(shape), is_ds9 ? "CRTF" : "DS9", is_ds9 ? "DS9's" : "CRTF",
                              lack));
    text += is_ds9 ? ds9_line(shape) : crtf_line(shape);
    ++number;
  }
  return text;
}

std::string region_text(std::span<const RegionShape> shapes) {
  const bool needs_crtf = std::ranges::any_of(shapes, [](const RegionShape& shape) {
    return lack_in_ds9(shape) != nullptr || !shape.planes.stokes.empty();
  });
  return region_text(shapes, needs_crtf ? RegionFormat::crtf : RegionFormat::ds9);
}

}  // namespace teravox
