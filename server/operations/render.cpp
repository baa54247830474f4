// One frame: settles the camera and the look, has the rays cast, and turns the cells into pixels.

#include "common/protocol/operations/render.pb.h"

#include <fmt/format.h>
#include <cmath>

#include "common/protocol/cameras.hpp"
#include "common/protocol/colour_points.hpp"
#include "common/protocol/compression.hpp"
#include "kernels/image/warp.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/operation.hpp"
#include "server/rendering/camera_settings.hpp"
#include "server/rendering/compositing.hpp"
#include "server/rendering/default_look.hpp"
#include "server/rendering/frame_cards.hpp"
#include "server/rendering/scene.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

using wire::RenderRequest;

void check_choices(const RenderRequest& request) {
  if (!RenderRequest::Mode_IsValid(request.mode()) ||
      !RenderRequest::Compositor_IsValid(request.compositor()) ||
      !RenderRequest::Encoding_IsValid(request.encoding()) ||
      !RenderRequest::Quality_IsValid(request.quality())) {
    throw Error("this service does not know that --mode, --compositor, --encoding or --quality");
  }
  if (request.encoding() == RenderRequest::JPEG && request.mode() == RenderRequest::MAXIMUM_VALUES)
    throw Error("values cannot be sent as JPEG", Fault::usage);
}

wire::Display checked_display(wire::Display display) {
  const auto& range = display.range();
  if (!range.empty() &&
      (range.size() != 2 || range[0] >= range[1] || !std::isfinite(range[1] - range[0]))) {
    throw field_error("range", " takes two finite numbers, the lower first", Fault::usage);
  }
  if (!wire::Display::Stretch_IsValid(display.stretch()))
    throw Error("this service does not know that --stretch");
  if (display.colour_map().empty()) display.set_colour_map("inferno");
  static_cast<void>(ColourMap(display.colour_map()));
  if (!display.transfer_function().empty()) check_transfer_function(function_in(display));
  return display;
}

/// A range that was given is shown linearly, unless a stretch was given too.
Look complete_look(const Scene& scene, wire::Display& display) {
  Look look =
      display.range().empty() ? scene.default_look() : Look{display.range(0), display.range(1)};
  if (display.has_stretch()) look.stretch = static_cast<Stretch>(display.stretch());
  display.clear_range();
  display.add_range(look.low);
  display.add_range(look.high);
  display.set_stretch(static_cast<wire::Display::Stretch>(look.stretch));
  return look;
}

void complete_transfer_function(const Scene& scene, Voxel shape, const Camera& camera,
                                wire::Display& display) {
  if (!display.transfer_function().empty()) return;
  const Look look = complete_look(scene, display);
  set_transfer_function(
      display, transfer_function_for(look, ColourMap(display.colour_map()), shape, camera.z_scale));
}

/// The screen cells lie on the clients and on the server at once. The pixels are copied twice on
/// their way into the reply's message.
void charge_for_frame(Job& job, const FramePlan& plan, RenderRequest::Mode mode) {
  const Index cell_bytes = mode == RenderRequest::TRANSFER_FUNCTION ? 16 : 4;
  const Index pixel_bytes = mode == RenderRequest::MAXIMUM_VALUES ? 4 : 3;
  job.charge(fmt::format("a frame of {}x{} pixels", plan.width, plan.height),
             2 * cell_bytes * plan.cell_columns().size() * plan.cell_rows().size() +
                 3 * pixel_bytes * plan.width * plan.height,
             "use a smaller --size");
}

std::uint8_t* make_room_for_rgb(std::string& pixels, const Camera& camera) {
  pixels.resize(std::size_t{3} * camera.width * camera.height);
  return reinterpret_cast<std::uint8_t*>(pixels.data());
}

wire::RenderReply render(Job& job, const RenderRequest& request) {
  check_choices(request);
  wire::RenderReply reply;
  wire::Display& display = *reply.mutable_display() = checked_display(request.display());
  const RequestedCube requested = requested_cube(job, request.cube());
  const Camera camera = resolve_camera(job, request.camera(), requested);
  // Numbers never come from a reduced copy.
  RenderRequest settled = request;
  if (request.mode() == RenderRequest::MAXIMUM_VALUES) settled.set_quality(RenderRequest::EXACT);
  const Scene scene(job, requested, settled, camera,
                    request.mode() == RenderRequest::TRANSFER_FUNCTION ? RenderMode::colour
                                                                       : RenderMode::maximum);
  const FramePlan& plan = scene.plan();
  reply.set_quality(scene.is_fast() ? RenderRequest::FAST : RenderRequest::EXACT);
  if (const auto fraction = scene.rough_fraction()) reply.set_rough_fraction(*fraction);
  charge_for_frame(job, plan, request.mode());
  reply.set_unit(scene.is_clipped() ? "sigma" : requested.metadata.unit);

  if (request.mode() != RenderRequest::MAXIMUM_VALUES && display.range().empty() &&
      display.transfer_function().empty())
    reply.set_is_featureless(scene.is_featureless());

  // The protocol numbers the compositors from 1, after AUTO.
  std::optional<Compositor> compositor;
  if (request.compositor() != RenderRequest::AUTO)
    compositor = all_compositors.at(request.compositor() - 1);
  const auto cells = [&](const Shading& shading) {
    CompositedFrame frame =
        render_cells(job, scene.drawn(), plan, shading, scene.clip(), compositor);
    scene.match().to_exact(frame.cells.maxima);
    reply.set_compositor(
        static_cast<RenderRequest::Compositor>(static_cast<int>(frame.compositor) + 1));
    reply.set_cast_seconds(frame.cast_seconds);
    reply.set_composite_seconds(frame.composite_seconds);
    reply.set_composited_bytes(frame.bytes_sent);
    return std::move(frame.cells);
  };
  ThreadPool& pool = job.service().pool;
  std::string& pixels = *reply.mutable_pixels();
  if (request.mode() == RenderRequest::TRANSFER_FUNCTION) {
    complete_transfer_function(scene, requested.box.shape(), camera, display);
    warp_colours(pool, plan,
                 cells(colour_shading(scene.match().for_drawn_values(function_in(display)),
                                      plan.lattice.step_length)),
                 make_room_for_rgb(pixels, camera));
  } else if (request.mode() == RenderRequest::MAXIMUM_VALUES) {
    const RawVector<float> values = warp_maxima(pool, plan, cells({}));
    pixels.assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
    HeaderCards cards = frame_cards(requested.metadata, requested.box.along(z_axis), camera);
    if (scene.is_clipped()) cards.set_text("BUNIT", "", "Multiples of the local noise");
    if (!cards.text("CTYPE1").empty()) warn_of_regridding(job, requested.metadata);
    reply.set_fits_cards(cards.bytes());
  } else {
    const Look look = complete_look(scene, display);
    const Palette palette(ColourMap(display.colour_map()), look.stretch, look.low, look.high);
    Tile maxima = cells({});
    // A fast frame's cells may be wider than pixels. Interpolating their values, and not their
    // levels, would swell the bright sources.
    if (scene.is_fast()) palette.to_levels(maxima.maxima);
    paint_maxima(pool, plan, maxima,
                 scene.is_fast() ? Palette(ColourMap(display.colour_map()), Stretch::linear, 0, 255)
                                 : palette,
                 make_room_for_rgb(pixels, camera));
  }
  if (request.encoding() == RenderRequest::ZSTD) pixels = compress(pixels);
  if (request.encoding() == RenderRequest::JPEG)
    pixels = encode_jpeg(pixels, camera.width, camera.height);
  *reply.mutable_camera() = to_settings(camera);
  return reply;
}

const OperationRegistration render_operation(render);

}  // namespace
}  // namespace teravox
