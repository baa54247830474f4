#include "server/cubes/excluded_channels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "server/cubes/coordinates.hpp"

namespace teravox {

std::vector<std::uint8_t> channels_outside(
    Job& job, const RequestedCube& requested,
    const google::protobuf::RepeatedPtrField<wire::Bounds>& excluded) {
  const Range all = requested.box.along(z_axis);
  const Coordinates coordinates(job, requested.metadata);
  // Each range is marked at its ends, so that many long ones take no longer than short ones.
  std::vector<Index> openings(static_cast<std::size_t>(all.size() + 1));
  Index number = 0;
  for (const wire::Bounds& bounds : excluded) {
    const Range range = coordinates.channels(bounds, "exclude");
    ++number;
    if (overlap(range, requested.metadata.box.along(z_axis)).empty())
      throw field_error(
          "exclude",
          fmt::format(": range {} has no channel of {}, whose channels are {}:{}; a range "
                      "leaves out its end",
                      number, requested.metadata.name, requested.metadata.box.begin.z,
                      requested.metadata.box.end.z));
    if (const Range own = overlap(range, all); !own.empty()) {
      ++openings[own.begin - all.begin];
      --openings[own.end - all.begin];
    }
  }
  std::partial_sum(openings.begin(), openings.end(), openings.begin());
  std::vector<std::uint8_t> is_outside(openings.size() - 1);
  std::transform(openings.begin(), openings.end() - 1, is_outside.begin(),
                 [](Index ranges) { return ranges == 0; });
  return is_outside;
}

}  // namespace teravox
