// The options of xmatch.

#include <fmt/ranges.h>
#include "common/base/text.hpp"
#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/xmatch.pb.h"

namespace teravox {
namespace {

using wire::CatalogueRef;

/// Returns the syntax of a number that must be given with a unit of one kind.
Syntax<double> measured_in(const char* placeholder, wire::Quantity::Unit unit, const char* base,
                           const char* example) {
  const auto read = [=](const std::string& text) {
    const wire::Quantity quantity = read_quantity(text);
    if (quantity.unit() != unit)
      throw usage_error(fmt::format("'{}' needs a unit, as in {}", text, example));
    return quantity.value();
  };
  return {placeholder, read, [base](double value) { return fmt::format("{}{}", value, base); }};
}

void read_position_columns(CatalogueRef& catalogue, const std::string& text) {
  const auto names = split(text, ',');
  if (names.size() != 2 || names[0].empty() || names[1].empty())
    throw usage_error("name two columns, as in ra,dec");
  catalogue.set_longitude(std::string(names[0]));
  catalogue.set_latitude(std::string(names[1]));
}

void read_carried_columns(CatalogueRef& catalogue, const std::string& text) {
  catalogue.set_carried(text == "all" ? CatalogueRef::ALL : CatalogueRef::LISTED);
  if (text == "all" || text == "none") return;
  for (const std::string_view name : split(text, ',')) catalogue.add_columns(std::string(name));
}

std::optional<std::string> written_carried_columns(const CatalogueRef& catalogue) {
  if (catalogue.carried() == CatalogueRef::USUAL) return std::nullopt;
  if (catalogue.carried() == CatalogueRef::ALL) return "all";
  return catalogue.columns().empty() ? "none"
                                     : fmt::format("{}", fmt::join(catalogue.columns(), ","));
}

OptionList catalogue_options(const std::string& side, const char* placeholder, const char* help) {
  OptionTable<CatalogueRef> table;
  table.add(side, TERAVOX_FIELD(path), syntax::text(placeholder), help).always_printed();
  table.heading = "Catalogue " + upper_case(side) + ", where the file does not say";
  table.add("--position-" + side, "LON,LAT", "The columns of the position", read_position_columns,
            [](const CatalogueRef& catalogue) {
              return catalogue.longitude() + ',' + catalogue.latitude();
            });
  const auto words = syntax::choice<std::string>;
  table.add("--frame-" + side, TERAVOX_FIELD(frame),
            words({{"icrs", "ICRS"},
                   {"galactic", "GALACTIC"},
                   {"fk5", "FK5"},
                   {"fk4", "FK4"},
                   {"ecliptic", "ECLIPTIC"}}),
            "Their frame");
  table.add("--ra-unit-" + side, TERAVOX_FIELD(longitude_unit),
            words({{"deg", "deg"}, {"hours", "hours"}}),
            "Default: degrees, and hours if sexagesimal");
  table.add("--velocity-" + side, TERAVOX_FIELD(velocity), syntax::text("COLUMN"),
            "The column of the velocity");
  table.add("--velocity-unit-" + side, TERAVOX_FIELD(velocity_unit),
            words({{"km/s", "kms"}, {"m/s", "ms"}}), "Its unit");
  table.add("--convention-" + side, TERAVOX_FIELD(convention),
            words({{"radio", "VRAD"}, {"optical", "VOPT"}, {"redshift", "ZOPT"}}),
            "Its convention");
  table.add("--columns-" + side, "NAME,...|all|none",
            "For -o (default: id, name, position and velocity)", read_carried_columns,
            written_carried_columns);
  table.needs({"--velocity-" + side, "--velocity-unit-" + side, "--convention-" + side},
              "--velocity-tolerance",
              "the velocity options are for --velocity-tolerance; add it, as in "
              "--velocity-tolerance 300km/s");
  return table;
}

void add_xmatch(OptionTable<wire::CrossMatchRequest>& table) {
  table
      .add("--radius", TERAVOX_FIELD(radius_deg),
           measured_in("ANGLE", wire::Quantity::DEGREE, "deg", "5arcsec or 0.1deg"),
           "Such as 5arcsec")
      .needed("as in --radius 5arcsec");
  table.add("--best", TERAVOX_FIELD(best), syntax::flag(),
            "Only the nearest match of each row of A");
  table.add("--unmatched", TERAVOX_FIELD(unmatched), syntax::flag(),
            "Also write the rows of A that have no match");
  table.add("--velocity-tolerance", TERAVOX_FIELD(velocity_tolerance),
            measured_in("V", wire::Quantity::METRE_PER_SECOND, "m/s", "300km/s"),
            "Such as 300km/s, in A's convention. It applies where both rows have a velocity");
  table.include(
      TERAVOX_FIELD(a),
      catalogue_options("a", "A", "A FITS table, VOTable or text file, on the service's machine"));
  table.include(TERAVOX_FIELD(b), catalogue_options("b", "B", "Another"));
}

const OptionsRegistration xmatch_options("xmatch", add_xmatch);

}  // namespace
}  // namespace teravox
