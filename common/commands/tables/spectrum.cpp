// The options of spectrum.

#include <fmt/format.h>
#include "common/commands/error_options.hpp"
#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/spectrum.pb.h"

namespace teravox {
namespace {

using wire::SpectrumRequest;

Syntax<SpectrumRequest::Circle> circle_syntax() {
  const auto read = [](const std::string& text) {
    SpectrumRequest::Circle circle;
    auto& numbers = *circle.mutable_center()->mutable_coordinates() =
        read_position(text).coordinates();
    if (numbers.size() != 3)
      throw usage_error("'" + text + "' is not a centre and a radius, as in 120,85,30arcsec");
    *circle.mutable_radius() = numbers[2];
    numbers.RemoveLast();
    return circle;
  };
  return {"X,Y,R", read, [](const SpectrumRequest::Circle& circle) {
            return written_position(circle.center()) + ',' + written_quantity(circle.radius());
          }};
}

OptionList line_options() {
  OptionTable<SpectrumRequest::Line> table;
  table.add("--from", TERAVOX_FIELD(start), syntax::position("X,Y,Z"),
            "Trilinear samples along a line from here");
  table.add("--to", TERAVOX_FIELD(end), syntax::position("X,Y,Z"), "to here, both ends included");
  table.add("--samples", TERAVOX_FIELD(samples), syntax::whole_number("N", 2, Index{1} << 40),
            "Along that line (default: at most one voxel apart)");
  table.needs({"--to", "--samples"}, "--from", "a line needs both --from and --to");
  table.needs({"--from"}, "--to", "a line needs both --from and --to");
  return table;
}

OptionList pick_options() {
  OptionTable<SpectrumRequest::Pick> table;
  table
      .add(
          "--pick", "PX,PY",
          "Samples along the line of sight of this pixel of a rendering, near to far",
          [](SpectrumRequest::Pick& pick, const std::string& text) {
            const std::vector<double> pixel = read_numbers(text, 2);
            pick.set_px(pixel[0]);
            pick.set_py(pixel[1]);
          },
          [](const SpectrumRequest::Pick& pick) {
            return fmt::format("{},{}", pick.px(), pick.py());
          })
      .always_printed();
  table.include(TERAVOX_FIELD(camera), camera_options());
  for (const Option& option : camera_options().options)
    table.needs({option.name}, "--pick", "the camera's options are for --pick");
  return table;
}

void add_spectrum(OptionTable<SpectrumRequest>& table) {
  const std::array places{"--at", "--circle", "--pick", "--from", "--to", "--samples"};
  for (std::size_t first = 0; first < 3; ++first) {
    for (std::size_t second = first + 1; second < places.size(); ++second)
      table.rules.push_back({places.at(first), places.at(second), false,
                             "give only one of --at, --circle, --pick, and --from with --to"});
  }
  table.add("--at", TERAVOX_FIELD(at), syntax::position("X,Y"),
            "The spectrum of the nearest pixel");
  table.add("--circle", TERAVOX_FIELD(circle), circle_syntax(),
            "The mean, sum and flux of the voxels whose centres lie within R");
  table.include(TERAVOX_FIELD(line), line_options());
  table.include(TERAVOX_FIELD(pick), pick_options());
  add_spectral_option(table, "the cube's own");
  table.include(TERAVOX_FIELD(errors),
                error_options("Add the errors of the values and the fluxes"));
  table.include(TERAVOX_FIELD(cube), region_cube_options());
}

const OptionsRegistration spectrum_options("spectrum", add_spectrum);

}  // namespace
}  // namespace teravox
