#include "server/analysis/moment_errors.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/statistics/column_variance.hpp"

namespace teravox {
namespace {

/// A ratio's error is a fair measure of its scatter only if its divisor is this many errors from 0.
constexpr double least_total_snr = 5;

/// Returns how many clients share a spectrum, on average.
Index parts_along_z(const PlacedCube& placed) {
  const Partition& partition = placed.cube->partition();
  Index pixels = 0;
  for (int client = 0; client < partition.clients(); ++client) {
    const Box part = overlap(partition.owned(client), placed.box);
    if (!part.empty()) pixels += part.strides().z;
  }
  return ceil_div(pixels, placed.box.strides().z);
}

}  // namespace

MomentErrors::MomentErrors(Job& job, const PlacedCube& placed, const ErrorSource& source,
                           const CollapseStep& step, const MomentAxis& abscissa)
    : job_(job), source_(source) {
  const Index pixels = placed.box.strides().z;
  job.charge("the map of errors", pixels * Index{sizeof(float)}, "take a part with --box");
  errors_.reserve(static_cast<std::size_t>(pixels));
  ChannelNoise noise = source.channel_noise(job, placed, true);
  for (const Index channel : noise.flat_channels) noise.sigmas[channel] = 0;
  variance_ = source.variance_beside(job, placed);
  step_ = {step, {noise.sigmas, variance_ ? variance_->id() : 0, noise.correlation}, {}, {}};
  for (std::size_t channel = 0; channel < abscissa.values.size(); ++channel) {
    step_.weights.push_back(step.weights[channel * step.terms]);
    step_.places.push_back(abscissa.values[channel] - abscissa.pivot());
  }
  // A part's figures, sums and two edges are each held packed and unpacked.
  const Index pixel_bytes =
      2 * parts_along_z(placed) * Index{sizeof(double)} *
      (ColumnVariance::figures_for(step.terms) + step.terms + 1 + std::ssize(noise.correlation));
  band_pixels_ = clamped<Index>((Index{1} << 26) / pixel_bytes, 1, pixels);
  job.charge("the errors' sums", band_pixels_ * pixel_bytes, "take a part with --box");
  if (step.above > -infinity || step.clip.map != 0)
    job.warn(
        "the errors are those of the voxels that passed the threshold, and leave out the chance "
        "that noise chose them");
}

MomentErrors::Gradient MomentErrors::gradient_at(const SkySums& sums, Index pixel) const {
  if (sums.terms == 1) return {};
  const double total = sums.sum(0, pixel);
  const double mean = sums.sum(1, pixel) / total;
  if (sums.terms == 2) return {mean, 0, std::abs(total)};
  const double dispersion = dispersion_at(sums, pixel);
  return {mean, dispersion * dispersion, 2 * dispersion * std::abs(total)};
}

void MomentErrors::add_within(const SumsWithErrors& part, const SkySums& sums) {
  using Form = ColumnVariance;
  const Box& pixels = part.sums.pixels;
  for (Index index = 0; index < pixels.volume(); ++index) {
    const Index pixel = sums.pixels.offset_of(pixels.voxel_at(index));
    const double* const form = &part.variances[index * Form::figures_for(sums.terms)];
    band_[pixel].of_total += form[Form::c0c0];
    if (sums.terms == 1) {
      band_[pixel].of_moment += form[Form::c0c0];
      continue;
    }
    const Gradient gradient = gradient_at(sums, pixel);
    const double shift = form[Form::pivot] - gradient.mean;
    const auto [c0, c1, c2] =
        sums.terms == 2 ? Point{shift, 1, 0} : Point{shift * shift - gradient.spread, 2 * shift, 1};
    band_[pixel].of_moment +=
        c0 * (c0 * form[Form::c0c0] + c1 * form[Form::c0c1] + c2 * form[Form::c0c2]) +
        c1 * (c1 * form[Form::c1c1] + c2 * form[Form::c1c2]) + c2 * c2 * form[Form::c2c2];
  }
}

void MomentErrors::add_between(const BoxValues& earlier, const BoxValues& later,
                               const SkySums& sums) {
  const std::vector<double>& correlation = step_.noise.correlation;
  const Index lags = std::ssize(correlation);
  if (later.box.begin.z < earlier.box.end.z || later.box.begin.z >= earlier.box.end.z + lags)
    return;
  const Box pixels = overlap(earlier.box.with(z_axis, {0, 1}), later.box.with(z_axis, {0, 1}));
  std::vector<Variances> factors;
  for (Index index = 0; index < pixels.volume(); ++index) {
    const Voxel place = pixels.voxel_at(index);
    const Index pixel = sums.pixels.offset_of(place);
    const Gradient gradient = gradient_at(sums, pixel);
    const auto factors_at = [&](const BoxValues& edge, Index z) {
      const Index channel = z - step_.sums.input.box.begin.z;
      const double weight =
          step_.weights[channel] * edge.values[edge.box.offset_of({place.x, place.y, z})];
      const double offset = step_.places[channel] - gradient.mean;
      const double power = sums.terms == 1 ? 1 : offset * (sums.terms == 2 ? 1 : offset);
      return Variances{weight * (power - gradient.spread), weight};
    };
    factors.clear();
    for (Index z = later.box.begin.z; z < later.box.end.z; ++z)
      factors.push_back(factors_at(later, z));
    for (Index z = earlier.box.begin.z; z < earlier.box.end.z; ++z) {
      const Variances own = factors_at(earlier, z);
      for (Index next = later.box.begin.z; next < lesser(later.box.end.z, z + lags + 1); ++next) {
        const Variances& other = factors[next - later.box.begin.z];
        band_[pixel].of_moment += 2 * correlation[next - z - 1] * own.of_moment * other.of_moment;
        band_[pixel].of_total += 2 * correlation[next - z - 1] * own.of_total * other.of_total;
      }
    }
  }
}

SkySums MomentErrors::sum_band(const Box& band) {
  step_.sums.input.box = band;
  const std::vector<SumsWithErrors> parts = job_.run(step_);
  SkySums sums = SkySums::of(band, step_.sums.terms);
  for (const SumsWithErrors& part : parts) sums.merge(part.sums);
  band_.assign(sums.peaks.size(), {});
  for (const SumsWithErrors& part : parts) {
    add_within(part, sums);
    for (const SumsWithErrors& other : parts)
      add_between(part.last_channels, other.first_channels, sums);
  }
  for (Index pixel = 0; pixel < std::ssize(band_); ++pixel) {
    const auto [of_moment, of_total] = band_[pixel];
    // Rounding can leave a trace below 0 where one channel alone counts.
    const double deviation = of_moment < 0 ? 0 : std::sqrt(of_moment);
    const auto error = static_cast<float>(deviation / gradient_at(sums, pixel).scale);
    const bool has_voxels = sums.peaks[pixel] > -infinity;
    errors_.push_back(has_voxels && std::isfinite(error) ? error : blank);
    if (has_voxels && std::isnan(of_total)) ++unknown_;
    if (sums.terms > 1 && !is_blank(errors_.back()) &&
        std::abs(sums.sum(0, pixel)) < least_total_snr * std::sqrt(of_total))
      ++faint_;
  }
  return sums;
}

const std::vector<float>& MomentErrors::finish() {
  if (unknown_ > 0)
    job_.warn(fmt::format("in {} pixels the error is blank, because {}", unknown_,
                          source_.cause_of_blanks()));
  if (faint_ > 0)
    job_.warn(fmt::format(
        "in {} pixels the integral is under {} times its error, so the moment's error is only a "
        "rough guide there",
        faint_, least_total_snr));
  return errors_;
}

}  // namespace teravox
