#include "common/formats/catalogues/column_roles.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "common/astro/sky_frames.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

using Words = std::vector<std::string_view>;

struct Signs {
  Words ucds;
  Words stems;
};

const Signs& signs_of(Role role) {
  static const std::array<Signs, 9> all{{
      {{"pos.eq.ra", "pos_eq_ra", "pos_eq_ra_main"}, {"ra", "alpha", "rightascension", "coordra"}},
      {{"pos.eq.dec", "pos_eq_dec", "pos_eq_dec_main"},
       {"dec", "de", "decl", "delta", "declination", "coorddec"}},
      {{"pos.galactic.lon", "pos_gal_lon"},
       {"glon", "l", "lii", "gl", "gall", "gallon", "galacticlongitude"}},
      {{"pos.galactic.lat", "pos_gal_lat"},
       {"glat", "b", "bii", "gb", "galb", "gallat", "galacticlatitude"}},
      {{"pos.ecliptic.lon", "pos_ec_lon", "pos.supergalactic.lon"},
       {"elon", "ecllon", "eclipticlongitude", "sgl", "sglon", "lon"}},
      {{"pos.ecliptic.lat", "pos_ec_lat", "pos.supergalactic.lat"},
       {"elat", "ecllat", "eclipticlatitude", "sgb", "sglat", "lat"}},
      {{"spect.dopplerveloc", "spect.dopplerveloc.radio", "spect.dopplerveloc.opt", "src.redshift"},
       {"vopt", "vrad", "vradio", "cz", "redshift", "velocity", "vel", "radvel", "hrv", "rv",
        "vhel", "vhelio", "vlsr", "vsys"}},
      {{"meta.id", "id_main"},
       {"name", "sourcename", "mainid", "objname", "objectname", "object", "designation",
        "identifier", "sourceid", "componentid", "islandid", "id"}},
      {{}, {"frame", "radesys", "equinox"}},
  }};
  return all.at(static_cast<std::size_t>(role));
}

/// Says whether all that follows a stem is a frame, a unit and a way of measuring, as in "j2000deg"
/// or "winj2000". It notes the unit, and lowers the rank for each way of measuring.
bool read_suffixes(std::string_view rest, RoleMatch& match) {
  static const Words frames{"j2000", "2000", "icrs",  "fk5",  "b1950", "1950",
                            "b1900", "1900", "b1875", "1875", "fk4",   "0"};
  static const Words units{"degrees", "degree", "deg", "radians", "rad",    "hours", "hour", "hrs",
                           "hr",      "hms",    "dms", "hhmmss",  "ddmmss", "kms1",  "kms",  "ms"};
  static const Words methods{"cont", "win", "peak", "psf", "model", "sky", "w"};
  RoleMatch noted = match;
  bool has_frame = false;
  while (!rest.empty()) {
    const auto starts = [&](std::string_view word) { return rest.starts_with(word); };
    if (const auto frame = std::ranges::find_if(frames, starts); frame != frames.end()) {
      if (*frame == "0" && !has_frame) return false;  // It is for the end of 2000.0.
      has_frame = true;
      rest.remove_prefix(frame->size());
    } else if (const auto unit = std::ranges::find_if(units, starts); unit != units.end()) {
      if (noted.unit.empty()) noted.unit = *unit;
      rest.remove_prefix(unit->size());
    } else if (const auto method = std::ranges::find_if(methods, starts);
               method != methods.end() && (*method != "w" || !noted.unit.empty())) {
      noted.rank -= method - methods.begin() < 2 ? 3 : 4;
      rest.remove_prefix(method->size());
    } else {
      return false;
    }
  }
  match = noted;
  return true;
}

/// The place of the stem that a name has in the list, if it has one.
std::optional<std::size_t> read_name(const std::string& written, const Words& stems,
                                     RoleMatch& match) {
  std::string name = lower_case(written);
  // astropy names the parts of a SkyCoord column as in "centroid.ra".
  if (const auto dot = name.rfind('.');
      dot != std::string::npos &&
      is_among(name.substr(dot + 1), {"ra", "dec", "l", "b", "lon", "lat", "sgl", "sgb"}))
    name.erase(0, dot + 1);
  // Only in brackets does an h mean hours: "RAh" is a whole number, with the minutes beside it.
  for (const std::string_view hours : {"(h)", "[h]"}) {
    if (name.ends_with(hours)) name.replace(name.size() - hours.size(), hours.size(), "hours");
  }
  if (name.ends_with('-')) return std::nullopt;  // "DE-" holds only a sign.
  name = letters_and_digits(name);
  for (std::size_t place = 0; place < stems.size(); ++place) {
    if (name.starts_with(stems[place]) &&
        read_suffixes(std::string_view(name).substr(stems[place].size()), match))
      return place;
  }
  return std::nullopt;
}

/// Returns the frame that a column's name or UCD tells of, or "". It goes before the one that the
/// file declares, which is often meant for other columns.
std::string named_frame(const Field& field) {
  const std::string name = letters_and_digits(field.name.substr(
      field.name.find('.') == std::string::npos || field.frame.empty() ? 0
                                                                       : field.name.rfind('.')));
  const std::string ucd = lower_case(field.ucd);
  const std::string declared = upper_case(field.frame);
  const auto holds = [&](const std::string& sign) { return name.find(sign) != std::string::npos; };
  if (ucd.starts_with("pos.ecliptic") || ucd.starts_with("pos_ec_") || name.starts_with("elon") ||
      name.starts_with("elat") || name.starts_with("ecl")) {
    if (declared.find("ECL") != std::string::npos) return field.frame;
    return holds("1950") ? "ECL_FK4" : "ECLIPTIC";
  }
  if (ucd.starts_with("pos.supergalactic") || name.starts_with("sgl") || name.starts_with("sgb"))
    return "SUPERGALACTIC";
  for (const std::string year : {"1950", "1900", "1875", "1855", "1975"}) {
    if (holds(year)) return std::string(holds("fk5") || holds('j' + year) ? "J" : "B").append(year);
  }
  if (holds("fk4")) return declared.find("FK4") != std::string::npos ? field.frame : "FK4";
  if (holds("2000") || holds("icrs"))
    return is_modern_equatorial(field.frame) && !field.frame.empty() ? field.frame : "ICRS";
  return "";
}

std::string convention_of(const std::string& name, std::string_view ucd) {
  if (ucd.ends_with(".radio")) return "VRAD";
  if (ucd.ends_with(".opt")) return "VOPT";
  if (ucd == "src.redshift" || letters_and_digits(name) == "redshift") return "ZOPT";
  const std::string plain = letters_and_digits(name);
  if (plain.starts_with("vradio")) return "VRAD";
  return plain.starts_with("vopt") || plain.starts_with("cz") ? "VOPT" : "";
}

}  // namespace

RoleMatch match_role(const std::vector<Field>& fields, int column, Role role) {
  const Field& field = fields[column];
  const Signs& signs = signs_of(role);
  RoleMatch match{column, 0, letters_and_digits(field.unit), field.frame};
  const std::optional<std::size_t> stem = read_name(field.name, signs.stems, match);
  const std::string ucd = lower_case(field.ucd);
  const std::string_view first_word = trimmed(std::string_view(ucd).substr(0, ucd.find(';')));
  const bool has_ucd = std::ranges::count(signs.ucds, first_word) > 0;

  const int penalty = std::exchange(match.rank, 0);
  const std::string named = named_frame(field);
  match.name_gives_frame = !named.empty();
  if (match.name_gives_frame) match.frame = named;
  match.has_name = stem.has_value();
  if (role == Role::velocity) {
    match.convention = convention_of(field.name, first_word);
    if (match.convention == "ZOPT" &&
        (match.unit.starts_with("kms") || match.unit.starts_with("ms")))
      match.convention = "VOPT";
    // Elsewhere v_rad may be a radial velocity in km/s. A source finder's is radio, in m/s.
    if ((field.name == "v_rad" || field.name == "v_opt") && column_named(fields, "f_sum")) {
      match.convention = field.name == "v_rad" ? "VRAD" : "VOPT";
      if (match.unit.empty()) match.unit = "ms";
    }
  }
  if ((!has_ucd && !stem) || field.kind == Field::Kind::array) return match;
  // A bare lon or lat may as well be on the Earth.
  if (stem && !has_ucd && is_among(signs.stems[*stem], {"lon", "lat"}) &&
      field.name.find('.') == std::string::npos &&
      SkyFrame::parse(match.frame).value_or(SkyFrame{}).is_equatorial())
    return match;

  match.rank = penalty + 100 * (1 + (stem ? 1 : 0) + (has_ucd ? 2 : 0) +
                                (has_ucd && ucd.ends_with("main") ? 4 : 0));
  if (stem && role < Role::velocity) {
    // An alpha or a B may well be something else. VizieR computes _RAJ2000 for every table.
    const std::string_view word = signs.stems[*stem];
    match.rank -= word.size() == 1 || word == "alpha" || word == "delta" ? 10 : 0;
    match.rank += (field.name.starts_with('_') ? 2 : 0) + (match.unit.starts_with("deg") ? 1 : 0);
  }
  if (role == Role::name && stem) match.rank -= static_cast<int>(*stem);
  if (role == Role::velocity && !match.convention.empty())
    match.rank += match.convention == "ZOPT" ? 1 : 2;
  if ((role == Role::ra || role == Role::dec) && is_modern_equatorial(match.frame))
    match.rank += 1000;
  return match;
}

std::vector<RoleMatch> best_for(const std::vector<Field>& fields, Role role) {
  std::vector<RoleMatch> best;
  for (int column = 0; column < std::ssize(fields); ++column) {
    const RoleMatch match = match_role(fields, column, role);
    if (match.rank == 0 || (!best.empty() && match.rank < best.front().rank)) continue;
    if (!best.empty() && match.rank > best.front().rank) best.clear();
    best.push_back(match);
  }
  return best;
}

std::optional<AngleUnit> angle_unit(const std::string& written) {
  const std::string unit = letters_and_digits(written);
  const std::optional<Unit> known = parse_unit(unit.empty() ? written : unit);
  const std::string name = known ? known->name : "";
  if (name == "deg" || unit == "d") return AngleUnit::degrees;
  if (name == "rad") return AngleUnit::radians;
  // The other words name a notation as well as a unit.
  if (is_among(unit, {"dms", "ddmmss"})) return AngleUnit::sexagesimal_degrees;
  if (is_among(unit, {"h", "hr", "hrs", "hour", "hours", "hourangle", "hms", "hhmmss"}))
    return AngleUnit::hours;
  return std::nullopt;
}

std::optional<int> column_named(const std::vector<Field>& fields, const std::string& name) {
  auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end())
    found = std::ranges::find(fields, upper_case(name),
                              [](const Field& field) { return upper_case(field.name); });
  return found == fields.end() ? std::nullopt
                               : std::optional(static_cast<int>(found - fields.begin()));
}

}  // namespace teravox
