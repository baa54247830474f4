#include "viewer/gui/service/hidden_flux.hpp"

#include <cmath>

namespace teravox::gui {

HiddenFlux::HiddenFlux(Session& session, const FrameFeed& frames, const Levels& levels)
    : session_(session),
      frames_(frames),
      levels_(levels),
      of_all_(
          session, [this] { Q_EMIT arrived(); }, Manner::is_silent),
      of_shown_(session, [this] { Q_EMIT arrived(); }, Manner::is_silent) {
  connect(&session, &Session::changed, this, &HiddenFlux::refresh);
  connect(&frames, &FrameFeed::arrived, this, &HiddenFlux::refresh);
}

void HiddenFlux::refresh() {
  const std::optional<View> view = session_.loaded_view();
  const std::optional<Frame>& frame = frames_.frame();
  if (!view || !view->state.clip.is_on) {
    of_all_.clear();
    return of_shown_.clear();
  }
  auto all = view->request<wire::MomentRequest>();
  all.set_longest_side(1);
  wire::MomentRequest clipped = all;
  *clipped.mutable_clip() = view->frame(1, 1).clip();
  const auto* known = of_shown_.result();
  const bool is_known = known != nullptr && known->asked == clipped.SerializeAsString();
  // Each sum takes a pass over the cube, so it waits until the picture is at rest.
  if (!is_known && (!frame || frame->is_preview || !frames_.is_current()))
    return of_shown_.want(std::nullopt);
  of_all_.want(all);
  of_shown_.want(clipped);
}

std::optional<double> HiddenFlux::share() const {
  const std::optional<Levels::Noise> noise = levels_.noise();
  const wire::MomentReply* all = of_all_.current();
  const wire::MomentReply* shown = of_shown_.current();
  if (all == nullptr || shown == nullptr || !noise || !levels_.is_current()) return std::nullopt;
  const wire::Summary& voxels = *levels_.summary();
  if (!(all->sum() > 0)) return 0;
  const double hidden = 1 - shown->sum() / all->sum();
  // Voxels within a beam share their noise. The factor of 2 allows for neighbouring channels.
  const double error = noise->sigma * std::sqrt(2 * session_.facts()->beam_pixels() *
                                                static_cast<double>(voxels.count()));
  return hidden * voxels.sum() > 4 * error ? std::min(hidden, 1.0) : 0;
}

}  // namespace teravox::gui
