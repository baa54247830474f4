// Conversions. wcs_parsing.cpp builds the structs that they use.

#include "common/astro/wcs.hpp"

#include <wcs.h>
#include <wcsmath.h>

#include <fmt/core.h>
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

bool Wcs::is_equatorial() const { return sky_ && std::string_view(sky_->lngtyp) == "RA"; }

bool Wcs::is_distorted() const {
  return sky_ && (sky_->lin.dispre != nullptr || sky_->lin.disseq != nullptr);
}

bool Wcs::longitude_is_x() const { return sky_ && sky_->lng == 0; }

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

std::string Wcs::spectral_type() const {
  return spectral_ ? std::string(spectral_->ctype[0]).substr(0, 4) : "";
}

bool Wcs::is_tabulated() const { return spectral_ && spectral_->ntab > 0; }

std::optional<double> Wcs::spectral_at(double channel) const {
  const std::scoped_lock lock(mutex_);
  const auto world = spectral_ ? to_world(*spectral_, {channel, 0}) : std::nullopt;
  if (!world) return std::nullopt;
  return (*world)[0] * table_to_si_;
}

std::optional<double> Wcs::channel_at(double spectral) const {
  const std::scoped_lock lock(mutex_);
  const auto pixel = spectral_ ? to_pixel(*spectral_, {spectral / table_to_si_, 0}) : std::nullopt;
  if (!pixel) return std::nullopt;
  return (*pixel)[0];
}

}  // namespace teravox
