// The options of trace.

#include <climits>

#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/trace.pb.h"

namespace teravox {
namespace {

OptionList component_options(const std::string& axis, const char* placeholder) {
  OptionTable<wire::CubeRef> table;
  table.add("v" + axis, TERAVOX_FIELD(path), syntax::text(placeholder), "The same along " + axis)
      .always_printed();
  table.heading = "Cube";
  table.add("--hdu-" + axis, TERAVOX_FIELD(hdu), syntax::text("N|NAME"),
            "The HDU or dataset of " + std::string(placeholder) + " (default: that of --hdu)");
  return table;
}

void add_trace(OptionTable<wire::TraceRequest>& table) {
  table
      .add("--duration", TERAVOX_FIELD(duration), syntax::number("T"),
           "How long each line runs. A negative time goes backward")
      .needed("as in --duration 100");
  table.add("--dt", TERAVOX_FIELD(dt), syntax::number("H"),
            "A fixed step (default: each step moves less than a voxel)");
  table.add("--pathlines", TERAVOX_FIELD(pathlines), syntax::flag(),
            "Follow three series as they change, from --time on. Time is then in seconds");
  table.add("--max-points", TERAVOX_FIELD(most_points), syntax::whole_number("N", 1, INT_MAX),
            "Refuse to write more (default 50000000)");
  OptionList along_x = cube_options();
  Option& first = along_x.options.front();
  first.placeholder = "VX";
  first.help = "A cube of the velocity along x, in voxels for each unit of time";
  table.include(TERAVOX_FIELD(cube), along_x);
  table.include(TERAVOX_FIELD(along_y), component_options("y", "VY"));
  table.include(TERAVOX_FIELD(along_z), component_options("z", "VZ"));
}

const OptionsRegistration trace_options("trace", add_trace);

}  // namespace
}  // namespace teravox
