#include "viewer/cli/figure_images.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/protocol/boxes.hpp"
#include "common/protocol/image.pb.h"
#include "viewer/drawing/pixel_mapping.hpp"

namespace teravox {
namespace {

void add_contour_images(ServiceLink& service, const std::string& path, Index step, Index longest,
                        wire::FigureOrder& order, Report& report) {
  wire::SliceRequest request;
  request.set_axis(z_axis);
  request.mutable_cube()->set_path(path);
  wire::FigureOrder::Contours& contours = *order.mutable_contours();
  const wire::HeaderReply& other = *contours.mutable_header() =
      fetch_header(service, request.cube(), report);
  if (!other.times().empty()) request.mutable_cube()->set_time(step);
  const Box box = PixelMapping(order.header(), other)
                      .covering(box_in(order.header().selected()), box_in(other.box()));
  for (const int axis : memory_order) {
    wire::Bounds& bounds = *request.mutable_cube()->add_box();
    bounds.mutable_low()->set_value(to_point(box.begin)[axis]);
    bounds.mutable_high()->set_value(to_point(box.end)[axis]);
  }
  const bool is_cube = box_in(other.box()).shape().z > 1;
  if (is_cube && !order.has_slices())
    throw Error("it is a cube; give an image, such as a moment or a slice");
  if (is_cube && order.header().frame().specsys() != other.frame().specsys())
    report.warn("--contours: the cubes' rest frames differ, and channels are matched regardless");
  for (const wire::BinnedImage& map : order.images()) {
    wire::BinnedImage& image = *contours.add_images();
    const auto channel =
        is_cube ? matching_channel(order.header(), map.index(), other) : box.begin.z;
    if (!channel) report.warn("--contours: " + path + " lacks the spectral value of some panels");
    if (box.empty() || !channel) continue;
    if (!is_cube && contours.images_size() > 1) {
      image = contours.images(0);
      continue;
    }
    request.mutable_index()->set_value(static_cast<double>(*channel));
    fetch_slice(service, request, box, longest, image, report);
    if (image.bin(0) * image.bin(1) > 1)
      report.warn(fmt::format(
          "--contours: they follow the means of {} x {} pixels; raise --dpi or give a --box for "
          "finer ones",
          image.bin(0), image.bin(1)));
  }
}

}  // namespace

wire::HeaderReply fetch_header(ServiceLink& service, wire::CubeRef cube, Report& report) {
  cube.clear_mask();
  cube.clear_mask_by();
  cube.clear_source();
  cube.clear_region();
  wire::HeaderRequest request;
  *request.mutable_cube() = std::move(cube);
  return service.call<wire::HeaderReply>(request, report);
}

ServiceLink::PartReader image_reader(wire::BinnedImage& image, HeaderCards& cards) {
  return [&](const std::string& bytes) {
    wire::ImagePart part;
    if (!part.ParseFromString(bytes))
      throw Error("the service sent a damaged image", Fault::unreachable);
    if (part.has_start()) cards = HeaderCards(part.start().cards());
    image.mutable_values()->append(part.values());
  };
}

void set_extent(wire::BinnedImage& image, std::array<Range, 2> voxels, std::array<Index, 2> bin) {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    image.add_first(voxels[axis].begin);
    image.add_count(voxels[axis].size());
    image.add_bin(greater<Index>(1, bin[axis]));
  }
}

wire::SliceReply fetch_slice(ServiceLink& service, wire::SliceRequest request, const Box& box,
                             Index longest, wire::BinnedImage& image, Report& report) {
  const int across = request.axis() == x_axis ? y_axis : x_axis;
  const int up = request.axis() == z_axis ? y_axis : z_axis;
  const Voxel shape = box.shape();
  Voxel bin{1, 1, 1};
  for (const int axis : {across, up}) bin[axis] = ceil_div(shape[axis], longest);
  if (request.axis() == z_axis) {
    const Index side = greater(bin.x, bin.y);
    bin = {lesser(side, shape.x), lesser(side, shape.y), 1};
  }
  for (const int axis : memory_order) request.add_bin(bin[axis]);
  HeaderCards cards;
  auto reply = service.call<wire::SliceReply>(request, report, image_reader(image, cards));
  set_extent(image, {box.along(across), box.along(up)}, {bin[across], bin[up]});
  image.set_index(reply.index());
  return reply;
}

void fetch_contours(ServiceLink& service, const std::string& path, Index step, Index longest,
                    wire::FigureOrder& order, Report& report) {
  if (!order.has_contours()) return;
  try {
    add_contour_images(service, path, step, longest, order, report);
  } catch (const Error& error) {
    throw field_error("contours", std::string(": ") + error.what(), error.fault());
  }
}

}  // namespace teravox
