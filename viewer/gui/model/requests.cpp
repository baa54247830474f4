#include "viewer/gui/model/requests.hpp"

#include <algorithm>
#include <cmath>

#include "common/commands/option_table.hpp"
#include "common/protocol/boxes.hpp"
#include "common/protocol/cameras.hpp"
#include "common/protocol/colour_points.hpp"

namespace teravox::gui {
namespace {

constexpr double room_for_labels = 0.92;

}  // namespace

wire::CubeRef cube_reference(const ViewState& state, const std::string& derived_name,
                             const std::optional<Box>& box) {
  wire::CubeRef cube;
  const CubeName& file = state.file;
  cube.set_path(derived_name.empty() ? file.path : derived_name);
  if (derived_name.empty()) {
    cube.set_hdu(file.hdu);
    cube.set_stokes(file.stokes);
    if (file.rest_frequency_hz) cube.set_rest_frequency_hz(*file.rest_frequency_hz);
    if (file.rest_wavelength_m) cube.set_rest_wavelength_m(*file.rest_wavelength_m);
    for (int index = 0; index < 3 && file.beam_deg; ++index) cube.add_beam((*file.beam_deg)[index]);
    cube.set_unit(file.unit);
    cube.set_spectral_unit(file.spectral_unit);
    if (!file.native_velocity.empty())
      cube.set_native_velocity(file.native_velocity == "vrad" ? wire::CubeRef::RADIO
                                                              : wire::CubeRef::OPTICAL);
  }
  for (int axis = 0; axis < 3 && box; ++axis) {
    wire::Bounds& bounds = *cube.add_box();
    bounds.mutable_low()->set_value(to_point(box->begin)[axis]);
    bounds.mutable_high()->set_value(to_point(box->end)[axis]);
  }
  return cube;
}

std::string lineage_of(const ViewState& state, const std::string& derived_name) {
  const auto recipe = std::ranges::find(state.recipes, derived_name, &Recipe::name);
  return recipe == state.recipes.end()
             ? ""
             : lineage_of(state, recipe->source) + smooth_request(state, *recipe).history() + '\n';
}

wire::SmoothRequest smooth_request(const ViewState& state, const Recipe& recipe) {
  wire::SmoothRequest request;
  *request.mutable_cube() = cube_reference(state, recipe.source, recipe.box);
  request.mutable_fwhm_xy()->set_value(recipe.fwhm_pixels);
  request.mutable_width_z()->set_value(static_cast<double>(recipe.width_channels));
  request.set_keep_as(recipe.name.substr(1));
  request.set_history(command_line(request));
  return request;
}

View::View(const ViewState& view_state, const CubeFacts& cube_facts)
    : state(view_state),
      facts(cube_facts),
      box(overlap(state.crop.value_or(facts.box()), facts.box())),
      spectral_type(facts.settled_type(state.spectral_type)) {
  if (box.empty()) box = facts.box();
  crosshair = nearest(state.crosshair ? to_point(*state.crosshair) : middle_of(box));
}

bool View::contains(Point point, int axes) const {
  for (int axis = 0; axis < axes; ++axis) {
    const Interval faces = faces_of(box.along(axis));
    if (point[axis] < faces.from || point[axis] > faces.to) return false;
  }
  return true;
}

Voxel View::nearest(Point point) const {
  Voxel voxel;
  for (const int axis : memory_order)
    voxel[axis] = clamped<Index>(std::llround(std::floor(point[axis] + 0.5)), box.begin[axis],
                                 box.end[axis] - 1);
  return voxel;
}

Camera View::camera(int width, int height) const {
  const Viewpoint& from = state.viewpoint;
  const double z_scale = from.z_stretch * default_z_scale(box.shape());
  return {from.azimuth_deg,
          from.elevation_deg,
          from.center.value_or(middle_of(box)),
          width,
          height,
          from.zoom * room_for_labels * default_scale(box.shape(), z_scale, width, height),
          z_scale};
}

wire::CubeRef View::cube() const {
  return cube_reference(state, state.shown, box == facts.box() ? std::nullopt : std::optional(box));
}

wire::ClipSettings View::clip() const {
  wire::ClipSettings settings;
  settings.set_threshold(state.clip.threshold);
  *settings.mutable_noise() = mini_map().noise();
  return settings;
}

wire::RenderRequest View::frame(int width, int height) const {
  auto made = request<wire::RenderRequest>();
  *made.mutable_camera() = to_settings(camera(width, height));
  if (state.clip.is_on) *made.mutable_clip() = clip();
  wire::Display& display = *made.mutable_display();
  display.set_colour_map(state.colour_map);
  if (const auto& scale = state.look().scale) {
    display.add_range(scale->low);
    display.add_range(scale->high);
    display.set_stretch(static_cast<wire::Display::Stretch>(scale->stretch));
  }
  if (state.mode == RenderMode::colour) {
    made.set_mode(wire::RenderRequest::TRANSFER_FUNCTION);
    set_transfer_function(display, state.look().function);
  }
  return made;
}

wire::SpectrumRequest View::pick(int width, int height, double px, double py) const {
  auto made = request<wire::SpectrumRequest>();
  made.mutable_pick()->set_px(px);
  made.mutable_pick()->set_py(py);
  *made.mutable_pick()->mutable_camera() = to_settings(camera(width, height));
  return made;
}

wire::SpectrumRequest View::spectrum() const {
  auto made = request<wire::SpectrumRequest>();
  made.set_spectral_type(converted_type());
  if (state.sight && contains(state.sight->start) && contains(state.sight->end)) {
    *made.mutable_line()->mutable_start() = to_position(state.sight->start);
    *made.mutable_line()->mutable_end() = to_position(state.sight->end);
    made.mutable_line()->set_samples(state.sight->samples);
  } else if (state.aperture_radius > 0) {
    *made.mutable_circle()->mutable_center() = to_position(to_point(crosshair), 2);
    made.mutable_circle()->mutable_radius()->set_value(state.aperture_radius);
  } else {
    *made.mutable_at() = to_position(to_point(crosshair), 2);
  }
  return made;
}

wire::SliceRequest View::slice(int fixed_axis) const {
  auto made = request<wire::SliceRequest>();
  made.set_axis(static_cast<std::uint32_t>(fixed_axis));
  made.mutable_index()->set_value(to_point(crosshair)[fixed_axis]);
  return made;
}

wire::SliceRequest View::slice(int fixed_axis, const Box& part, Voxel bin) const {
  wire::SliceRequest made = slice(fixed_axis);
  *made.mutable_cube() = cube_reference(state, state.shown, part);
  for (const int axis : memory_order) made.add_bin(bin[axis]);
  return made;
}

wire::NoiseRequest View::mini_map() const {
  auto made = request<wire::NoiseRequest>();
  *made.mutable_noise()->mutable_cell() = to_position(to_point(state.clip.cell)).coordinates();
  if (state.clip.estimator != Estimator::mad)
    made.mutable_noise()->set_estimator(wire::NoiseSettings::STD);
  return made;
}

std::optional<wire::NoiseRequest> View::channel_noise() const {
  if (!state.shows_channel_noise) return std::nullopt;
  auto made = request<wire::NoiseRequest>();
  *made.mutable_noise()->mutable_cell() =
      to_position(to_point({box.shape().x, box.shape().y, 1})).coordinates();
  return made;
}

std::optional<wire::PvRequest> View::pv() const {
  const auto& path = state.pv_path;
  if (!path || path->start == path->end || !contains(path->start, 2) || !contains(path->end, 2))
    return std::nullopt;
  auto made = request<wire::PvRequest>();
  *made.mutable_start() = to_position(path->start, 2);
  *made.mutable_end() = to_position(path->end, 2);
  made.mutable_width()->set_value(state.pv_width);
  made.set_spectral_type(converted_type());
  return made;
}

std::optional<wire::MomentRequest> View::moment() const {
  if (!state.moment) return std::nullopt;
  auto made = request<wire::MomentRequest>();
  made.set_order(static_cast<wire::MomentRequest::Order>(*state.moment));
  made.set_spectral_type(converted_type());
  // A mini-map of a source's own box would take the source for noise.
  if (state.moment_box && state.moment_box->contains(crosshair)) {
    *made.mutable_cube() = cube_reference(state, state.shown, overlap(*state.moment_box, box));
  } else if (state.clip.is_on) {
    *made.mutable_clip() = clip();
  }
  return made;
}

}  // namespace teravox::gui
