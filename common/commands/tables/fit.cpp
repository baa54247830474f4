// The options of fit.

#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/fit.pb.h"

namespace teravox {
namespace {

void add_fit(OptionTable<wire::FitRequest>& table) {
  table.add("--components", TERAVOX_FIELD(components), syntax::whole_number("1|2|3", 1, 3),
            "The Gaussians in each spectrum (default 1)");
  table.add("--min-snr", TERAVOX_FIELD(min_snr), syntax::number("T"),
            "Fit only spectra whose peak reaches T times the noise (default 5)");
  table.add("--sigma", TERAVOX_FIELD(sigma), syntax::number("V"),
            "The noise, in the cube's unit (default: measured for each channel)");
  table.add("--axis-unit", TERAVOX_FIELD(axis_unit), syntax::text("UNIT"),
            "The unit of centres and widths (default: km/s for a velocity, else the SI unit)");
  add_spectral_option(table, "as for moment");
  table.include(TERAVOX_FIELD(cube), masked_cube_options());
}

const OptionsRegistration fit_options("fit", add_fit, "fit.fits");

}  // namespace
}  // namespace teravox
