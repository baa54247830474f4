// From a header's standard cards to wcslib's structs, and back to cards.

#include <fmt/format.h>
#include <wcs.h>
#include <wcsfix.h>
#include <wcshdr.h>
#include <wcsunits.h>
#include <wcsutil.h>
#include <wtbarr.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <functional>

#include <tab.h>
#include <span>
#include "common/astro/spectral.hpp"
#include "common/astro/wcs.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

/// Lets wcslib read "S", "H" and "D" as seconds, hours and days, without which "M/S" fails.
constexpr int translate_all_units = 7;

template <std::size_t Size>
void assign(char (&field)[Size], std::string_view text) {  // NOLINT(*-avoid-c-arrays)
  std::fill_n(field, Size, '\0');
  text.copy(field, Size - 1);
}

Wcs::Handle blank_struct() {
  Wcs::Handle wcs(new wcsprm{});
  wcs->flag = -1;
  return wcs;
}

/// Gives wcslib one of the arrays that it asks for. Returns false if the table does not fit.
bool supply(const wtbarr_s& wanted, const LookupTable& table) {
  const bool is_index = wanted.kind != 'c';
  std::vector<Index> shape = table.shape;
  // The table of a single axis may leave out its first dimension, which is 1.
  if (wanted.ndim == 2 && shape.size() == 1) shape.insert(shape.begin(), 1);
  if (is_index ? std::ssize(table.index) != *wanted.dimlen
               : std::ssize(shape) != wanted.ndim || shape.front() != wanted.ndim - 1)
    return false;
  if (!is_index) std::copy(shape.begin() + 1, shape.end(), wanted.dimlen);
  const std::vector<double>& values = is_index ? table.index : table.coordinates;
  // NOLINTNEXTLINE(*-no-malloc): wcslib frees it.
  *wanted.arrayp = static_cast<double*>(std::calloc(values.size(), sizeof(double)));
  if (*wanted.arrayp == nullptr) throw std::bad_alloc();
  std::ranges::copy(values, *wanted.arrayp);
  return true;
}

/// wcslib follows an unclosed quote into the next cards, and overflows its buffer.
std::string with_quotes_closed(const std::string& card) {
  if (!trimmed(std::string_view(card).substr(card.find('=') + 1)).starts_with('\'')) return card;
  HeaderCards alone(card);
  const std::string_view key = HeaderCards::key_of(card);
  alone.set_text(key, alone.text(key));
  return alone.cards().front();
}

/// The header's primary description, with all its axes. Null if it has none.
Wcs::Handle parse(const HeaderCards& header, const std::function<void(wcsprm&)>& read_tables) {
  std::string cards;
  for (const std::string& card : header.cards()) cards += with_quotes_closed(card);
  static std::mutex parser_mutex;  // Older wcslib has a parser that is not reentrant.
  const std::scoped_lock lock(parser_mutex);
  int rejected = 0;
  int count = 0;
  wcsprm* found = nullptr;
  if (wcspih(cards.data(), static_cast<int>(cards.size() / fits_card_bytes), WCSHDR_all, 0,
             &rejected, &count, &found) != 0)
    return nullptr;
  const auto free_all = [&count](wcsprm* all) { wcsvfree(&count, &all); };
  const std::unique_ptr<wcsprm, decltype(free_all)> owner(found, free_all);
  wcsprm* const primary =
      std::find_if(found, found + count, [](const wcsprm& wcs) { return wcs.alt[0] == ' '; });
  if (primary == found + count) return nullptr;

  if (primary->nwtb > 0) read_tables(*primary);
  unitfix(translate_all_units, primary);
  Wcs::Handle copy = blank_struct();
  return wcssub(1, primary, nullptr, nullptr, copy.get()) == 0 ? std::move(copy) : nullptr;
}

/// Null if these axes are mixed with others by the header's matrix.
Wcs::Handle extract(const wcsprm& all, std::vector<int> axes) {
  for (int& axis : axes) ++axis;
  int count = static_cast<int>(axes.size());
  Wcs::Handle part = blank_struct();
  return wcssub(1, &all, &count, axes.data(), part.get()) == 0 ? std::move(part) : nullptr;
}

/// A cylinder ends 180 degrees from its reference point, and wcslib's own repair gives up on pixels
/// beyond that. Moving the point along the equator to the middle of the strip changes no position.
void centre_cylinder(wcsprm& wcs, const std::vector<int>& lengths) {
  if (wcs.naxis != 2 || wcs.lng < 0 || wcs.lat < 0 || wcs.cel.euler[1] != 0 ||
      wcs.cel.offset != 0 || !is_among(wcs.cel.prj.code, {"CAR", "CEA", "MER"})) {
    return;
  }
  const double right = lengths[0] + 0.5;
  const double top = lengths[1] + 0.5;
  const std::array corners{0.5, 0.5, right, 0.5, 0.5, top, right, top};
  std::array<double, corners.size()> projected{};
  if (linp2x(&wcs.lin, 4, 2, corners.data(), projected.data()) != 0) return;
  const auto [least, most] = std::minmax({projected.at(wcs.lng), projected.at(2 + wcs.lng),
                                          projected.at(4 + wcs.lng), projected.at(6 + wcs.lng)});
  if (least >= -180 && most <= 180) return;
  std::array<double, 2> middle{};
  std::array<double, 2> pixel{};
  middle.at(wcs.lng) = (least + most) / 2;
  if (linx2p(&wcs.lin, 1, 2, middle.data(), pixel.data()) != 0) return;
  std::ranges::copy(pixel, wcs.crpix);
  wcs.crval[wcs.lng] =
      std::fmod(std::fmod(wcs.crval[wcs.lng] + middle.at(wcs.lng), 360) + 360, 360);
  wcs.flag = 0;
}

/// wcslib notices only a row of zeros, and then leaks memory. There are one or two axes.
bool has_singular_matrix(const wcsprm& wcs) {
  const auto step = [&](int row, int column) {
    return wcs.cdelt[row] * wcs.pc[row * wcs.naxis + column];
  };
  if (wcs.naxis == 1) return step(0, 0) == 0;
  const double diagonal = step(0, 0) * step(1, 1);
  return !(std::abs(diagonal - step(0, 1) * step(1, 0)) > 1e-12 * std::abs(diagonal));
}

/// Repairs old conventions and readies the struct. Returns what is wrong, if anything is.
std::string make_ready(wcsprm* wcs, const std::vector<int>& lengths) {
  if (wcs == nullptr) return "they are mixed with another axis";
  if (has_singular_matrix(*wcs)) return wcs_errmsg[WCSERR_SINGULAR_MTX];
  std::array<int, NWCSFIX> outcomes{};
  wcsfix(translate_all_units, nullptr, wcs, outcomes.data());
  if (wcsset(wcs) == 0) centre_cylinder(*wcs, lengths);
  const int status = wcsset(wcs);
  return status == 0 ? "" : wcs_errmsg[status];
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
  return parse(image, [](wcsprm& /*wcs*/) {});
}

int axis_length(const WorldAxes& world, int axis) {
  return static_cast<int>(std::min<Index>(world.map.shape()[axis], 1 << 30));
}

/// The cards of a struct, with its first axis numbered `first_axis` + 1.
HeaderCards cards_of(wcsprm& wcs, int first_axis) {
  int count = 0;
  char* text = nullptr;
  if (wcshdo(WCSHDO_P17, &wcs, &count, &text) != 0)
    throw Error("wcslib cannot write the coordinates");
  std::string cards(text, static_cast<std::size_t>(count) * fits_card_bytes);
  wcsdealloc(text);
  for (std::size_t at = 0; at < cards.size() && wcs.naxis == 1; at += fits_card_bytes) {
    std::replace(&cards[at], &cards[at + 8], '1', static_cast<char>('1' + first_axis));
  }
  HeaderCards header(cards);
  for (const char* key : {"WCSAXES", "MJDREF", "DATEREF", "VELREF", ""}) header.erase(key);
  return header;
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
      return table != world.tables.end() && supply(wanted, table->second);
    });
    // This makes wcslib the owner of the arrays that it was given.
    for (tabprm& table : std::span(wcs.tab, wcs.ntab)) tabmem(&table);
  };
  const HeaderCards undistorted = world.coordinates.cards.only(std::not_fn(is_sip_key));
  if (const Handle all = parse(undistorted, read_tables)) {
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
  if (!all) all = parse(standard_cards, [](wcsprm& /*wcs*/) {});
  if (all) sky_ = extract(*all, {x_axis, y_axis});
  if (sky_ && (wcsset(sky_.get()) != 0 || sky_->lng < 0 || sky_->lat < 0)) sky_.reset();
}

void Wcs::adopt_sky(const WorldAxes& world, const wcsprm* all, std::vector<std::string>& warnings) {
  const std::vector<int> axes{world.map.file_axes[x_axis], world.map.file_axes[y_axis]};
  if (!std::ranges::all_of(axes, [&](int axis) {
        return kind_of_axis(world.coordinates.cards, axis) == AxisKind::sky;
      }))
    return;
  const Handle distorted = parse_distorted_sky(world.coordinates.cards);
  sky_ = extract(distorted ? *distorted : *all, axes);
  std::string fault = fault_of(world, axes);
  if (fault.empty())
    fault = make_ready(sky_.get(), {axis_length(world, x_axis), axis_length(world, y_axis)});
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

  spectral_ = extract(all, {axis});
  if (spectral_) {
    spectral_->restfrq = rest_frequency_hz_.value_or(0);
    spectral_->restwav = 0;
    name_velocity_convention(*spectral_, overrides, world.coordinates.is_from_miriad, warnings);
  }
  std::string fault = fault_of(world, {axis});
  if (fault.empty()) fault = make_ready(spectral_.get(), {axis_length(world, spectral_axis_)});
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
  const Handle copy = blank_struct();
  std::string wanted = type + "-???";
  int axis = 0;
  if (wcssub(1, spectral_.get(), nullptr, nullptr, copy.get()) != 0 || wcsset(copy.get()) != 0)
    return std::nullopt;
  // A CROTA that was read would overwrite the converted CDELT.
  copy->altlin = 0;
  if (wcssptr(copy.get(), &axis, wanted.data()) != 0 || wcsset(copy.get()) != 0)
    return std::nullopt;
  HeaderCards cards = cards_;
  cards.append(cards_of(*copy, spectral_axis_));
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
  if (sky_) cards_.append(cards_of(*sky_, x_axis));
  if (spectral_ && !is_tabulated()) cards_.append(cards_of(*spectral_, spectral_axis_));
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
