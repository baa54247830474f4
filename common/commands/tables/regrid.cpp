// The options of regrid.

#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/regrid.pb.h"

namespace teravox {
namespace {

void add_regrid(OptionTable<wire::RegridRequest>& table) {
  using wire::RegridRequest;
  table.add("--bin", TERAVOX_FIELD(bin), syntax::counts(), "Average blocks of this many voxels");
  table.add("--channel-width", TERAVOX_FIELD(channel_width), syntax::quantity("W"),
            "Make even channels of this width, such as 10km/s");
  add_spectral_option(table, "by the unit of --channel-width");
  table.add(
      "--like", "CUBE", "Take the grid of this cube",
      [](RegridRequest& request, const std::string& path) {
        request.mutable_like()->set_path(path);
      },
      [](const RegridRequest& request) {
        return request.has_like() ? std::optional(request.like().path()) : std::nullopt;
      });
  table.add("--axes", TERAVOX_FIELD(axes),
            syntax::choice<RegridRequest::Axes>({{"all", RegridRequest::ALL},
                                                 {"sky", RegridRequest::SKY},
                                                 {"spectral", RegridRequest::SPECTRAL}}),
            "Which of its axes to take (default all)");
  table.add("--method", TERAVOX_FIELD(method),
            syntax::choice<RegridRequest::Method>(
                {{"linear", RegridRequest::LINEAR}, {"nearest", RegridRequest::NEAREST}}),
            "Interpolate or average (default), or take the nearest voxel, as a mask needs");
  table.needs({"--axes", "--method"}, "--like", "--axes and --method are for --like");
  table.needs({"--spectral"}, "--channel-width", "--spectral is for --channel-width");
  add_derived_cube_options(table);
}

const OptionsRegistration regrid_options("regrid", add_regrid);

}  // namespace
}  // namespace teravox
