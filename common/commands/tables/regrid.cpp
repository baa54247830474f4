// The options of regrid.

#include "common/base/text.hpp"
#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/regrid.pb.h"

namespace teravox {
namespace {

Syntax<std::vector<Index>> strides_syntax() {
  const auto read = [](const std::string& text) {
    constexpr Index longest = Index{1} << 31;
    std::vector<Index> strides;
    for (const std::string_view part : split(text, ','))
      strides.push_back(read_integer(std::string(part), -longest, longest));
    return strides;
  };
  return {"X,Y,Z", read, syntax::counts().write};
}

Syntax<wire::RegridRequest::Channels> channels_syntax() {
  using Channels = wire::RegridRequest::Channels;
  const auto read = [](const std::string& text) {
    Channels channels;
    const wire::Position given = read_position(text);
    for (const wire::Quantity& place : given.coordinates()) {
      if (place.unit() == wire::Quantity::VOXEL || place.unit() != given.coordinates(0).unit())
        throw usage_error("'" + text + "' is not a list of one kind, such as 900km/s,910km/s");
      channels.add_places(place.value());
      channels.set_unit(place.unit());
    }
    return channels;
  };
  return {"V,...", read, [](const Channels& channels) {
            wire::Position all;
            for (const double value : channels.places()) {
              wire::Quantity& place = *all.add_coordinates();
              place.set_value(value);
              place.set_unit(channels.unit());
            }
            return written_position(all);
          }};
}

void add_regrid(OptionTable<wire::RegridRequest>& table) {
  using wire::RegridRequest;
  table.add("--bin", TERAVOX_FIELD(bin), syntax::counts(), "Average blocks of this many voxels");
  table.add("--keep-remainder", TERAVOX_FIELD(keeps_remainder), syntax::flag(),
            "Make a last bin of what is left at the end of an axis");
  table.add("--stride", TERAVOX_FIELD(stride), strides_syntax(),
            "Copy voxels that lie this far apart. A negative stride runs backward");
  table.add("--channel-width", TERAVOX_FIELD(channel_width), syntax::quantity("W"),
            "Make even channels of this width, such as 10km/s");
  table.add("--channels", TERAVOX_FIELD(channels), channels_syntax(),
            "Interpolate each spectrum at these places, such as 900km/s,910km/s");
  add_spectral_option(table, "by the unit of --channel-width or --channels");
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
            syntax::choice<RegridRequest::Method>({{"linear", RegridRequest::LINEAR},
                                                   {"nearest", RegridRequest::NEAREST},
                                                   {"interpolate", RegridRequest::INTERPOLATE}}),
            "Interpolate or average (default), take the nearest voxel, or only interpolate");
  table.needs({"--keep-remainder"}, "--bin", "--keep-remainder is for --bin");
  table.needs({"--axes"}, "--like", "--axes is for --like");
  for (const char* other : {"--stride", "--channel-width", "--channels"})
    table.rules.push_back({"--method", other, false, "--method is for --like and --bin"});
  for (const char* other : {"--bin", "--stride", "--like"})
    table.rules.push_back(
        {"--spectral", other, false, "--spectral is for --channel-width and --channels"});
  add_derived_cube_options(table);
}

const OptionsRegistration regrid_options("regrid", add_regrid);

}  // namespace
}  // namespace teravox
