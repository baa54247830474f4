// Conversions. wcs_parsing.cpp builds the structs that they use.

#include "common/astro/wcs.hpp"

#include <wcs.h>
#include <wcsmath.h>

#include <fmt/format.h>
#include <array>
#include <cmath>

namespace teravox {
namespace {

using Pair = std::array<double, 2>;

/// For a struct of one or two axes. FITS counts pixels from 1.
std::optional<Pair> to_world(wcsprm& wcs, Pair pixel) {
  pixel = {pixel[0] + 1, pixel[1] + 1};
  Pair intermediate{};
  Pair world{};
  double phi = 0;
  double theta = 0;
  int invalid = 0;
  if (wcsp2s(&wcs, 1, 2, pixel.data(), intermediate.data(), &phi, &theta, world.data(), &invalid) !=
          0 ||
      !std::isfinite(world[0] + world[1])) {
    return std::nullopt;
  }
  return world;
}

std::optional<Pair> to_pixel(wcsprm& wcs, Pair world) {
  Pair intermediate{};
  Pair pixel{};
  double phi = 0;
  double theta = 0;
  int invalid = 0;
  if (wcss2p(&wcs, 1, 2, world.data(), &phi, &theta, intermediate.data(), pixel.data(), &invalid) !=
          0 ||
      !std::isfinite(pixel[0] + pixel[1])) {
    return std::nullopt;
  }
  return Pair{pixel[0] - 1, pixel[1] - 1};
}

}  // namespace

std::string Wcs::sky_frame() const {
  if (!sky_) return {};
  std::string longitude = sky_->lngtyp;
  if (longitude == "RA") return sky_->radesys;
  if (longitude == "GLON") return "GALACTIC";
  if (longitude == "ELON") return "ECLIPTIC";
  if (longitude == "SLON") return "SUPERGALACTIC";
  return longitude;
}

std::optional<double> Wcs::equinox() const {
  if (!sky_ || undefined(sky_->equinox)) return std::nullopt;
  return sky_->equinox;
}

std::string Wcs::frame_text() const {
  const std::optional<double> year = equinox();
  return year ? fmt::format("{} {}", sky_frame(), *year) : sky_frame();
}

std::optional<SkyFrame> Wcs::known_frame() const {
  // The ecliptic of FK4 is not converted.
  if (!sky_ || (sky_frame() == "ECLIPTIC" && std::string_view(sky_->radesys).starts_with("FK4")))
    return std::nullopt;
  return SkyFrame::parse(frame_text());
}

bool Wcs::is_orthographic() const { return sky_ && std::string_view(sky_->cel.prj.code) == "SIN"; }

bool Wcs::is_equatorial() const { return sky_ && std::string_view(sky_->lngtyp) == "RA"; }

bool Wcs::is_distorted() const {
  return sky_ && (sky_->lin.dispre != nullptr || sky_->lin.disseq != nullptr);
}

bool Wcs::longitude_is_x() const { return sky_ && sky_->lng == 0; }

bool Wcs::has_the_sky_of(const Wcs& other) const {
  if (this == &other) return true;
  if (known_frame() != other.known_frame() || frame_text() != other.frame_text()) return false;
  const std::scoped_lock lock(mutex_, other.mutex_);
  int is_equal = 0;
  return !is_distorted() && !other.is_distorted() &&
         wcscompare(WCSCOMPARE_ANCILLARY, 0, sky_.get(), other.sky_.get(), &is_equal) == 0 &&
         is_equal != 0;
}

std::optional<SkyPosition> Wcs::sky_at(PixelPosition pixel) const {
  const std::scoped_lock lock(mutex_);
  const auto world = sky_ ? to_world(*sky_, {pixel.x, pixel.y}) : std::nullopt;
  if (!world) return std::nullopt;
  const double longitude = std::fmod(world->at(sky_->lng), 360);
  return SkyPosition{longitude < 0 ? longitude + 360 : longitude, world->at(sky_->lat)};
}

std::optional<PixelPosition> Wcs::pixel_at(SkyPosition position) const {
  if (!sky_) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  Pair world{};
  world.at(sky_->lng) = position.longitude_deg;
  world.at(sky_->lat) = position.latitude_deg;
  const auto pixel = to_pixel(*sky_, world);
  if (!pixel) return std::nullopt;
  return PixelPosition{(*pixel)[0], (*pixel)[1]};
}

std::array<SkyPosition, 2> Wcs::pixel_steps() const {
  const auto step = [this](int world, int pixel) {
    return sky_->cdelt[world] * sky_->pc[2 * world + pixel];
  };
  return {SkyPosition{step(sky_->lng, 0), step(sky_->lat, 0)},
          SkyPosition{step(sky_->lng, 1), step(sky_->lat, 1)}};
}

std::optional<double> Wcs::separation_deg(PixelPosition from, PixelPosition to) const {
  const auto a = sky_at(from);
  const auto b = sky_at(to);
  return a && b ? std::optional(teravox::separation_deg(*a, *b)) : std::nullopt;
}

double Wcs::pixel_square_deg() const {
  const auto [x, y] = pixel_steps();
  return std::abs(x.longitude_deg * y.latitude_deg - x.latitude_deg * y.longitude_deg);
}

double Wcs::pixel_square_deg(PixelPosition pixel) const {
  const auto direction = [&](double x, double y) -> std::optional<Point> {
    const auto place = sky_at({pixel.x + x, pixel.y + y});
    if (!place) return std::nullopt;
    const double longitude = place->longitude_deg * radians_per_degree;
    const double latitude = place->latitude_deg * radians_per_degree;
    return Point{std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
                 std::sin(latitude)};
  };
  // Over ten arcseconds, neither rounding nor the sphere's curvature matters.
  const double reach = clamped(3e-3 / std::sqrt(pixel_square_deg()), 1e-3, 1e4);
  const std::optional<Point> middle = direction(0, 0);
  const auto slope = [&](double x, double y) -> std::optional<Point> {
    const std::optional<Point> before = direction(-x, -y);
    const std::optional<Point> after = direction(x, y);
    if (!middle || (!before && !after)) return std::nullopt;
    return 1 / (reach * radians_per_degree * (before && after ? 2 : 1)) *
           (after.value_or(*middle) - before.value_or(*middle));
  };
  const std::optional<Point> along_x = slope(reach, 0);
  const std::optional<Point> along_y = slope(0, reach);
  if (!along_x || !along_y) return pixel_square_deg();
  const double shear = dot(*along_x, *along_y);
  return std::sqrt(greater(0.0, dot(*along_x, *along_x) * dot(*along_y, *along_y) - shear * shear));
}

std::optional<LinearAxis> Wcs::linear_axis(int axis) const {
  const auto matrix = [&](int column) {
    return cards_.number(fmt::format("PC{}_{}", axis + 1, column + 1))
        .value_or(column == axis ? 1 : 0);
  };
  const auto number = [&](const char* stem) {
    return cards_.number(axis_key(stem, axis)).value_or(0);
  };
  LinearAxis linear{cards_.text(axis_key("CTYPE", axis)), cards_.text(axis_key("CUNIT", axis)), 0,
                    number("CDELT") * matrix(axis)};
  linear.first = number("CRVAL") + (1 - number("CRPIX")) * linear.step;
  if (!is_plain_.at(axis) || linear.type.empty() || linear.unit.empty() ||
      linear.type.ends_with("-LOG") || linear.type.ends_with("-TAB") ||
      !std::isnormal(linear.step) || !std::isfinite(linear.first) || matrix((axis + 1) % 3) != 0 ||
      matrix((axis + 2) % 3) != 0)
    return std::nullopt;
  return linear;
}

std::string Wcs::spectral_type() const {
  return spectral_ ? std::string(spectral_->ctype[0]).substr(0, 4) : "";
}

bool Wcs::is_tabulated() const { return spectral_ && spectral_->ntab > 0; }

std::optional<double> Wcs::spectral_at(double channel) const {
  const std::scoped_lock lock(mutex_);
  const auto world = spectral_ ? to_world(*spectral_, {channel, 0}) : std::nullopt;
  if (!world) return std::nullopt;
  return (*world)[0] * unit_in_si_;
}

std::optional<double> Wcs::channel_at(double spectral) const {
  const std::scoped_lock lock(mutex_);
  const auto pixel = spectral_ ? to_pixel(*spectral_, {spectral / unit_in_si_, 0}) : std::nullopt;
  if (!pixel) return std::nullopt;
  return (*pixel)[0];
}

}  // namespace teravox
