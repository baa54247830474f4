// The options of pv.

#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/pv.pb.h"

namespace teravox {
namespace {

OptionList slit_options() {
  OptionTable<wire::PvRequest::Slit> table;
  table.add("--center", TERAVOX_FIELD(center), syntax::position("X,Y"),
            "Or the middle of the path, where the offset is 0");
  table.add("--angle", TERAVOX_FIELD(angle), syntax::quantity("PA"),
            "Its position angle, from north through east. Offsets rise toward it");
  table.add("--length", TERAVOX_FIELD(length), syntax::quantity("L"),
            "Its whole length, in pixels or as an angle");
  for (const char* needed : {"--center", "--angle", "--length"})
    table.needs({"--center", "--angle", "--length"}, needed,
                "give --center, --angle and --length together");
  return table;
}

void add_pv(OptionTable<wire::PvRequest>& table) {
  for (const auto& [one, other] :
       {std::pair{"--from", "--center"}, {"--from", "--region"}, {"--center", "--region"}})
    table.rules.push_back({one, other, false, "give only one of --from, --center and --region"});
  table.add("--from", TERAVOX_FIELD(start), syntax::position("X,Y"),
            "The start of the path on the sky");
  table.add("--to", TERAVOX_FIELD(end), syntax::position("X,Y"), "Its end");
  table.needs({"--from"}, "--to", "--to is needed, with --from, to lay the path");
  table.needs({"--to"}, "--from", "--from is needed, with --to, to lay the path");
  table.include(TERAVOX_FIELD(slit), slit_options());
  add_region_option(table, "Or the line or polyline of this DS9 or CRTF region");
  table.add("--samples", TERAVOX_FIELD(samples), syntax::whole_number("N", 2, Index{1} << 40),
            "Along the path, both ends included (default: at most one pixel apart)");
  table.add("--width", TERAVOX_FIELD(width), syntax::quantity("W"),
            "Average across this width (default: one pixel)");
  add_spectral_option(table, "the cube's own");
  table.include(TERAVOX_FIELD(cube), masked_cube_options());
}

const OptionsRegistration pv_options("pv", add_pv, "pv.fits");

}  // namespace
}  // namespace teravox
