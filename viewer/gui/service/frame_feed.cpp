#include "viewer/gui/service/frame_feed.hpp"

#include <algorithm>
#include <cmath>

#include "common/performance/frame_time.hpp"
#include "common/rendering/fast_plan.hpp"

namespace teravox::gui {
namespace {

constexpr int rest_ms = 200;
/// While a cube is first read, its rough picture is asked for again this often.
constexpr int sharpening_ms = 700;

}  // namespace

FrameFeed::FrameFeed(Session& session) : session_(session), feed_(session, [this] { take(); }) {
  connect(&session, &Session::changed, this, [this] { refresh(session_.pace()); });
  rest_.setSingleShot(true);
  connect(&rest_, &QTimer::timeout, this, [this] {
    // A rough picture that is still on its way is left to finish.
    if (!session_.loaded_view() && feed_.is_busy()) return rest_.start(sharpening_ms);
    if (!session_.loaded_view()) feed_.outdate();
    last_view_.clear();
    refresh(Pace::settled);
  });
}

void FrameFeed::set_size(QSize size) {
  size_ = size.boundedTo({8192, 8192});
  refresh(frame_ ? Pace::live : Pace::settled);
}

void FrameFeed::refresh(Pace pace) {
  const std::optional<View> view = session_.early_view();
  const bool is_early = view && !session_.loaded_view();
  std::optional<wire::RenderRequest> request;
  if (view && !size_.isEmpty()) request = view->frame(size_.width(), size_.height());
  const std::string now = request ? request->SerializeAsString() + (is_early ? "early" : "") : "";
  if (std::exchange(last_view_, now) == now && request) return;
  const bool previews = view && request && (pace == Pace::live || is_early);
  if (previews) {
    const auto preview = [&](PreviewQuality quality) {
      const int pixel = quality.pixel_size();
      wire::RenderRequest made =
          view->frame(std::max(1, size_.width() / pixel), std::max(1, size_.height() / pixel));
      made.set_quality(wire::RenderRequest::FAST);
      made.set_preview(quality.step());
      made.set_encoding(wire::RenderRequest::JPEG);
      return made;
    };
    request = preview(governor_.choose(
        [&](PreviewQuality quality) { return predicted_seconds(preview(quality)); }));
    rest_.start(is_early ? sharpening_ms : rest_ms);
  } else {
    if (request && !session_.client().is_loopback())
      request->set_encoding(wire::RenderRequest::ZSTD);
    rest_.stop();
  }
  busy_ = previews && !is_early ? session_.hold_busy() : nullptr;
  feed_.want(request, previews ? Pace::live : pace);
}

double FrameFeed::predicted_seconds(const wire::RenderRequest& preview) const {
  const Machine& machine = session_.machine();
  const Box whole = session_.facts()->box();
  const Camera camera = camera_of(preview);
  const auto clients = static_cast<int>(machine.clients);
  try {
    const Coarsening coarsening = Coarsening::of(whole);
    const FastPlan plan =
        plan_fast_frame(camera, box_of(preview.cube(), whole), coarsening, {}, preview.preview());
    const Box drawn = plan.kind == FastPlan::Kind::reduced ? coarsening.coarse() : whole;
    return predict_frame(machine, {drawn, clients}, nodes_like(machine, clients), plan.frame,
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
    // Compositing's time includes any wait for other work, which no coarser frame would shorten.
    const double waited =
        std::max(0.0, result->reply.composite_seconds() - result->reply.cast_seconds());
    // The first pass slows a rough frame, which says little of later ones.
    if (frame.is_preview && !frame.rough_fraction)
      governor_.record(predicted_seconds(result->request), seconds - waited);
    seconds_ =
        frame.is_preview && seconds_ < 3 * seconds ? std::lerp(seconds_, seconds, 0.3) : seconds;
  }
  Q_EMIT arrived();
}

}  // namespace teravox::gui
