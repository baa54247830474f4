// The options that ask for errors, and say what noise they come from.
#pragma once

#include "common/commands/option_table.hpp"
#include "common/protocol/error_settings.pb.h"

namespace teravox {

/// These set a wire::ErrorSettings.
inline OptionList error_options(const char* help) {
  OptionTable<wire::ErrorSettings> table("Errors");
  table.add("--errors", TERAVOX_FIELD(wanted), syntax::flag(), help);
  table.add("--sigma", TERAVOX_FIELD(sigma), syntax::number("V"),
            "The noise of every voxel (default: measured for each channel)");
  table.add("--variance", TERAVOX_FIELD(variance), syntax::text("HDU"),
            "Take each voxel's variance from this HDU of the cube's file");
  table.needs({"--sigma", "--variance"}, "--errors", "--sigma and --variance are for --errors");
  table.rules.push_back({"--sigma", "--variance", false, "give --sigma or --variance, not both"});
  return table;
}

}  // namespace teravox
