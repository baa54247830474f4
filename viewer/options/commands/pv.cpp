// The options of pv.

#include "common/protocol/operations/pv.pb.h"
#include "viewer/options/shared_options.hpp"

namespace teravox {
namespace {

void add_pv(OptionTable<wire::PvRequest>& table) {
  table
      .add("--from", TERAVOX_FIELD(start), syntax::position("X,Y"),
           "The start of the path on the sky")
      .needed("with --to, to lay the path");
  table.add("--to", TERAVOX_FIELD(end), syntax::position("X,Y"), "Its end")
      .needed("with --from, to lay the path");
  table.add("--samples", TERAVOX_FIELD(samples), syntax::whole_number("N", 2, Index{1} << 40),
            "Along it, both ends included (default: at most one pixel apart)");
  table.add("--width", TERAVOX_FIELD(width), syntax::quantity("W"),
            "Average across this width (default: one pixel)");
  add_spectral_option(table, "the cube's own");
  table.include(TERAVOX_FIELD(cube), masked_cube_options());
}

const OptionsRegistration pv_options("pv", add_pv, "pv.fits");

}  // namespace
}  // namespace teravox
