#include "server/analysis/group_quantiles.hpp"

#include "server/analysis/quantiles.hpp"
#include "server/teams/rounds.hpp"
#include "server/teams/team.hpp"

namespace teravox {

GroupQuantiles::GroupQuantiles(Job& job, const PlacedCube& placed, Grouping grouping,
                               std::vector<double> fractions, bool of_distances)
    : job_(job),
      placed_(placed),
      step_{placed.cube_box(), grouping, {}, std::move(fractions), of_distances},
      group_size_(grouping.size_in(placed.box)) {
  const Storage& storage = placed.cube->storage();
  const Index most =
      storage.is_streamed() ? lesser(storage.pin_voxels, most_ranked_voxels) : most_ranked_voxels;
  fits_a_client_ = group_size_ <= most;
  if (!fits_a_client_) return;
  step_.copied_voxels =
      clamped(loan_limit(job, placed.cube->lender(), 0), group_size_, Index{1} << 24);
  // A batch lies in a message and in a copy, and the kernel's lists take up to three times as much.
  const Index voxels = lesser(step_.copied_voxels * job.cluster().clients(), placed.box.volume());
  job.charge("ranking the values", 5 * voxels * Index{sizeof(float)}, "use a smaller box");
}

RawVector<double> GroupQuantiles::of_band(const Box& band) {
  const Index each = std::ssize(step_.fractions);
  RawVector<double> values(static_cast<std::size_t>(band.volume() * each));
  if (fits_a_client_) {
    rank_on_clients(band, values.data());
    return values;
  }
  for (Index place = 0; place < band.volume(); ++place)
    select_in_place(box_of_voxel(band.voxel_at(place)), &values[place * each]);
  return values;
}

std::vector<std::vector<Box>> GroupQuantiles::pieces_of(const Box& band) const {
  const Partition& partition = placed_.cube->partition();
  const Box voxels = step_.grouping.voxels_of(band, placed_.box);
  std::vector<std::vector<Box>> pieces;
  Index held = 0;
  for (int client = 0; client < partition.clients(); ++client) {
    pieces.push_back({step_.grouping.places_of(overlap(voxels, partition.owned(client)))});
    held += pieces.back().front().volume();
  }
  if (held == band.volume()) return pieces;
  // The partition cuts some groups, so the clients share out the places anew.
  const Partition shares = job_.team().partition_of(band);
  for (int client = 0; client < partition.clients(); ++client)
    pieces[client] = cut_into_pieces(shares.owned(client), step_.copied_voxels / group_size_);
  return pieces;
}

void GroupQuantiles::rank_on_clients(const Box& band, double* values) {
  const std::vector<std::vector<Box>> pieces = pieces_of(band);
  const Index each = std::ssize(step_.fractions);
  for (std::size_t round = 0;; ++round) {
    step_.places.clear();
    Index count = 0;
    for (const std::vector<Box>& own : pieces)
      count += step_.places.emplace_back(round < own.size() ? own[round] : Box{}).volume();
    if (count == 0) return;
    begin_places(count);
    const std::vector<RawVector<RankedPair>> results = job_.run(step_);
    for (std::size_t client = 0; client < results.size(); ++client) {
      const Box& piece = step_.places[client];
      const RankedPair* pair = results[client].data();
      for (Index row = 0; row < piece.volume(); row += piece.shape().x) {
        double* value = values + band.offset_of(piece.voxel_at(row)) * each;
        for (Index x = 0; x < piece.shape().x; ++x) {
          for (const double fraction : step_.fractions) {
            const QuantileRanks ranks(pair->count, fraction);
            *value++ = ranks.mix(pair->lower, ranks.weight > 0 ? pair->upper : pair->lower);
            ++pair;
          }
        }
      }
    }
  }
}

void GroupQuantiles::select_in_place(const Box& place, double* values) {
  begin_places(1);
  CubeBox group = step_.input;
  group.box = step_.grouping.voxels_of(place, placed_.box);
  const std::vector<float> sample = sample_values(job_, group);
  Measure measure;
  if (step_.ranks_distances)
    measure = Measure::deviation_from(QuantileFinder(job_, group, {}, sample).quantile(0.5));
  if (is_blank(measure.center)) {
    std::fill_n(values, step_.fractions.size(), blank);
    return;
  }
  QuantileFinder finder(job_, group, measure, sample);
  for (const double fraction : step_.fractions) *values++ = finder.quantile(fraction);
}

void GroupQuantiles::begin_places(Index count) {
  done_ = {done_.end, done_.end + count};
  job_.begin("selecting", done_, step_.grouping.places_of(placed_.box).volume());
}

}  // namespace teravox
