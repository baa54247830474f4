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

std::vector<Box> pieces_for(const BorrowingWork& work, int client, const Box& held,
                            Index loan_voxels) {
  Box rest = work.share(client);
  if (rest.empty()) return {};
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

std::vector<std::vector<Box>> plan_rounds(const Job& job, const Lender& lender,
                                          const BorrowingWork& work) {
  const Partition& partition = lender.partition;
  const std::vector<ClientDescription>& clients = job.team().clients;
  std::vector<std::vector<Box>> pieces;
  pieces.reserve(clients.size());
  for (int client = 0; client < partition.clients(); ++client) {
    // A loan takes a quarter of the cube's working memory at the most, unless that is tiny.
    constexpr Index least_loan = Index{1} << 24;
    const Box held = partition.stored(client);
    const Index affordable = lender.storage.is_streamed()
                                 ? lender.storage.pin_voxels
                                 : greater(least_loan, working_bytes(held.volume()) / 4);
    pieces.push_back(
        pieces_for(work, client, held, lesser(affordable, clients[client].loan_voxels)));
  }
  return pieces;
}

}  // namespace teravox
