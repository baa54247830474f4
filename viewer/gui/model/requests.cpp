#include "viewer/gui/model/requests.hpp"

#include <algorithm>
#include <cmath>

#include "common/protocol/boxes.hpp"
#include "common/protocol/cameras.hpp"
#include "common/protocol/colour_points.hpp"
#include "viewer/gui/model/region_shapes.hpp"

namespace teravox::gui {
namespace {

constexpr double room_for_labels = 0.92;

}  // namespace

View::View(const ViewState& view_state, const CubeFacts& cube_facts)
    : state(view_state),
      facts(cube_facts),
      box(overlap(state.crop.value_or(facts.box()), facts.box())),
      spectral_type(facts.settled_type(state.spectral_type)) {
  if (box.empty()) box = facts.box();
  line_channels = overlap(state.line_channels.value_or(box.along(z_axis)), box.along(z_axis));
  if (line_channels.size() <= 0) line_channels = box.along(z_axis);
  main_view = state.main_view.value_or(facts.is_image() ? MainView::channel_map : MainView::volume);
  if (facts.is_image() && main_view == MainView::moment_map) main_view = MainView::channel_map;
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

wire::CubeRef View::cube() const { return cube(box.along(z_axis)); }

wire::CubeRef View::cube(Range channels) const {
  const Box part = box.with(z_axis, channels);
  return cube_reference(state, state.shown,
                        part == facts.box() ? std::nullopt : std::optional(part));
}

wire::ClipSettings View::clip(double threshold) const {
  wire::ClipSettings settings;
  settings.set_threshold(threshold);
  *settings.mutable_noise() = mini_map().noise();
  return settings;
}

wire::RenderRequest View::frame(int width, int height) const {
  auto made = request<wire::RenderRequest>();
  *made.mutable_camera() = to_settings(camera(width, height));
  if (state.clip.is_on) *made.mutable_clip() = clip(state.clip.threshold);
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
  } else if (const std::string region = measured_region(state); !region.empty()) {
    made.mutable_cube()->set_region(region);
  } else if (state.aperture_radius > 0 && !state.chosen_region) {
    *made.mutable_circle()->mutable_center() = to_position(to_point(crosshair), 2);
    made.mutable_circle()->mutable_radius()->set_value(state.aperture_radius);
  } else {
    *made.mutable_at() = to_position(to_point(crosshair), 2);
  }
  return made;
}

std::optional<wire::SpectrumRequest> View::flux(Range channels) const {
  wire::SpectrumRequest made = spectrum();
  const std::string region = measured_region(state);
  if (region.empty() && !made.has_circle()) return std::nullopt;
  if (!region.empty()) made.clear_place();
  *made.mutable_cube() = cube(channels);
  made.mutable_cube()->set_region(region);
  made.mutable_errors()->set_wanted(true);
  return made;
}

std::optional<wire::StatsRequest> View::region_statistics(Range channels) const {
  wire::StatsRequest made;
  *made.mutable_cube() = cube(channels);
  made.mutable_cube()->set_region(measured_region(state));
  return made.cube().region().empty() ? std::nullopt : std::optional(made);
}

std::optional<wire::StatsRequest> View::light_curve() const {
  if (facts.header().times().empty()) return std::nullopt;
  wire::StatsRequest made =
      region_statistics({crosshair.z, crosshair.z + 1}).value_or(wire::StatsRequest());
  if (!made.has_cube()) *made.mutable_cube() = cube_reference(state, "", box_of_voxel(crosshair));
  made.mutable_cube()->clear_time();
  made.set_per_time(true);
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

wire::MomentRequest View::moment(Index order, Range channels) const {
  wire::MomentRequest made;
  *made.mutable_cube() = cube(channels);
  made.set_order(static_cast<wire::MomentRequest::Order>(order));
  made.set_spectral_type(converted_type());
  // Wavelengths are read in the unit of the other panels, and not in metres.
  if (const std::string unit = facts.display_unit(spectral_type).name;
      order != wire::MomentRequest::PEAK && (unit == "Å" || unit == "µm"))
    made.set_axis_unit(unit == "Å" ? "Angstrom" : "um");
  const MomentSettings& own = state.moment_settings;
  if (own.voxels == MomentVoxels::above_value) made.set_above(own.value);
  if (own.voxels == MomentVoxels::above_sigma) *made.mutable_clip() = clip(own.sigmas);
  if (own.voxels == MomentVoxels::as_in_3d && state.clip.is_on)
    *made.mutable_clip() = clip(state.clip.threshold);
  return made;
}

std::optional<wire::MomentRequest> View::moment() const {
  if (facts.is_image() || (!state.moment && main_view != MainView::moment_map)) return std::nullopt;
  wire::MomentRequest made = moment(state.moment.value_or(0), line_channels);
  // The local noise of a source's own box would be that of the source.
  if (state.moment_box && state.moment_box->contains(crosshair)) {
    *made.mutable_cube() = cube_reference(state, state.shown, overlap(*state.moment_box, box));
    made.clear_clip();
  }
  return made;
}

}  // namespace teravox::gui
