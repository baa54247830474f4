// Settles which of a header's axes a Wcs uses and what they mean, and collects their cards.

#include <fmt/format.h>
#include <tab.h>
#include <wcsfix.h>
#include <wcsunits.h>

#include <algorithm>
#include <functional>
#include <span>

#include "common/astro/spectral.hpp"
#include "common/astro/wcs.hpp"
#include "common/astro/wcslib_structs.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

template <std::size_t Size>
void assign(char (&field)[Size], std::string_view text) {  // NOLINT(*-avoid-c-arrays)
  std::fill_n(field, Size, '\0');
  text.copy(field, Size - 1);
}

std::optional<double> rest_frequency_in(const HeaderCards& header,
                                        std::vector<std::string>& warnings) {
  // No line is observed below this, so such a number is in MHz or GHz, and which is not known.
  constexpr double lowest_line_hz = 1e7;
  for (const std::string key : {"RESTFRQ", "RESTFREQ", "RESTWAV", "FREQ0", "REST_FRQ"}) {
    const double value = header.number(key).value_or(0);
    if (value <= 0) continue;
    const double frequency_hz = key == "RESTWAV" ? speed_of_light / value : value;
    if (frequency_hz >= lowest_line_hz) return frequency_hz;
    warnings.push_back(
        fmt::format("{} is {}, which cannot be in {}, so it is ignored; give --rest-freq", key,
                    value, key == "RESTWAV" ? "metres" : "Hz"));
  }
  return std::nullopt;
}

/// Empty if the header's numbers for these axes can be trusted.
std::string fault_of(const WorldAxes& world, const std::vector<int>& axes) {
  for (const auto& [axis, fault] : world.coordinates.faults) {
    if (std::ranges::count(axes, axis) > 0) return fault;
  }
  return "";
}

/// Settles what a velocity axis means, and says so where the header does not.
void name_velocity_convention(wcsprm& wcs, const SpectralOverrides& overrides, bool is_from_miriad,
                              std::vector<std::string>& warnings) {
  const std::string type = wcs.ctype[0];
  const bool aips = type.size() == 8 && type.starts_with("VELO-") && !type.ends_with("-LOG") &&
                    !type.ends_with("-TAB") && type[6] != '2';
  const bool gildas = type == "VELOCITY";
  const bool is_velocity = type.starts_with("VELO") || type.starts_with("VRAD") ||
                           type.starts_with("VOPT") || type.starts_with("FELO");
  const bool linear = aips || gildas || type.size() == 4;
  if (!overrides.native_velocity.empty() && !(is_velocity && linear && type != "FELO")) {
    warnings.push_back(
        fmt::format("--native-velocity is ignored, because the spectral axis is {}", type));
  } else if (!overrides.native_velocity.empty() ||
             (aips && (is_from_miriad || wcs.velref >= 256))) {
    if (overrides.native_velocity.empty() && wcs.velref < 256)
      warnings.push_back(
          fmt::format("{} is taken as radio velocity, which is what MIRIAD means by "
                      "it; --native-velocity vopt overrides that",
                      type));
    spcfix(&wcs);  // Takes the frame from the old type's suffix.
    assign(wcs.ctype[0], overrides.native_velocity.empty() ? "VRAD" : overrides.native_velocity);
    wcs.velref = 0;
  } else if (gildas) {
    assign(wcs.ctype[0], "VRAD");
    warnings.emplace_back(
        "the velocity axis names no convention, so radio velocity is assumed; --native-velocity "
        "vopt overrides that");
  } else if (aips) {
    warnings.push_back(
        fmt::format("{} names no convention, so optical velocity is assumed; --native-velocity "
                    "vrad overrides that",
                    type));
  }
}

bool is_sip_key(std::string_view key) {
  return key.starts_with("A_") || key.starts_with("B_") || key.starts_with("AP_") ||
         key.starts_with("BP_");
}

/// wcslib reads SIP's distortion only on an image, so the sky of a cube is read as one.
Wcs::Handle parse_distorted_sky(const HeaderCards& header) {
  if (!header.number("A_ORDER")) return nullptr;
  HeaderCards image = header.only([](std::string_view key) {
    return is_sip_key(key) || key.find_first_of("3456789") == std::string_view::npos;
  });
  image.set_integer("NAXIS", 2);
  image.erase("WCSAXES");
  return wcslib::parse(image, [](wcsprm& /*wcs*/) {});
}

int axis_length(const WorldAxes& world, int axis) {
  return static_cast<int>(std::min<Index>(world.map.shape()[axis], 1 << 30));
}

}  // namespace

void Wcs::Free::operator()(wcsprm* wcs) const {
  wcsfree(wcs);
  delete wcs;
}

Wcs::Wcs(const WorldAxes& world, const SpectralOverrides& overrides,
         std::vector<std::string>& warnings) {
  bool has_its_tables = true;
  const auto read_tables = [&](wcsprm& wcs) {
    has_its_tables = std::ranges::all_of(std::span(wcs.wtb, wcs.nwtb), [&](const wtbarr_s& wanted) {
      // wcslib's own number for the axis is that within the table, so go by the names.
      const auto table = std::ranges::find_if(world.tables, [&](const auto& entry) {
        const auto named = [&](const char* suffix) {
          return world.coordinates.cards.text(axis_key("PS", entry.first) + suffix);
        };
        return named("_0") == wanted.extnam &&
               named(wanted.kind == 'c' ? "_1" : "_2") == wanted.ttype;
      });
      return table != world.tables.end() && wcslib::supply(wanted, table->second);
    });
    // This makes wcslib the owner of the arrays that it was given.
    for (tabprm& table : std::span(wcs.tab, wcs.ntab)) tabmem(&table);
  };
  const HeaderCards undistorted = world.coordinates.cards.only(std::not_fn(is_sip_key));
  if (const Handle all = wcslib::parse(undistorted, read_tables)) {
    rest_frequency_hz_ = overrides.rest_frequency_hz
                             ? overrides.rest_frequency_hz
                             : rest_frequency_in(world.coordinates.cards, warnings);
    adopt_sky(world, all.get(), warnings);
    if (has_its_tables) {
      adopt_spectral(world, *all, overrides, warnings);
    } else {
      warnings.emplace_back("the spectral axis cannot be used: its table is missing or damaged");
    }
  } else {
    warnings.emplace_back("the header's world coordinates cannot be read");
  }
  collect_cards(world);
}

Wcs::Wcs(const HeaderCards& standard_cards) : cards_(standard_cards) {
  Handle all = parse_distorted_sky(standard_cards);
  if (!all) all = wcslib::parse(standard_cards, [](wcsprm& /*wcs*/) {});
  if (all) sky_ = wcslib::extract(*all, {x_axis, y_axis});
  if (sky_ && (wcsset(sky_.get()) != 0 || sky_->lng < 0 || sky_->lat < 0)) sky_.reset();
  for (const int axis : memory_order)
    is_plain_.at(axis) = kind_of_axis(standard_cards, axis) == AxisKind::other;
}

void Wcs::adopt_sky(const WorldAxes& world, const wcsprm* all, std::vector<std::string>& warnings) {
  const std::vector<int> axes{world.map.file_axes[x_axis], world.map.file_axes[y_axis]};
  if (!std::ranges::all_of(axes, [&](int axis) {
        return kind_of_axis(world.coordinates.cards, axis) == AxisKind::sky;
      }))
    return;
  const Handle distorted = parse_distorted_sky(world.coordinates.cards);
  sky_ = wcslib::extract(distorted ? *distorted : *all, axes);
  std::string fault = fault_of(world, axes);
  if (fault.empty())
    fault =
        wcslib::make_ready(sky_.get(), {axis_length(world, x_axis), axis_length(world, y_axis)});
  if (fault.empty() && (sky_->lng < 0 || sky_->lat < 0))
    fault = "they are not a longitude and a latitude";
  if (fault.empty()) return;
  sky_.reset();
  warnings.push_back(fmt::format("the sky coordinates cannot be used: {}", fault));
}

void Wcs::adopt_spectral(const WorldAxes& world, const wcsprm& all,
                         const SpectralOverrides& overrides, std::vector<std::string>& warnings) {
  int axis = 0;
  while (axis < all.naxis && kind_of_axis(world.coordinates.cards, axis) != AxisKind::spectral)
    ++axis;
  if (axis == all.naxis) return;
  const auto& file_axes = world.map.file_axes;
  const auto mapped = std::ranges::find(file_axes, axis);
  if (mapped == file_axes.end() && file_axes[z_axis] != AxisMap::none) return;
  spectral_axis_ =
      mapped == file_axes.end() ? z_axis : static_cast<int>(mapped - file_axes.begin());

  spectral_ = wcslib::extract(all, {axis});
  if (spectral_) {
    spectral_->restfrq = rest_frequency_hz_.value_or(0);
    spectral_->restwav = 0;
    name_velocity_convention(*spectral_, overrides, world.coordinates.is_from_miriad, warnings);
  }
  std::string fault = fault_of(world, {axis});
  if (fault.empty())
    fault = wcslib::make_ready(spectral_.get(), {axis_length(world, spectral_axis_)});
  if (fault.empty() && spectral_unit(spectral_type()) == nullptr)
    fault = "its type is not a standard one";
  if (fault.empty() && spectral_->cunit[0][0] != '\0') {
    double offset = 0;
    double power = 0;
    if (wcsunits(spectral_->cunit[0], spectral_unit(spectral_type()), &unit_in_si_, &offset,
                 &power) != 0)
      fault = "its unit is not understood";
  }
  if (fault.empty()) {
    specsys_ = spectral_->specsys;
    return;
  }
  spectral_.reset();
  warnings.push_back(
      fmt::format("the spectral axis {} cannot be used: {}{}",
                  world.coordinates.cards.text(axis_key("CTYPE", axis)), fault,
                  rest_frequency_hz_ ? "" : "; if it needs a rest frequency, give --rest-freq"));
}

std::optional<HeaderCards> Wcs::cards_as(const std::string& type) const {
  if (is_tabulated()) return std::nullopt;
  if (type == spectral_type()) return cards_;
  const std::scoped_lock lock(mutex_);
  const Handle copy = wcslib::blank_struct();
  std::string wanted = type + "-???";
  int axis = 0;
  if (wcssub(1, spectral_.get(), nullptr, nullptr, copy.get()) != 0 || wcsset(copy.get()) != 0)
    return std::nullopt;
  // A CROTA that was read would overwrite the converted CDELT.
  copy->altlin = 0;
  if (wcssptr(copy.get(), &axis, wanted.data()) != 0 || wcsset(copy.get()) != 0)
    return std::nullopt;
  HeaderCards cards = cards_;
  cards.append(wcslib::cards_of(*copy, spectral_axis_));
  cards.erase("RESTWAV");
  return cards;
}

/// An axis of no known kind, such as Faraday depth, keeps its linear description.
void Wcs::collect_plain_cards(const WorldAxes& world, int axis) {
  const HeaderCards none;
  const int file_axis = world.map.file_axes.at(axis);
  const bool is_kept = file_axis != AxisMap::none &&
                       !world.coordinates.faults.contains(file_axis) &&
                       kind_of_axis(world.coordinates.cards, file_axis) == AxisKind::other;
  const HeaderCards& given = is_kept ? world.coordinates.cards : none;
  for (const char* stem : {"CTYPE", "CUNIT"})
    cards_.set_text(axis_key(stem, axis), given.text(axis_key(stem, file_axis)));
  for (const auto& [stem, usual] : {std::pair("CRPIX", 0), {"CRVAL", 0}, {"CDELT", 1}})
    cards_.set_number(axis_key(stem, axis),
                      given.number(axis_key(stem, file_axis)).value_or(usual));
  is_plain_.at(axis) = given.number(axis_key("CDELT", file_axis)).has_value();
  for (const int other : memory_order) {
    const auto element =
        given.number(fmt::format("PC{}_{}", file_axis + 1, world.map.file_axes.at(other) + 1));
    if (!element) continue;
    cards_.set_number(fmt::format("PC{}_{}", axis + 1, other + 1), *element);
    is_plain_.at(axis) = true;
  }
}

void Wcs::collect_cards(const WorldAxes& world) {
  cards_.set_integer("WCSAXES", 3);
  for (const int axis : memory_order) collect_plain_cards(world, axis);
  if (sky_) cards_.append(wcslib::cards_of(*sky_, x_axis));
  if (spectral_ && !is_tabulated()) cards_.append(wcslib::cards_of(*spectral_, spectral_axis_));
  cards_.erase("RESTWAV");
  if (rest_frequency_hz_)
    cards_.set_number("RESTFRQ", *rest_frequency_hz_, "[Hz] Line rest frequency");
  if (!specsys_.empty()) cards_.set_text("SPECSYS", specsys_);
  if (!is_plain_[z_axis]) return;
  // An axis of time counts from these.
  cards_.append(world.coordinates.cards.only([](std::string_view key) {
    return is_among(key,
                    {"MJDREF", "MJDREFI", "MJDREFF", "JDREF", "DATEREF", "TIMESYS", "TIMEUNIT"});
  }));
}

}  // namespace teravox
