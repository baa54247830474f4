// A statistic along one or two axes, which is worked out and sent a band of places at a time.

#include "common/protocol/operations/reduce.pb.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/analysis/group_quantiles.hpp"
#include "server/analysis/quantiles.hpp"
#include "server/analysis/sky_sums.hpp"
#include "server/cubes/masks.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

using wire::ReduceRequest;

Grouping grouping_of(const ReduceRequest& request) {
  const auto& axes = request.axes();
  if (axes.empty() || axes.size() > 2)
    throw Error(fmt::format("a reduction takes one or two axes, and this has {}", axes.size()),
                Fault::usage);
  const auto [least, greatest] = std::ranges::minmax(axes);
  if (greatest > z_axis)
    throw Error(fmt::format("a reduction's axes are 0 to 2, and one is {}", greatest),
                Fault::usage);
  if (axes.size() == 2 && least == greatest)
    throw Error(fmt::format("a reduction's axes must differ, and both are {}", least),
                Fault::usage);
  return {static_cast<int>(least), static_cast<int>(greatest)};
}

bool asks_for_a_place(const ReduceRequest& request) {
  return request.statistic() == ReduceRequest::PLACE_OF_MINIMUM ||
         request.statistic() == ReduceRequest::PLACE_OF_MAXIMUM;
}

void check_statistic(const ReduceRequest& request, Grouping grouping) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw Error(message, Fault::usage);
  };
  if (!ReduceRequest::Statistic_IsValid(request.statistic()))
    throw Error("this service does not know that statistic");
  require(!asks_for_a_place(request) || grouping.inner == grouping.outer,
          "the place of a minimum or a maximum is along one axis, and not two");
  const bool is_moment = request.statistic() == ReduceRequest::MOMENT;
  require(!is_moment || grouping.inner == z_axis, "a moment is along z only, which is axis 2");
  require(is_moment || !request.has_moment(), "only the statistic MOMENT takes a moment");
  const bool is_ranked = request.statistic() == ReduceRequest::PERCENTILES;
  require(!is_ranked || !request.percentiles().empty(), "the list of percentiles is empty");
  require(is_ranked || request.percentiles().empty(),
          "only the statistic PERCENTILES takes percentiles");
  check_percentiles({request.percentiles().begin(), request.percentiles().end()});
}

/// Positions are counted from the middle one, so that their squares do not cancel.
double pivot_of(const ReduceRequest::Moment& moment) {
  return moment.positions(moment.positions_size() / 2);
}

/// Returns the weights of a CollapseStep. Throws if the moment is malformed.
std::vector<double> weights_of(const ReduceRequest::Moment& moment, Index channels) {
  if (moment.order() > 2)
    throw Error(fmt::format("a moment's order is 0, 1 or 2, and this is {}", moment.order()),
                Fault::usage);
  if (moment.positions_size() != channels || moment.widths_size() != channels)
    throw Error(fmt::format("a moment needs a position and a width for each of the box's {} "
                            "channels, and this has {} positions and {} widths",
                            channels, moment.positions_size(), moment.widths_size()),
                Fault::usage);
  // Larger ones could overflow the sums.
  constexpr double most = 1e75;
  std::vector<double> weights;
  for (int channel = 0; channel < channels; ++channel) {
    const double position = moment.positions(channel);
    double weight = moment.widths(channel);
    if (const bool is_usable = std::abs(position) <= most && std::abs(weight) <= most; !is_usable)
      throw Error(fmt::format("a moment's positions and widths must be finite and at most {} in "
                              "size, and channel {} of the box has {} and {}",
                              most, channel, position, weight),
                  Fault::usage);
    for (unsigned term = 0; term <= moment.order(); ++term) {
      weights.push_back(weight);
      weight *= position - pivot_of(moment);
    }
  }
  return weights;
}

template <class ValueAt>
RawVector<double> values_at_places(Index places, ValueAt value_at) {
  RawVector<double> values(static_cast<std::size_t>(places));
  for (Index place = 0; place < places; ++place) values[place] = value_at(place);
  return values;
}

RawVector<double> moments_of(Job& job, const CollapseStep& step,
                             const ReduceRequest::Moment& moment) {
  const SkySums sums = sky_sums(job, step);
  const double pivot = pivot_of(moment);
  return values_at_places(sums.pixels.volume(), [&](Index pixel) -> double {
    const double weight = sums.sum(0, pixel);
    if (step.terms == 1) return sums.peaks[pixel] > -infinity ? weight : blank;
    if (weight == 0) return blank;
    return step.terms == 2 ? pivot + sums.sum(1, pixel) / weight : variance_at(sums, pixel);
  });
}

/// Merges the clients' states, and returns `value_of(state)` for each place of the step's box.
template <class Step, class ValueOf>
RawVector<double> folded(Job& job, const Step& step, ValueOf value_of) {
  typename Step::Result all{step.grouping.places_of(step.input.box)};
  for (auto& part : job.run(step)) all.merge(std::move(part));
  all.states.resize(static_cast<std::size_t>(all.places.volume()));
  return values_at_places(all.places.volume(),
                          [&](Index place) { return value_of(all.states[place]); });
}

RawVector<double> totals_of(Job& job, const GroupTotalsStep& step,
                            ReduceRequest::Statistic statistic) {
  return folded(job, step, [statistic](const Totals& totals) -> double {
    const auto count = static_cast<double>(totals.count);
    if (statistic == ReduceRequest::COUNT) return count;
    if (count == 0) return blank;
    if (statistic == ReduceRequest::SUM) return totals.sum;
    return statistic == ReduceRequest::MEAN ? totals.mean() : std::sqrt(totals.m2 / count);
  });
}

RawVector<double> extremes_of(Job& job, const CubeBox& input, Grouping grouping,
                              const ReduceRequest& request) {
  const bool is_least = request.statistic() == ReduceRequest::MINIMUM ||
                        request.statistic() == ReduceRequest::PLACE_OF_MINIMUM;
  const GroupGreatestStep step{input, grouping, is_least ? -1.0F : 1.0F};
  const bool is_place = asks_for_a_place(request);
  const Index start = input.box.begin[grouping.inner];
  return folded(job, step, [&](const Greatest& best) -> double {
    if (best.value == -infinity) return blank;
    return is_place ? static_cast<double>(best.first - start) : step.sign * best.value;
  });
}

/// Cuts the places into bands, and charges the job for the memory that one takes.
std::vector<Box> bands_of(Job& job, const PlacedCube& placed, Grouping grouping, Index each) {
  Index most = (Index{1} << 18) / each;
  // A streamed cube's chunks then have at least 8 channels, so merging their states costs little.
  if (const Storage& storage = placed.cube->storage(); storage.is_streamed())
    most = lesser(most, storage.pin_voxels / 8);
  const Box places = grouping.places_of(placed.box);
  const Index band = lesser(most, places.volume());
  // Any client may have a state for each place, and it is copied twice on its way.
  const Index copies = 2 + 3 * (each > 1 ? 1 : lesser(job.cluster().clients(), 4));
  job.charge("the reduction", copies * band * each * Index{sizeof(Totals)}, "use a smaller box");
  return cut_into_pieces(places, band);
}

wire::ReduceReply reduce(Job& job, const ReduceRequest& request) {
  const Grouping grouping = grouping_of(request);
  check_statistic(request, grouping);
  const ReduceRequest::Statistic statistic = request.statistic();
  const RequestedCube requested = requested_cube(job, request.cube());
  CollapseStep collapse;
  if (statistic == ReduceRequest::MOMENT) {
    collapse.weights = weights_of(request.moment(), requested.box.shape().z);
    collapse.terms = static_cast<int>(request.moment().order()) + 1;
  }
  std::vector<double> fractions;
  for (const double percent : request.percentiles()) fractions.push_back(percent / 100);
  if (statistic == ReduceRequest::MAD) fractions.assign(1, 0.5);

  const PlacedCube placed = place_masked(job, requested, request.cube());
  const std::vector<Box> bands =
      bands_of(job, placed, grouping, greater<Index>(1, std::ssize(fractions)));
  std::optional<GroupQuantiles> quantiles;
  if (!fractions.empty())
    quantiles.emplace(job, placed, grouping, fractions, statistic == ReduceRequest::MAD);
  const auto values_of = [&](Index band) {
    if (quantiles) return quantiles->of_band(bands[band]);
    job.begin("reducing", band, std::ssize(bands));
    CubeBox& input = collapse.input = placed.cube_box();
    input.box = grouping.voxels_of(bands[band], placed.box);
    if (statistic == ReduceRequest::MOMENT) return moments_of(job, collapse, request.moment());
    if (statistic <= ReduceRequest::STD) return totals_of(job, {input, grouping}, statistic);
    return extremes_of(job, input, grouping, request);
  };
  for (Index band = 0; band < std::ssize(bands); ++band) {
    const RawVector<double> values = values_of(band);
    wire::ReducePart part;
    part.set_values(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
    job.caller().send_part(part.SerializeAsString());
  }

  wire::ReduceReply reply;
  reply.set_unit(placed.metadata.unit);
  for (const int axis : memory_order) {
    if (!grouping.reduces(axis)) reply.add_shape(placed.box.shape()[axis]);
  }
  return reply;
}

const OperationRegistration reduce_operation(reduce);

}  // namespace
}  // namespace teravox
