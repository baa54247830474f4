// Converts a cube between units of brightness, with each channel's own frequency and beam.

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/protocol/operations/convert.pb.h"
#include "common/steps/scale.hpp"
#include "server/analysis/flux.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

struct Conversion {
  std::vector<double> factors;  ///< There is one for each channel.
  PixelWeights weights;
};

bool is_convertible(const BrightnessUnit& unit) {
  return unit.measure && unit.integral == BrightnessUnit::Integral::none;
}

Conversion conversion_of(Job& job, const CubeMetadata& cube, const Box& box,
                         const std::string& unit) {
  const BrightnessUnit from(cube.unit);
  const BrightnessUnit to(unit);
  if (!to.measure || !is_convertible(to))
    throw field_error("to", ": choose K, Jy/beam, mJy/beam, Jy/pixel or MJy/sr", Fault::usage);
  if (!from.measure || !is_convertible(from)) {
    throw Error(
        fmt::format("{} has the unit '{}'; only kelvins, and janskys per beam, pixel or steradian, "
                    "can be converted, so give --unit if it is one of those",
                    cube.name, printable(cube.unit)));
  }
  const Range channels = box.along(z_axis);
  Conversion conversion{
      std::vector(static_cast<std::size_t>(channels.size()), from.multiple / to.multiple), {}};
  if (from.measure == to.measure) return conversion;
  const std::vector<double> before = janskys_per_steradian(job, cube, *from.measure, channels);
  const std::vector<double> after = janskys_per_steradian(job, cube, *to.measure, channels);
  for (std::size_t index = 0; index < before.size(); ++index)
    conversion.factors[index] *= before[index] / after[index];
  if (to.measure == Brightness::jansky_per_pixel)
    conversion.weights = solid_angle_weights(job, cube, *from.measure, box);
  if (from.measure == Brightness::jansky_per_pixel)
    conversion.weights = solid_angle_weights(job, cube, *to.measure, box, -1);
  return conversion;
}

wire::ConvertReply convert(Job& job, const wire::ConvertRequest& request) {
  CubeBuilder result(job, request, request.send_cube());
  result.require_wanted("converted");
  const RequestedCube requested = requested_cube(job, request.cube());
  CubeMetadata metadata = requested.metadata;
  warn_of_coordinates(job, metadata);
  const Range channels = requested.box.along(z_axis);
  const Conversion conversion = conversion_of(job, metadata, requested.box, request.unit());
  const std::vector<double>& factors = conversion.factors;
  std::vector<double> known = factors;
  const auto unknown = std::erase_if(known, [](double factor) { return !std::isfinite(factor); });
  if (known.empty())
    throw Error("no channel of " + metadata.name + " has the beam and frequency that this needs");
  if (unknown > 0)
    job.warn(
        fmt::format("{} of the channels have no beam or frequency, and become blank", unknown));
  metadata.unit = printable(request.unit());

  const PlacedCube input = place(job, requested);
  result.start(requested, metadata, "the converted " + metadata.name);
  result.fill("converting", input, voxel_by_voxel(), [&](const Loans& loans, const Box& piece) {
    const auto first = factors.begin() + (piece.empty() ? 0 : piece.begin.z - channels.begin);
    return ScaleStep{
        loans, result.id(), piece, {first, first + piece.shape().z}, conversion.weights};
  });
  result.finish();

  wire::ConvertReply reply;
  reply.set_unit(as_utf8(metadata.unit));
  for (const int axis : memory_order) reply.add_shape(requested.box.shape()[axis]);
  reply.add_factor_range(std::ranges::min(known));
  reply.add_factor_range(std::ranges::max(known));
  return reply;
}

const OperationRegistration convert_operation(convert);

}  // namespace
}  // namespace teravox
