// The groups of options that several commands have.
#pragma once

#include "common/commands/option_table.hpp"
#include "common/formats/settings/region_file.hpp"

namespace teravox {

/// These set a wire::CubeRef. The first has only the options that choose within a file.
OptionList cube_choice_options();
OptionList cube_options();
OptionList masked_cube_options();
/// These are masked_cube_options() and --region.
OptionList region_cube_options();

/// Takes a region's text, in any encoding that its file may have.
Syntax<std::string> region_syntax();
/// Takes ranges with commas between them, each as in --box.
Syntax<std::vector<wire::Bounds>> ranges_syntax(const char* placeholder);

template <class Request>
void add_region_option(OptionTable<Request>& table, const char* help) {
  table.add("--region", TERAVOX_FIELD(region), region_syntax(), help).load = read_region;
}

/// These set a wire::CameraSettings, a wire::NoiseSettings and a wire::ClipSettings.
OptionList camera_options();
OptionList noise_options();
OptionList clip_options(const char* help);

template <class Request>
void add_spectral_option(OptionTable<Request>& table, const std::string& fallback) {
  table.add(
      "--spectral", TERAVOX_FIELD(spectral_type),
      syntax::choice<std::string>(
          {{"freq", "FREQ"}, {"vrad", "VRAD"}, {"vopt", "VOPT"}, {"wave", "WAVE"}}),
      "Frequency, radio or optical velocity, or vacuum wavelength (default: " + fallback + ')');
}

/// Adds --as, and the options of the cube that a derived cube is made from.
template <class Request>
void add_derived_cube_options(OptionTable<Request>& table,
                              const OptionList& of_cube = cube_options()) {
  table.add("--as", TERAVOX_FIELD(keep_as), syntax::cube_name(),
            "Keep the result in the service, as @NAME");
  table.include(TERAVOX_FIELD(cube), of_cube);
}

/// Declares --server. Its default comes from the environment variable TERAVOX_SERVER.
void declare_server(Options& options, std::string& server);

}  // namespace teravox
