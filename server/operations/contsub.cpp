// Subtracts a polynomial continuum from each spectrum, or gives the polynomials themselves.

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/protocol/operations/contsub.pb.h"
#include "common/steps/processing.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/cubes/excluded_channels.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

wire::ContsubReply contsub(Job& job, const wire::ContsubRequest& request) {
  CubeBuilder result(job, request, request.send_cube());
  result.require_wanted("subtracted");
  const Index order = request.has_order() ? request.order() : 1;
  if (order < 0 || order > ContinuumFit::most_order)
    throw field_error("order", fmt::format(" must be from 0 to {}", ContinuumFit::most_order),
                      Fault::usage);
  const RequestedCube requested = requested_cube(job, request.cube());
  warn_of_coordinates(job, requested.metadata);
  ContinuumFit fit{static_cast<int>(order), {}, request.gives_continuum()};
  wire::ContsubReply reply;
  if (request.has_exclude()) {
    fit.is_fitted = channels_outside(job, requested, request.exclude().ranges());
    reply.set_fitted_channels(std::ranges::count(fit.is_fitted, 1));
  }
  const Index channels = request.has_exclude() ? reply.fitted_channels() : requested.box.shape().z;
  if (channels <= order)
    job.warn(fmt::format("order {} needs {} channels, and {} are left, so every spectrum is blank",
                         order, order + 1, channels));

  if (!request.has_exclude())
    job.warn(
        "a line too faint to find in one pixel is partly subtracted; for the flux of an extended "
        "source, give --exclude");

  const PlacedCube input = place(job, requested);
  result.start(requested, requested.metadata, "the subtracted " + requested.metadata.name);
  result.fill_by_spectrum(
      "fitting the continuum", input,
      [&](const Loans& loans) { return ContinuumStep{loans, result.id(), fit}; }, ignore_result);
  result.finish();

  reply.set_unit(as_utf8(requested.metadata.unit));
  for (const int axis : memory_order) reply.add_shape(requested.box.shape()[axis]);
  reply.set_order(order);
  return reply;
}

const OperationRegistration contsub_operation(contsub);

}  // namespace
}  // namespace teravox
