#include "server/teams/rounds.hpp"

#include <algorithm>
#include <limits>

#include "server/teams/team.hpp"

namespace teravox {
namespace {

/// The places that need no voxel beyond those held.
Box places_within(const BorrowingWork& work, const Box& places, const Box& held) {
  Box inner;
  for (const int axis : memory_order) {
    const auto wanted = [&](Index place) {
      return work.wanted(places.with(axis, {place, place + 1})).along(axis);
    };
    const Range all = places.along(axis);
    inner = inner.with(
        axis, {first_where(all, [&](Index at) { return wanted(at).begin >= held.begin[axis]; }),
               first_where(all, [&](Index at) { return wanted(at).end > held.end[axis]; })});
  }
  return inner;
}

}  // namespace

BorrowingWork voxel_by_voxel(const VoxelMap& map) {
  return {
      nullptr, [map](const Box& piece) { return map.sources_of(piece); },
      [](const Box& voxels, Index most_voxels) { return cut_into_pieces(voxels, most_voxels); }};
}

BorrowingWork work_of(Walk walk, const Needs& needs) {
  return {nullptr, needs, [=](const Box& box, Index most_voxels) {
            return cut_for_walk(walk, box, needs, most_voxels);
          }};
}

std::vector<Box> pieces_for(const BorrowingWork& work, int client, const Box& held,
                            Index loan_voxels) {
  Box rest = work.share(client);
  if (rest.empty()) return {};
  if (held.contains(work.wanted(rest))) return work.cut(rest, std::numeric_limits<Index>::max());
  const Box inner = places_within(work, rest, held);
  if (inner.empty() || !held.contains(work.wanted(inner)) ||
      work.wanted(rest).volume() <= loan_voxels)
    return work.cut(rest, loan_voxels);

  std::vector<Box> pieces = work.cut(inner, std::numeric_limits<Index>::max());
  // The slabs at the x faces have the shortest rows, so they get what the others leave.
  for (const int axis : {z_axis, y_axis, x_axis}) {
    for (const Range slab :
         {Range{rest.begin[axis], inner.begin[axis]}, Range{inner.end[axis], rest.end[axis]}}) {
      if (!slab.empty())
        std::ranges::copy(work.cut(rest.with(axis, slab), loan_voxels), std::back_inserter(pieces));
    }
    rest = rest.with(axis, inner.along(axis));
  }
  return pieces;
}

Index loan_limit(const Job& job, const Lender& lender, int client) {
  // A loan takes a quarter of the cube's working memory at the most, unless that is tiny for the
  // device. Each further round makes a GPU wait.
  const Index most = job.team().clients[client].loan_voxels;
  const Index affordable =
      lender.storage.is_streamed()
          ? lender.storage.pin_voxels
          : greater(most / 16, working_bytes(lender.partition.stored(client).volume()) / 4);
  return lesser(affordable, most);
}

std::vector<std::vector<Box>> plan_rounds(const Job& job, const Lender& lender,
                                          const BorrowingWork& work) {
  std::vector<std::vector<Box>> pieces(static_cast<std::size_t>(lender.partition.clients()));
  for (int client = 0; client < std::ssize(pieces); ++client)
    pieces[client] =
        pieces_for(work, client, lender.partition.stored(client), loan_limit(job, lender, client));
  return pieces;
}

void for_each_round(Job& job, const std::string& activity,
                    const std::vector<std::vector<Box>>& pieces,
                    const std::function<void(const std::vector<Box>& round)>& run) {
  Index rounds = 0;
  Index places = 0;
  for (const std::vector<Box>& own : pieces) {
    rounds = greater(rounds, std::ssize(own));
    for (const Box& piece : own) places += piece.volume();
  }
  Range done;
  for (Index number = 0; number < rounds; ++number, done.begin = done.end) {
    std::vector<Box> round;
    for (const std::vector<Box>& own : pieces)
      done.end += round.emplace_back(number < std::ssize(own) ? own[number] : Box{}).volume();
    job.begin(activity, done, places);
    run(round);
  }
}

Loans loans_for(HoldingId cube, const Needs& needs, const std::vector<Box>& round) {
  Loans loans{cube, {}};
  for (const Box& piece : round) loans.wanted.push_back(piece.empty() ? Box{} : needs(piece));
  return loans;
}

}  // namespace teravox
