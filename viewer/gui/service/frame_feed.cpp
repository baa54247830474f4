#include "viewer/gui/service/frame_feed.hpp"

#include <algorithm>
#include <cmath>

#include "common/performance/frame_time.hpp"
#include "common/protocol/compression.hpp"

namespace teravox::gui {
namespace {

constexpr int rest_ms = 200;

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

/// The viewer's requests leave nothing to the service's defaults.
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

}  // namespace

Frame::Frame(const wire::RenderRequest& request, const wire::RenderReply& reply, const Box& whole)
    : image(decoded(request, reply)),
      camera(camera_of(request)),
      box(box_of(request.cube(), whole)),
      display(reply.display()),
      unit(reply.unit()),
      mode(mode_of(request)),
      is_clipped(request.has_clip()),
      threshold(request.clip().threshold()),
      is_preview(request.encoding() == wire::RenderRequest::JPEG) {}

Scale Frame::scale() const {
  Scale scale{0, 1, static_cast<Stretch>(display.stretch())};
  if (display.range_size() == 2) scale = {display.range(0), display.range(1), scale.stretch};
  if (const auto& points = display.transfer_function(); !points.empty())
    scale = {points.begin()->value(), points.rbegin()->value(), scale.stretch};
  if (scale.high <= scale.low) scale.high = scale.low + std::max(1.0, std::abs(scale.low));
  return scale;
}

FrameFeed::FrameFeed(Session& session) : session_(session), feed_(session, [this] { take(); }) {
  connect(&session, &Session::changed, this, [this] { refresh(session_.pace()); });
  rest_.setSingleShot(true);
  connect(&rest_, &QTimer::timeout, this, [this] {
    last_view_.clear();
    refresh(Pace::settled);
  });
}

void FrameFeed::set_size(QSize size) {
  size_ = size.boundedTo({8192, 8192});
  refresh(frame_ ? Pace::live : Pace::settled);
}

void FrameFeed::refresh(Pace pace) {
  const std::optional<View> view = session_.loaded_view();
  std::optional<wire::RenderRequest> request;
  if (view && !size_.isEmpty()) request = view->frame(size_.width(), size_.height());
  const std::string now = request ? request->SerializeAsString() : "";
  if (std::exchange(last_view_, now) == now && request) return;
  const bool previews = view && request && pace == Pace::live;
  if (previews) {
    const auto preview = [&](PreviewQuality quality) {
      const int pixel = quality.pixel_size();
      wire::RenderRequest made =
          view->frame(std::max(1, size_.width() / pixel), std::max(1, size_.height() / pixel));
      made.set_preview(quality.step());
      made.set_encoding(wire::RenderRequest::JPEG);
      return made;
    };
    request = preview(governor_.choose(
        [&](PreviewQuality quality) { return predicted_seconds(preview(quality)); }));
    rest_.start(rest_ms);
  } else {
    if (request && !session_.client().is_loopback())
      request->set_encoding(wire::RenderRequest::ZSTD);
    rest_.stop();
  }
  busy_ = previews ? session_.hold_busy() : nullptr;
  feed_.want(request, pace);
}

double FrameFeed::predicted_seconds(const wire::RenderRequest& preview) const {
  const Machine& machine = session_.machine();
  const Box whole = session_.facts()->box();
  const Camera camera = camera_of(preview);
  const auto clients = static_cast<int>(machine.clients);
  try {
    const FramePlan plan = plan_frame(camera, box_of(preview.cube(), whole), preview.preview());
    return predict_frame(machine, {whole, clients}, nodes_like(machine, clients), plan,
                         mode_of(preview), Compositor::binary_swap)
               .total() +
           delivery_seconds(machine, static_cast<double>(camera.width) * camera.height,
                            &machine.jpeg);
  } catch (const Error&) {
    return PreviewGovernor::target_s;  // The service will say what is wrong with the view.
  }
}

void FrameFeed::take() {
  const auto* result = feed_.result();
  frame_.reset();
  if (result != nullptr && session_.facts()) {
    const Stopwatch decoding;
    const Frame& frame = frame_.emplace(result->request, result->reply, session_.facts()->box());
    const double seconds = result->seconds + decoding.seconds();
    if (frame.is_preview) governor_.record(predicted_seconds(result->request), seconds);
    seconds_ =
        frame.is_preview && seconds_ < 3 * seconds ? std::lerp(seconds_, seconds, 0.3) : seconds;
  }
  Q_EMIT arrived();
}

}  // namespace teravox::gui
