#include "server/analysis/interpolated_channels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "common/astro/spectral.hpp"
#include "server/cubes/spectral_axis.hpp"

namespace teravox {
namespace {

/// Returns the first value that does not go on in the direction of the first two, or the count.
Index first_out_of_order(std::span<const double> values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!std::isfinite(values[index]) ||
        (index > 0 && !((values[index] - values[index - 1]) * (values[1] - values[0]) > 0)))
      return static_cast<Index>(index);
  }
  return std::ssize(values);
}

/// The middles of the channels of a box, in one spectral type.
class ChannelMiddles {
 public:
  ChannelMiddles(const SpectralAxis& axis, const RequestedCube& cube) : first_(cube.box.begin.z) {
    for (Index z = first_; z < cube.box.end.z; ++z)
      values_.push_back(axis.at(static_cast<double>(z)));
    if (const Index odd = first_out_of_order(values_); odd < std::ssize(values_))
      throw Error(
          fmt::format("channel {} of {} has no {} value beyond the last; leave it out with --box",
                      first_ + odd, cube.metadata.name, axis.type()));
    step_ = values_.size() > 1
                ? (values_.back() - values_.front()) / static_cast<double>(values_.size() - 1)
                : axis.width(first_);
    if (!std::isnormal(step_)) step_ = 1;
    if (is_relative_to_rest(axis.type())) offset_ = axis.is_velocity() ? speed_of_light : 1;
  }

  [[nodiscard]] double mean_step() const { return step_; }

  /// Says whether two values differ only by rounding, among channels that are `step` apart.
  [[nodiscard]] bool coincide(double a, double b, double step) const {
    return std::abs(a - b) <= 1e-9 * std::abs(step) + 8 * DBL_EPSILON * (std::abs(a) + offset_);
  }

  /// Adds a channel that lies at this place.
  void interpolate(double place, Averaging& averaging) const {
    const Index count = std::ssize(values_);
    const Index next = first_where(
        Range{0, count}, [&](Index index) { return (values_[index] - place) * step_ > 0; });
    Averaging::Channel& channel = averaging.channels.emplace_back();
    channel.first_tap = std::ssize(averaging.taps);
    const auto take = [&](Index index, double weight) {
      channel.sources = hull(channel.sources, Range{first_ + index, first_ + index + 1});
      averaging.taps.push_back({static_cast<float>(weight), static_cast<float>(weight)});
    };
    for (const Index near : {next - 1, next}) {
      if (near >= 0 && near < count && coincide(values_[near], place, step_)) return take(near, 1);
    }
    if (next == 0 || next == count) return;
    const double part = (place - values_[next - 1]) / (values_[next] - values_[next - 1]);
    take(next - 1, 1 - part);
    take(next, part);
  }

 private:
  Index first_;
  std::vector<double> values_;
  double step_ = 1;
  double offset_ = 0;  ///< A velocity may come from a frequency, and has that one's rounding.
};

std::optional<Beam> only_beam_of(const RequestedCube& old) {
  const Beams& beams = old.metadata.beams;
  const auto shape_of = [&](Index z) {
    const Beam beam = beams.of_channel(z).value_or(Beam{});
    return std::array{beam.major_deg, beam.minor_deg, beam.position_angle_deg};
  };
  for (Index z = old.box.begin.z + 1; z < old.box.end.z; ++z) {
    if (shape_of(z) != shape_of(z - 1))
      throw field_error("channels",
                        fmt::format(": the channels of {} have different beams; first run "
                                    "`teravox smooth --to-beam common`",
                                    old.metadata.name));
  }
  return beams.of_channel(old.box.begin.z);
}

}  // namespace

NewChannels interpolated_channels(Job& job, const RequestedCube& old,
                                  std::span<const double> places, const std::string& type,
                                  NewGrid& grid) {
  const Index count = std::ssize(places);
  if (count < 1 || count > most_new_channels || first_out_of_order(places) < count)
    throw field_error(
        "channels",
        fmt::format(" takes 1 to {} finite places, which all rise or all fall", most_new_channels),
        Fault::usage);
  if (old.metadata.wcs->channel_type().empty())
    throw field_error("channels",
                      fmt::format(": {} has no usable spectral axis", old.metadata.name));
  const SpectralAxis spectral(job, old.metadata, type);
  const ChannelMiddles middles(spectral, old);
  NewChannels made{{old.box.begin}, {only_beam_of(old), {}}};
  made.averaging.spreads_blanks = true;
  const double step = count > 1 ? (places.back() - places.front()) / static_cast<double>(count - 1)
                                : middles.mean_step();
  const LinearAxis even{spectral.type(), spectral.unit(), places.front(), step};
  bool is_even = true;
  for (Index index = 0; index < count; ++index) {
    middles.interpolate(places[index], made.averaging);
    is_even = is_even && middles.coincide(places[index], even.at(static_cast<double>(index)), step);
  }
  if (made.averaging.taps.empty())
    job.warn(
        fmt::format("no new channel lies within those of {}, so all are blank", old.metadata.name));
  if (is_even) {
    grid.set_channels(even, count);
  } else {
    grid.set_channels(spectral.type(), places);
  }
  return made;
}

}  // namespace teravox
