#include "viewer/figures/results.hpp"

#include <cmath>
#include <cstring>
#include "common/protocol/compression.hpp"
#include "common/protocol/image.pb.h"

namespace teravox::figures {

namespace {

QImage decoded(const wire::RenderRequest& request, const wire::RenderReply& reply) {
  const auto width = static_cast<int>(request.camera().width());
  const auto height = static_cast<int>(request.camera().height());
  const auto bytes = std::size_t{3} * width * height;
  std::string unpacked;
  if (request.encoding() == wire::RenderRequest::JPEG)
    unpacked = decode_jpeg(reply.pixels(), width, height);
  if (request.encoding() == wire::RenderRequest::ZSTD) unpacked = decompress(reply.pixels(), bytes);
  const std::string& rgb =
      request.encoding() == wire::RenderRequest::RAW ? reply.pixels() : unpacked;
  if (rgb.size() != bytes) throw damaged_frame();
  const QImage bottom_first(reinterpret_cast<const uchar*>(rgb.data()), width, height,
                            qsizetype{3} * width, QImage::Format_RGB888);
  return bottom_first.convertToFormat(QImage::Format_RGB32).mirrored();
}

}  // namespace

void add_part(std::vector<Image>& images, const std::string& bytes) {
  wire::ImagePart part;
  if (!part.ParseFromString(bytes) || (images.empty() && !part.has_start()))
    throw Error("the service sent a damaged image");
  if (part.has_start())
    images.push_back({{part.start().shape().begin(), part.start().shape().end()},
                      HeaderCards(part.start().cards()),
                      {}});
  if (!part.has_values()) return;
  std::vector<float>& values = images.back().values;
  const std::size_t count = part.values().size() / sizeof(float);
  values.resize(values.size() + count);
  std::memcpy(values.data() + values.size() - count, part.values().data(), count * sizeof(float));
}

Box box_of(const wire::CubeRef& cube, const Box& whole) {
  Box box = whole;
  for (int axis = 0; axis < cube.box_size(); ++axis)
    box = box.with(axis, {std::llround(cube.box(axis).low().value()),
                          std::llround(cube.box(axis).high().value())});
  return box;
}

Camera camera_of(const wire::RenderRequest& request) {
  const wire::CameraSettings& used = request.camera();
  Camera camera{used.azimuth_deg(),
                used.elevation_deg(),
                {},
                static_cast<int>(used.width()),
                static_cast<int>(used.height()),
                used.scale(),
                used.z_scale()};
  for (const int axis : memory_order) camera.center[axis] = used.center().coordinates(axis).value();
  return camera;
}

RenderMode mode_of(const wire::RenderRequest& request) {
  return request.mode() == wire::RenderRequest::TRANSFER_FUNCTION ? RenderMode::colour
                                                                  : RenderMode::maximum;
}

Frame::Frame(const wire::RenderRequest& request, const wire::RenderReply& reply, const Box& whole)
    : image(decoded(request, reply)),
      camera(camera_of(request)),
      box(box_of(request.cube(), whole)),
      display(reply.display()),
      unit(reply.unit()),
      mode(mode_of(request)),
      is_clipped(request.has_clip()),
      threshold(request.clip().threshold()),
      is_preview(request.encoding() == wire::RenderRequest::JPEG),
      rough_fraction(reply.has_rough_fraction() ? std::optional(reply.rough_fraction())
                                                : std::nullopt),
      step(request.cube().time()) {}

Scale Frame::scale() const {
  Scale scale{0, 1, static_cast<Stretch>(display.stretch())};
  if (display.range_size() == 2) scale = {display.range(0), display.range(1), scale.stretch};
  if (const auto& points = display.transfer_function(); !points.empty())
    scale = {points.begin()->value(), points.rbegin()->value(), scale.stretch};
  if (scale.high <= scale.low) scale.high = scale.low + std::max(1.0, std::abs(scale.low));
  return scale;
}

}  // namespace teravox::figures
