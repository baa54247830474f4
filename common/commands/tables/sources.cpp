// The options of find and mask.

#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/find.pb.h"
#include "common/protocol/operations/mask.pb.h"

namespace teravox {
namespace {

void add_find(OptionTable<wire::FindRequest>& table) {
  table.default_request().set_all_columns(true);
  table.add("--auto", TERAVOX_FIELD(automatic), syntax::flag(),
            "The recommended search. It chooses its own defaults for the options below");
  table.add("--threshold", TERAVOX_FIELD(threshold), syntax::number("SIGMA"),
            "Detect beyond this many times the noise (default 5)");
  table.add("--fwhms", TERAVOX_FIELD(fwhms), syntax::quantities("W,..."),
            "The Gaussians on the sky, in pixels or as angles (default 0,3,6)");
  table.add("--boxcars", TERAVOX_FIELD(boxcars), syntax::quantities("W,..."),
            "The odd widths along z, in channels or spectral units (default 0,3,7,15)");
  table.add("--replace", TERAVOX_FIELD(replacement), syntax::number("SIGMA"),
            "The size that bright voxels take before they are smoothed further (default 2)");
  table.add("--merge", TERAVOX_FIELD(merge), syntax::counts(),
            "Link voxels up to this far apart (default 1,1,1)");
  table.add("--min-size", TERAVOX_FIELD(least_size), syntax::counts(),
            "Drop detections under this many voxels along any axis (default 5,5,5)");
  table.add("--reliability", TERAVOX_FIELD(least_reliability), syntax::number("R"),
            "Keep the sources that are at least this reliable, from 0 to 1 (default 0)");
  table.add("--dilate", TERAVOX_FIELD(dilate), syntax::choice<bool>({{"", true}}),
            "Grow each mask until a layer adds no significant flux");
  table.add("--no-dilate", TERAVOX_FIELD(dilate), syntax::choice<bool>({{"", false}}),
            "Do not grow the masks, even with --auto");
  table.add("--exclude", TERAVOX_FIELD(exclude), ranges_syntax("LO:HI,..."),
            "Ignore these channels, given as in --box");
  table.include(TERAVOX_FIELD(noise), noise_options());
  table.add("--as", TERAVOX_FIELD(keep_as), syntax::cube_name(),
            "Keep the mask of the sources in the service, as @NAME");
  table.include(TERAVOX_FIELD(cube), masked_cube_options());
  table.rules.push_back(
      {"--dilate", "--no-dilate", false, "give --dilate or --no-dilate, not both"});
  for (const char* option : {"--threshold", "--fwhms", "--boxcars", "--replace", "--merge",
                             "--min-size", "--reliability"})
    table.rules.push_back({option, "--mask", false,
                           std::string(option) + " is for a search, and --mask gives the sources"});
}

void add_mask(OptionTable<wire::MaskRequest>& table) {
  table.add("--high", TERAVOX_FIELD(high), syntax::number("SIGMA"),
            "Each label holds a voxel at or above this many times the noise (default 4)");
  table.add("--low", TERAVOX_FIELD(low), syntax::number("SIGMA"),
            "It extends over the voxels at or above this many (default 2)");
  table.add("--sigma", TERAVOX_FIELD(sigma), syntax::number("V"),
            "The noise, in the cube's unit (default: measured for each channel)");
  add_derived_cube_options(table);
}

const OptionsRegistration find_options("find", add_find);
const OptionsRegistration mask_options("mask", add_mask);

}  // namespace
}  // namespace teravox
