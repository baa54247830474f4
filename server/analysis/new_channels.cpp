#include "server/analysis/new_channels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/astro/brightness.hpp"
#include "common/astro/spectral.hpp"
#include "common/base/text.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/spectral_axis.hpp"

namespace teravox {
namespace {

/// Adds new channels one by one. Each covers a stretch of some measure that rises with the old
/// channels, whose edges in that measure are given.
class ChannelMixer {
 public:
  /// Without a gain, no value is scaled, not even to another beam.
  ChannelMixer(const RequestedCube& old, std::vector<double> edges, std::optional<double> gain = 1)
      : old_(old),
        edges_(std::move(edges)),
        gain_(gain.value_or(1)),
        is_per_beam_(gain && BrightnessUnit(old.metadata.unit).per_beam),
        made_{{old.box.begin}, old.metadata.beams} {
    made_.beams.per_channel.clear();
  }

  /// The measure is then the channel number.
  static std::vector<double> edges_of(const Box& box) {
    std::vector<double> edges;
    for (Index z = box.begin.z; z <= box.end.z; ++z) edges.push_back(static_cast<double>(z) - 0.5);
    return edges;
  }

  void add(double low, double high, bool is_blank_with_its_middle = false) {
    Averaging::Channel& channel = made_.averaging.channels.emplace_back();
    channel.first_tap = std::ssize(made_.averaging.taps);
    const Beams& beams = old_.metadata.beams;
    const Index middle = channel_holding((low + high) / 2);
    const bool is_inside = old_.box.along(z_axis).contains(middle) && low < high;
    const std::optional<Beam> beam = is_inside ? beams.of_channel(middle) : std::nullopt;
    if (!beams.per_channel.empty()) made_.beams.per_channel.push_back(beam.value_or(Beam{}));
    if (!is_inside) return;
    // An overlap that is only rounding must not bring in another channel.
    const double slack = 1e-6 * lesser(high - low, edge(middle + 1) - edge(middle));
    channel.sources = overlap({channel_holding(low + slack), channel_holding(high - slack) + 1},
                              old_.box.along(z_axis));
    if (is_blank_with_its_middle) channel.decisive = middle;
    if (!beams.per_channel.empty() && !beam) adopt_a_beam(channel.sources);
    for (Index z = channel.sources.begin; z < channel.sources.end; ++z) {
      const double weight = (lesser(high, edge(z + 1)) - greater(low, edge(z))) / (high - low);
      made_.averaging.taps.push_back(
          {static_cast<float>(weight), static_cast<float>(weight * gain_ * beam_ratio(z))});
    }
  }

  NewChannels finish(Job& job) {
    if (made_.averaging.taps.empty())
      throw Error("none of the new channels lies within those of " + old_.metadata.name);
    if (!made_.beams.per_channel.empty())
      made_.beams.typical = made_.beams.typical_of({0, std::ssize(made_.beams.per_channel)});
    if (worst_ratio_ > 1.05)
      job.warn(
          fmt::format("channels whose beams differ by up to {:.0f}% in area are averaged; to avoid "
                      "that, first run `teravox smooth --to-beam common`",
                      100 * (worst_ratio_ - 1)));
    return std::move(made_);
  }

 private:
  [[nodiscard]] double edge(Index z) const { return edges_[z - old_.box.begin.z]; }
  [[nodiscard]] Index channel_holding(double place) const {
    return old_.box.begin.z + (std::ranges::upper_bound(edges_, place) - edges_.begin()) - 1;
  }

  void adopt_a_beam(Range sources) {
    made_.beams.per_channel.back() = old_.metadata.beams.typical_of(sources).value_or(Beam{});
  }

  /// Values per beam keep their flux if they go from their own beam to the new channel's.
  double beam_ratio(Index z) {
    if (made_.beams.per_channel.empty() || !old_.metadata.beams.of_channel(z)) return 1;
    const double ratio = made_.beams.per_channel.back().area_square_deg() /
                         old_.metadata.beams.of_channel(z)->area_square_deg();
    worst_ratio_ = std::max({worst_ratio_, ratio, 1 / ratio});
    return is_per_beam_ ? ratio : 1;
  }

  const RequestedCube& old_;
  std::vector<double> edges_;
  double gain_;
  bool is_per_beam_;
  NewChannels made_;
  double worst_ratio_ = 1;
};

/// A table may end at the middle of an outer channel, whose edge then mirrors its other one.
template <class ValueAt>
double edge_value(const ValueAt& value_at, double middle, double side) {
  const double value = value_at(middle + side);
  return std::isnan(value) ? 2 * value_at(middle) - value_at(middle - side) : value;
}

/// Returns where another cube's channel lies among the old ones, or NaN.
double old_channel_at(const Wcs& old, const Wcs& other, std::optional<double> rest_frequency_hz,
                      double channel) {
  if (old.channel_type().empty()) {
    const LinearAxis own = *old.linear_axis(z_axis);
    const LinearAxis others = *other.linear_axis(z_axis);
    const double size =
        own.unit == others.unit ? 1 : unit_size(others.unit, own.unit).value_or(blank);
    return (others.at(channel) * size - own.first) / own.step;
  }
  // Between two kinds of velocity, any rest frequency gives the same answer.
  if (is_relative_to_rest(old.channel_type()) && is_relative_to_rest(other.channel_type()))
    rest_frequency_hz = 1e9;
  const double value =
      convert_spectral(other.spectral_at(channel).value_or(blank), other.channel_type(),
                       old.channel_type(), rest_frequency_hz);
  return std::isnan(value) ? value : old.channel_at(value).value_or(blank);
}

void require_comparable_channels(const CubeMetadata& old, const CubeMetadata& other) {
  const auto kind = [](const Wcs& wcs) {
    return wcs.channel_type().empty() ? upper_case(wcs.linear_axis(z_axis)->type)
                                      : "a spectral axis";
  };
  if (kind(*old.wcs) != kind(*other.wcs))
    throw field_error(
        "like",
        fmt::format(": the third axis of {} is {}, and that of {} is {}; give --axes sky", old.name,
                    printable(kind(*old.wcs)), other.name, printable(kind(*other.wcs))));
  const std::string& own = old.wcs->specsys();
  const std::string& others = other.wcs->specsys();
  if (!own.empty() && !others.empty() && own != others)
    throw field_error(
        "like",
        fmt::format(": the channels of {} have the SPECSYS {}, and those of {} have {}; rest "
                    "frames are not converted, so give --axes sky",
                    old.name, printable(own), other.name, printable(others)));
}

}  // namespace

bool has_channel_values(const CubeMetadata& cube) {
  return !cube.wcs->channel_type().empty() || cube.wcs->linear_axis(z_axis);
}

NewChannels binned_channels(Job& job, const RequestedCube& old, Index bin, Index count,
                            std::optional<double> gain) {
  ChannelMixer mixer(old, ChannelMixer::edges_of(old.box), gain);
  for (Index z = old.box.begin.z; z < old.box.begin.z + count * bin; z += bin)
    mixer.add(static_cast<double>(z) - 0.5,
              static_cast<double>(lesser(z + bin, old.box.end.z)) - 0.5);
  return mixer.finish(job);
}

NewChannels even_channels(Job& job, const RequestedCube& old, const wire::Quantity& width,
                          const std::string& spectral_type, NewGrid& grid) {
  const CubeMetadata& cube = old.metadata;
  if (!(width.value() > 0) || std::isinf(width.value()))
    throw field_error("channel_width", " must be more than 0", Fault::usage);
  if (width.unit() == wire::Quantity::VOXEL)
    throw field_error("channel_width", " needs a unit, as in 10km/s; for whole channels, use --bin",
                      Fault::usage);
  const SpectralAxis spectral(
      job, cube, Coordinates(job, cube, spectral_type).type_of(width, "channel_width"));
  const auto value_at = [&](double channel) { return spectral.at(channel); };
  const double start = edge_value(value_at, to_point(old.box.begin).z, -0.5);
  const double sign = spectral.at(to_point(old.box.begin).z) < start ? -1 : 1;
  std::vector<double> edges{0};
  for (Index z = old.box.begin.z; z < old.box.end.z; ++z) {
    edges.push_back(sign * (edge_value(value_at, static_cast<double>(z), 0.5) - start) /
                    width.value());
    if (!(edges.back() > edges[edges.size() - 2]))
      throw Error(
          fmt::format("channel {} of {} has no {} value beyond the last; leave it out with --box",
                      z, cube.name, spectral.type()));
  }
  const double count = std::floor(edges.back() + 1e-6);
  if (count < 1 || count > most_new_channels)
    throw field_error("channel_width",
                      fmt::format(" gives {:.3g} channels, and there may be 1 to {}", edges.back(),
                                  most_new_channels));
  grid.set_channels(
      {spectral.type(), spectral.unit(), start + sign * width.value() / 2, sign * width.value()},
      static_cast<Index>(count));
  ChannelMixer mixer(old, std::move(edges));
  for (Index z = 0; z < grid.box().end.z; ++z)
    mixer.add(static_cast<double>(z), static_cast<double>(z + 1));
  return mixer.finish(job);
}

NewChannels channels_like(Job& job, const RequestedCube& old, const RequestedCube& other,
                          SkyMethod method, NewGrid& grid) {
  require_comparable_channels(old.metadata, other.metadata);
  const Wcs& own = *old.metadata.wcs;
  const Wcs& others = *other.metadata.wcs;
  std::optional<double> rest_hz =
      own.rest_frequency_hz() ? own.rest_frequency_hz() : others.rest_frequency_hz();
  const auto place_of = [&](double channel) {
    return old_channel_at(own, others, rest_hz, channel);
  };
  const auto overlaps = [&] {
    const double first = place_of(to_point(other.box.begin).z);
    const double last = place_of(to_point(other.box.end).z - 1);
    return !(greater(first, last) < to_point(old.box.begin).z - 0.5 ||
             lesser(first, last) > to_point(old.box.end).z - 0.5);
  };
  // A velocity belongs to the line of its own cube, unless the old cube does not reach that line.
  if (is_relative_to_rest(others.channel_type()) && !is_relative_to_rest(own.channel_type()) &&
      others.rest_frequency_hz() && rest_hz != others.rest_frequency_hz()) {
    rest_hz = others.rest_frequency_hz();
    if (!overlaps()) {
      rest_hz = own.rest_frequency_hz();
      job.warn("the two cubes are of different lines, so their channels are matched by velocity");
    }
  }
  if (!overlaps())
    throw field_error(
        "like",
        fmt::format(": no channel of {} lies within those of {}; give --axes sky or, to match "
                    "two lines by velocity, first give {} a velocity axis with --channel-width",
                    other.metadata.name, old.metadata.name, other.metadata.name));
  grid.take_channels_of(NewGrid(others, other.box), rest_hz);
  const bool interpolates = method == SkyMethod::interpolate;
  ChannelMixer mixer(old, ChannelMixer::edges_of(old.box),
                     interpolates ? std::nullopt : std::optional(1.0));
  for (Index z = other.box.begin.z; z < other.box.end.z; ++z) {
    const auto channel = static_cast<double>(z);
    double middle = place_of(channel);
    if (method == SkyMethod::nearest) middle = std::floor(middle + 0.5);
    if (interpolates) middle = onto_middles(middle, old.box.along(z_axis));
    const double before = edge_value(place_of, channel, -0.5);
    const double after = edge_value(place_of, channel, 0.5);
    // The mean over one channel's width is the linear interpolation between two channels.
    const bool is_coarser = method == SkyMethod::linear && std::abs(after - before) > 1 + 1e-6;
    mixer.add(is_coarser ? lesser(before, after) : middle - 0.5,
              is_coarser ? greater(before, after) : middle + 0.5, true);
  }
  NewChannels made = mixer.finish(job);
  made.averaging.spreads_blanks = interpolates;
  return made;
}

}  // namespace teravox
