#include "common/astro/axis_units.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "common/astro/spectral.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

void assume_unit(CoordinateCards& coordinates, int axis, const std::string& unit,
                 const std::string& remark = "") {
  coordinates.cards.set_text(axis_key("CUNIT", axis), unit);
  coordinates.warnings.push_back(
      fmt::format("the header has no {}, so {} is assumed{}; --spectral-unit overrides that",
                  axis_key("CUNIT", axis), unit, remark));
}

/// IRAF and SDSS store the base-10 logarithm of the wavelength, which FITS does not define.
void undo_logarithms(CoordinateCards& coordinates, int axis) {
  HeaderCards& cards = coordinates.cards;
  const std::string type = cards.text(axis_key("CTYPE", axis));
  const std::string unit = cards.text(axis_key("CUNIT", axis));
  const double value = cards.number(axis_key("CRVAL", axis)).value_or(0);
  const bool is_flagged = cards.integer("DC-FLAG") == 1 && std::abs(value) < 20;
  const bool is_too_short =
      type.ends_with("-LOG") && is_among(unit, {"", "Angstrom"}) && value > 3 && value < 5;
  if (!is_among(type, {"WAVE", "AWAV", "WAVE-LOG", "AWAV-LOG"}) || (!is_flagged && !is_too_short))
    return;
  const double step = cards.number(axis_key("CDELT", axis)).value_or(1);
  cards.set_text(axis_key("CTYPE", axis), type.substr(0, 4) + "-LOG");
  cards.set_number(axis_key("CRVAL", axis), std::pow(10, value));
  cards.set_number(axis_key("CDELT", axis), std::pow(10, value) * std::numbers::ln10 * step);
  coordinates.warnings.push_back(
      fmt::format("{}, so the spectral axis is taken to hold logarithms of the wavelength",
                  is_flagged ? "DC-FLAG is 1 or the type says so"
                             : fmt::format("{} is only {}", axis_key("CRVAL", axis), value)));
}

}  // namespace

void settle_spectral_axis(CoordinateCards& coordinates, int axis) {
  undo_logarithms(coordinates, axis);
  const HeaderCards& cards = coordinates.cards;
  const std::string type = cards.text(axis_key("CTYPE", axis));
  if (!cards.text(axis_key("CUNIT", axis)).empty() || type.ends_with("-TAB")) return;
  const double value = cards.number(axis_key("CRVAL", axis)).value_or(0);
  const double step = std::abs(cards.number(axis_key("CDELT", axis)).value_or(0) *
                               cards.number(fmt::format("PC{0}_{0}", axis + 1)).value_or(1));
  // The standard's default is the SI unit. It passes in silence only where no other could be meant.
  if (type.starts_with('V') || type.starts_with("FELO")) {
    if (step != 0 && step < 30)
      assume_unit(coordinates, axis, "m/s",
                  fmt::format(", which makes a channel only {} m/s wide", step));
  } else if (type.starts_with("WAVE") || type.starts_with("AWAV")) {
    if (value > 0.01) assume_unit(coordinates, axis, value >= 1000 ? "Angstrom" : "m");
  } else if (type.starts_with("FREQ") ? value < 1e7
                                      : type.starts_with("ENER") || type.starts_with("WAVN")) {
    assume_unit(coordinates, axis, spectral_unit(type.substr(0, 4)));
  }
}

void settle_linear_axis(CoordinateCards& coordinates, int axis) {
  const HeaderCards& cards = coordinates.cards;
  if (!cards.text(axis_key("CUNIT", axis)).empty() || cards.integer(axis_key("NAXIS", axis)) <= 1)
    return;
  const std::string type = upper_case(cards.text(axis_key("CTYPE", axis)));
  if (is_among(type, {"TIME", "UTC", "TAI", "TT"})) {
    const std::string stated = cards.text("TIMEUNIT");
    stated.empty() ? assume_unit(coordinates, axis, "s")
                   : coordinates.cards.set_text(axis_key("CUNIT", axis), stated);
  }
  if (is_among(type, {"FDEP", "FARADAY", "RM"})) assume_unit(coordinates, axis, "rad/m2");
}

}  // namespace teravox
