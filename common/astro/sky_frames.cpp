#include "common/astro/sky_frames.hpp"

#include <erfa.h>
#include <erfam.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/text.hpp"

namespace teravox {
namespace {

/// These follow SkyFrame::System. The first spelling of each is the usual one.
constexpr std::array<std::string_view, 7> system_spellings{
    "ICRS,ICRF",         "FK5,EQ_FK5",
    "FK4,EQ_FK4",        "FK4-NO-E,FK4NOETERMS",
    "GALACTIC,GAL",      "ECLIPTIC,ECL,ECL_FK5,BARYCENTRICMEANECLIPTIC",
    "SUPERGALACTIC,SGAL"};

std::optional<SkyFrame::System> system_named(std::string_view word) {
  for (std::size_t index = 0; index < system_spellings.size(); ++index) {
    if (std::ranges::count(split(system_spellings.at(index), ','), word) > 0)
      return static_cast<SkyFrame::System>(index);
  }
  return std::nullopt;
}

std::optional<double> year_in(std::string_view word) {
  const auto year = parse_number(word.substr(word.find_first_of("BJ") == 0 ? 1 : 0));
  return year >= 1000 && year <= 3000 ? year : std::nullopt;
}

// NOLINTBEGIN(*-avoid-c-arrays): ERFA takes its vectors and matrices so.

/// Turns a frame toward a new pole. The old pole then has the longitude `old_pole_deg`.
void turn_to_pole(SkyPosition pole, double old_pole_deg, double rotation[3][3]) {
  eraRz(pole.longitude_deg * ERFA_DD2R, rotation);
  eraRy((90 - pole.latitude_deg) * ERFA_DD2R, rotation);
  eraRz((180 - old_pole_deg) * ERFA_DD2R, rotation);
}

/// ERFA has no precession for FK4. This is Newcomb's, from B1950.
void precess_fk4(double equinox, double rotation[3][3]) {
  const double t = (equinox - 1950) / 1000;
  eraRz(-t * (23049.5176 + t * (30.213 + t * 17.995)) * ERFA_DAS2R, rotation);
  eraRy(t * (20042.5873 - t * (42.687 + t * 41.8)) * ERFA_DAS2R, rotation);
  eraRz(-t * (23049.5176 + t * (109.519 + t * 18.325)) * ERFA_DAS2R, rotation);
}

/// FK4 positions include the part of aberration that comes from the eccentricity of the Earth's
/// orbit. This adds it to a direction at B1950, or with a sign of -1 takes it away.
void add_e_terms(double sign, double direction[3]) {
  double e_terms[3]{-1.62557e-6, -0.31919e-6, -0.13843e-6};
  eraPpsp(direction, sign, e_terms, direction);
}

// NOLINTEND(*-avoid-c-arrays)

}  // namespace

std::optional<SkyFrame> SkyFrame::parse(std::string_view text) {
  const std::string words = upper_case(text);
  std::optional<System> system;
  SkyFrame frame;
  char calendar = ' ';
  for (const std::string_view word : split(words, ' ')) {
    const std::optional<System> named = system_named(word);
    const std::optional<double> year = year_in(word);
    if (word.starts_with("EPOCH=")) {
      frame.epoch = year_in(word.substr(6)).value_or(0);
    } else if (named && system.value_or(*named) == named) {
      system = named;
    } else if (year && (frame.equinox == 0 || frame.equinox == year)) {
      frame.equinox = *year;
      calendar = word.front();
    } else if (!word.empty()) {
      return std::nullopt;
    }
  }
  // By the FITS standard, an equinox alone means FK4 before 1984 and FK5 from then on.
  const bool is_old = calendar == 'B' || (calendar != 'J' && frame.equinox < 1984);
  const System implied = is_old ? System::fk4 : System::fk5;
  frame.system = system.value_or(frame.equinox == 0 ? System::icrs : implied);
  if (frame.is_besselian()) {
    if (frame.equinox == 0) frame.equinox = 1950;
    if (frame.epoch == 0) frame.epoch = frame.equinox;
    return frame;
  }
  if (frame.system != System::fk5 && frame.system != System::ecliptic)
    return SkyFrame{frame.system};
  return SkyFrame{frame.system, frame.equinox == 0 ? 2000 : frame.equinox};
}

std::string SkyFrame::system_name() const {
  return std::string(split(system_spellings.at(static_cast<std::size_t>(system)), ',').front());
}

std::string SkyFrame::text() const {
  const std::string name =
      equinox == 0 ? system_name() : fmt::format("{} {}", system_name(), equinox);
  return epoch == 0 || epoch == equinox ? name : fmt::format("{} epoch={}", name, epoch);
}

bool is_modern_equatorial(const std::string& frame) {
  const std::optional<SkyFrame> known = SkyFrame::parse(frame);
  return known && known->is_icrs();
}

FrameChange::FrameChange(const SkyFrame& from, const SkyFrame& to)
    : changes_nothing_(from == to || (from.is_icrs() && to.is_icrs())),
      from_(end_at(from)),
      to_(end_at(to)) {
  // The Galactic frames are defined in FK4, so between these frames its turning plays no part.
  const auto is_tied_to_fk4 = [](const SkyFrame& frame) {
    return frame.is_besselian() || frame.system == SkyFrame::System::galactic ||
           frame.system == SkyFrame::System::supergalactic;
  };
  if (is_tied_to_fk4(from) && is_tied_to_fk4(to)) from_.frame.epoch = to_.frame.epoch = 1950;
}

FrameChange::End FrameChange::end_at(const SkyFrame& frame) {
  using enum SkyFrame::System;
  End end{frame, {}};
  eraIr(end.rotation);
  const double days = (frame.equinox - 2000) * ERFA_DJY;
  if (frame.is_besselian()) {
    precess_fk4(frame.equinox, end.rotation);
  } else if (frame.system == ecliptic) {
    eraEcm06(ERFA_DJ00, days, end.rotation);
  } else if (!frame.is_equatorial()) {
    // This is astropy's Galactic frame. ERFA's own, from Hipparcos, differs by some 0.02 arcsec.
    turn_to_pole({192.85947789477606, 27.128252414968028}, 122.93192525541662, end.rotation);
    if (frame.system == supergalactic) turn_to_pole({47.37, 6.32}, 90, end.rotation);
  } else if (!frame.is_icrs()) {
    eraPmat06(ERFA_DJ00, days, end.rotation);
  }
  return end;
}

SkyPosition FrameChange::changed(SkyPosition position) const {
  End from = from_;  // ERFA's arguments are not const.
  End to = to_;
  double longitude = position.longitude_deg * ERFA_DD2R;
  double latitude = position.latitude_deg * ERFA_DD2R;
  std::array<double, 3> vector{};
  double* const direction = vector.data();
  eraS2c(longitude, latitude, direction);
  eraTrxp(from.rotation, direction, direction);
  if (from.frame.is_besselian()) {
    if (from.frame.system == SkyFrame::System::fk4_no_e) add_e_terms(1, direction);
    eraC2s(direction, &longitude, &latitude);
    eraFk45z(longitude, latitude, from.frame.epoch, &longitude, &latitude);
    eraS2c(longitude, latitude, direction);
  }
  if (to.frame.is_besselian()) {
    double unused_motion = 0;
    eraC2s(direction, &longitude, &latitude);
    eraFk54z(longitude, latitude, to.frame.epoch, &longitude, &latitude, &unused_motion,
             &unused_motion);
    eraS2c(longitude, latitude, direction);
    if (to.frame.system == SkyFrame::System::fk4_no_e) add_e_terms(-1, direction);
  }
  eraRxp(to.rotation, direction, direction);
  eraC2s(direction, &longitude, &latitude);
  return {std::fmod(longitude * ERFA_DR2D + 360, 360), latitude * ERFA_DR2D};
}

double separation_deg(SkyPosition from, SkyPosition to) {
  return ERFA_DR2D * eraSeps(from.longitude_deg * ERFA_DD2R, from.latitude_deg * ERFA_DD2R,
                             to.longitude_deg * ERFA_DD2R, to.latitude_deg * ERFA_DD2R);
}

}  // namespace teravox
