#include "viewer/figures/ordered_images.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/base/error.hpp"
#include "common/protocol/boxes.hpp"
#include "viewer/figures/contours.hpp"
#include "viewer/figures/outlines.hpp"

namespace teravox::figures {
namespace {

using wire::BinnedImage;
using wire::FigureOrder;

Range voxels_along(const BinnedImage& image, int axis) {
  return {image.first(axis), image.first(axis) + image.count(axis)};
}

/// The last pixels reach beyond the voxels if the bins do not divide them.
Raster raster_of(const BinnedImage& image) {
  const Index width = ceil_div(image.count(0), image.bin(0));
  const Index height = ceil_div(image.count(1), image.bin(1));
  if (image.values().size() != sizeof(float) * width * height)
    throw Error("the service sent an image of another size than was asked for");
  Raster raster{std::vector<float>(static_cast<std::size_t>(width * height)), width, height,
                faces_of({image.first(0), image.first(0) + width * image.bin(0)}),
                faces_of({image.first(1), image.first(1) + height * image.bin(1)})};
  std::memcpy(raster.values.data(), image.values().data(), image.values().size());
  return raster;
}

MapStyle style_for(const FigureOrder& order, const std::vector<Raster>& rasters,
                   wire::DrawnFigure& drawn) {
  Raster all;
  for (const Raster& raster : rasters)
    all.values.insert(all.values.end(), raster.values.begin(), raster.values.end());
  if (std::ranges::all_of(all.values, is_blank)) drawn.add_warnings("every pixel is blank");
  MapStyle style{{}, "inferno", order.unit()};
  if (order.has_moment()) {
    style = moment_style(order.moment().request().order(), all, style);
  } else {
    style.scale = all.span(0.001);
  }
  const wire::Display& wanted = order.display();
  if (wanted.range_size() == 2) style.scale = {wanted.range(0), wanted.range(1)};
  style.scale.stretch = static_cast<Stretch>(wanted.stretch());
  if (!wanted.colour_map().empty()) style.colour_map = wanted.colour_map();
  wire::Display& used = *drawn.mutable_display();
  used.add_range(style.scale.low);
  used.add_range(style.scale.high);
  used.set_stretch(wanted.stretch());
  used.set_colour_map(style.colour_map);
  return style;
}

/// Labels the colours of a velocity field in km/s, whatever its file has.
void label_velocities(ColourBar& bar, const std::string& unit) {
  const std::optional<Unit> parsed = parse_unit(unit);
  const std::optional<double> size = parsed ? parsed->in("km/s") : std::nullopt;
  if (!size) return;
  bar.scale = {bar.scale.low * *size, bar.scale.high * *size, bar.scale.stretch};
  bar.unit = "km/s";
}

std::string spectral_type_for(const FigureOrder& order, const CubeFacts& facts) {
  const std::string& wanted = order.spectral_type();
  if (!wanted.empty() && facts.settled_type(wanted) != wanted)
    throw field_error("spectral", facts.header().frame().type().empty()
                                      ? ": " + order.name() + " has no spectral axis"
                                      : " needs a rest frequency; give --rest-freq");
  return facts.header().frame().type().empty() ? "" : facts.settled_type(wanted);
}

bool reaches(const std::vector<Polyline>& lines, const PlotScene& scene) {
  return !PlotMap{{0, 0, 1, 1}, scene.x.range, scene.y.range}.visible_parts(lines).empty();
}

void add_contours(const FigureOrder& order, std::vector<PlotScene>& maps,
                  wire::DrawnFigure& drawn) {
  const FigureOrder::Contours& given = order.contours();
  const PixelMapping to_map(given.header(), order.header());
  const std::vector<double> levels(given.levels().begin(), given.levels().end());
  bool shows_any = false;
  for (int index = 0; index < given.images_size(); ++index) {
    if (given.images(index).values().empty()) continue;
    MapLayers& layers = maps.at(index).layers;
    if (index > 0 && given.images(index).values() == given.images(index - 1).values()) {
      layers.contours = maps[index - 1].layers.contours;
      continue;
    }
    layers.contours = std::make_shared<std::vector<Contour>>(
        contours_on_map(raster_of(given.images(index)), levels, to_map));
    for (const Contour& contour : *layers.contours)
      shows_any = shows_any || reaches(contour.lines, maps[index]);
  }
  if (!shows_any)
    drawn.add_warnings(
        "--contours: none lies on the map; check the levels, and that the images overlap");
}

void add_outlines(const FigureOrder& order, const CubeFacts& facts, std::vector<PlotScene>& maps,
                  wire::DrawnFigure& drawn) {
  const PlotScene& first = maps.front();
  RegionToOutline region{order.region(), order.name()};
  if (!order.region_frame().empty()) region.frame = SkyFrame::parse(order.region_frame());
  region.tolerance_pixels = std::max(first.x.range.length(), first.y.range.length()) / 4000;
  std::vector<std::string> warnings;
  std::shared_ptr<const std::vector<Outline>> outlines;
  try {
    outlines = std::make_shared<std::vector<Outline>>(outlines_of(region, facts, warnings));
  } catch (const Error& error) {
    throw field_error("region", std::string(": ") + error.what());
  }
  if (std::ranges::none_of(*outlines,
                           [&](const Outline& one) { return reaches(one.lines, first); }))
    warnings.emplace_back("no outline lies on the map; points and text are not drawn");
  for (const std::string& warning : warnings) drawn.add_warnings("--region: " + warning);
  for (PlotScene& map : maps) map.layers.outlines = outlines;
}

/// Captions each map of a grid with its channel, and gives a single map's in its title.
void name_channels(const FigureOrder& order, const CubeFacts& facts, std::vector<PlotScene>& maps) {
  if (facts.box().shape().z == 1 && !order.slices().names_channel()) return;
  const std::string type = spectral_type_for(order, facts);
  for (int index = 0; index < order.images_size(); ++index) {
    const QString text = facts.channel_text(order.images(index).index(), type);
    (maps.size() > 1 || order.has_title() ? maps[index].layers.caption : maps[index].title) = text;
  }
  if (maps.size() > 1 && !type.empty())
    maps.front().title = facts.axis(z_axis, facts.box().along(z_axis), {}, type).title;
}

std::vector<PlotScene> map_scenes(const FigureOrder& order, const std::vector<Raster>& rasters,
                                  const MapStyle& style, const SharedFacts& facts,
                                  wire::DrawnFigure& drawn) {
  if ((order.grid() || order.compass()) && !facts->wcs()->has_sky())
    drawn.add_warnings("--grid and --compass are ignored, since there are no sky coordinates");
  std::vector<PlotScene> maps;
  const Index lower_left =
      (order.images_size() - 1) / greater<Index>(1, order.columns()) * order.columns();
  for (int index = 0; index < order.images_size(); ++index) {
    const BinnedImage& image = order.images(index);
    PlotScene& map = maps.emplace_back(map_scene(
        rasters[index], style, facts, order.has_moment() ? facts->box().begin.z : image.index()));
    map.x.range = faces_of(voxels_along(image, 0));
    map.y.range = faces_of(voxels_along(image, 1));
    map.layers.has_grid = order.grid();
    map.layers.has_compass = order.compass() && index == lower_left;
    // The header has three numbers for each beam.
    if (index != lower_left && facts->header().beams_size() <= 3) map.layers.beam.clear();
  }
  if (order.has_moment()) {
    maps.front().title = moment_title(order.moment().request(), order.moment().reply());
  } else {
    name_channels(order, *facts, maps);
  }
  if (order.has_contours()) add_contours(order, maps, drawn);
  if (!order.region().empty()) add_outlines(order, *facts, maps, drawn);
  return maps;
}

PlotScene side_slice_scene(const FigureOrder& order, const Raster& raster, const MapStyle& style,
                           const SharedFacts& facts) {
  const BinnedImage& image = order.images(0);
  const auto fixed = static_cast<int>(order.slices().axis());
  Point through;
  through[fixed] = static_cast<double>(image.index());
  PlotScene scene = raster_scene(
      facts->axis(fixed == x_axis ? y_axis : x_axis, voxels_along(image, 0), through, ""),
      facts->rising_z_axis(voxels_along(image, 1), spectral_type_for(order, *facts)), raster, style,
      facts);
  scene.title = QString("%1 = %2").arg(fixed == x_axis ? "x" : "y").arg(image.index());
  return scene;
}

}  // namespace

std::vector<PlotScene> image_scenes(const FigureOrder& order, const SharedFacts& facts,
                                    wire::DrawnFigure& drawn) {
  std::vector<Raster> rasters;
  for (const BinnedImage& image : order.images()) rasters.push_back(raster_of(image));
  const MapStyle style = style_for(order, rasters, drawn);
  std::vector<PlotScene> scenes;
  if (order.has_pv()) {
    const wire::PvReply& reply = order.pv().reply();
    scenes = {pv_scene(reply, rasters.at(0), style, facts, voxels_along(order.images(0), 1),
                       reply.frame().type(), order.pv().origin())};
  } else if (order.has_slices() && order.slices().axis() != z_axis) {
    scenes = {side_slice_scene(order, rasters.at(0), style, facts)};
  } else {
    scenes = map_scenes(order, rasters, style, facts, drawn);
  }
  label_velocities(*scenes.front().colour_bar, order.unit());
  return scenes;
}

}  // namespace teravox::figures
