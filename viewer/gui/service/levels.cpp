#include "viewer/gui/service/levels.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/timing.hpp"
#include "common/geometry/coarsening.hpp"
#include "common/statistics/selection.hpp"

namespace teravox::gui {

Levels::Levels(Session& session)
    : session_(session),
      stats_(session, [this] { Q_EMIT arrived(); }),
      median_(session, [this] { Q_EMIT arrived(); }),
      histogram_(session, [this] { Q_EMIT arrived(); }) {
  connect(&session, &Session::changed, this, &Levels::refresh);
  connect(&session, &Session::cube_replaced, this, [this] { sampled_.reset(); });
}

void Levels::refresh() {
  const std::optional<View> view = session_.loaded_view();
  if (!view) {
    stats_.want(std::nullopt);
    median_.want(std::nullopt);
    histogram_.want(std::nullopt);
    return;
  }
  stats_.want(view->request<wire::StatsRequest>());
  auto median = view->request<wire::MedianRequest>();
  median.set_mad(true);
  median_.want(median);
  // Fine enough to show the noise of a cube whose peak is thousands of sigma.
  auto histogram = view->request<wire::HistogramRequest>();
  histogram.set_bins(1 << 15);
  histogram_.want(histogram);
}

bool Levels::is_current() const {
  const std::optional<View> view = session_.view();
  if (!view || summary() == nullptr || median() == nullptr) return false;
  const std::string cube = view->cube().SerializeAsString();
  return stats_.result()->request.cube().SerializeAsString() == cube &&
         median_.result()->request.cube().SerializeAsString() == cube;
}

std::optional<Levels::Noise> Levels::noise() const {
  if (summary() == nullptr || median() == nullptr || summary()->count() == 0 ||
      median()->count() == 0)
    return std::nullopt;
  Noise noise{median()->median(), mad_to_sigma * median()->mad(), summary()->min(),
              summary()->max()};
  if (noise.sigma <= 0) noise.sigma = summary()->std();
  if (noise.sigma <= 0) noise.sigma = std::max(1.0, 1e-3 * std::abs(noise.center));
  return noise;
}

void Levels::offer_sample(const std::vector<float>& values) {
  const std::optional<View> view = session_.view();
  if (sampled_ || noise() || !view || view->box.volume() <= large_cube_voxels) return;
  std::vector<double> sample;
  std::ranges::remove_copy_if(values, std::back_inserter(sample), is_blank);
  if (sample.empty()) return;
  Noise found{median_of(sample), 0, std::ranges::min(sample), std::ranges::max(sample)};
  for (double& value : sample) value = std::abs(value - found.center);
  found.sigma = mad_to_sigma * median_of(sample);
  if (found.sigma == 0) return;
  sampled_ = found;
  Q_EMIT arrived();
}

std::optional<Scale> Levels::slice_scale() const {
  if (session_.state().slice_scale) return session_.state().slice_scale;
  const std::optional<Noise> known = noise() ? noise() : sampled_;
  if (!known) return std::nullopt;
  const double low = std::max(known->min, known->center - 2.5 * known->sigma);
  const double contrast = std::clamp((known->max - low) / known->sigma, 1.0, 2000.0);
  if (contrast <= 25) return Scale{low, low + contrast * known->sigma};
  return Scale{low, low + contrast * known->sigma, contrast > 400 ? Stretch::log : Stretch::asinh};
}

}  // namespace teravox::gui
