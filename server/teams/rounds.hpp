// Work in which clients borrow voxels from each other goes in rounds of one piece for each client.
// A round is one step, so no client can run ahead and fill another's memory with lent voxels.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/geometry/voxel_map.hpp"
#include "server/job.hpp"
#include "server/teams/placement.hpp"

namespace teravox {

/// Describes work on boxes of places, which may be voxels or anything else that lies on a grid.
struct BorrowingWork {
  /// Returns the places that a client works on.
  std::function<Box(int client)> share;
  /// Returns the voxels that places need. It is quickest if later places need later voxels.
  std::function<Box(const Box& places)> wanted;
  /// Cuts places into pieces that each need at most `most_voxels`, where that is possible.
  std::function<std::vector<Box>(const Box& places, Index most_voxels)> cut;
};

/// Returns work in which each place needs the one voxel that `map` gives. Its `share` is unset.
BorrowingWork voxel_by_voxel(const VoxelMap& map = {});

/// Returns a client's pieces. Those that need only the `held` voxels come first, and are as few as
/// possible. Only the slabs at the faces must borrow, so only they are limited to `loan_voxels`.
std::vector<Box> pieces_for(const BorrowingWork& work, int client, const Box& held,
                            Index loan_voxels);

/// Returns every client's pieces, with loans sized to the devices and to their working memory.
std::vector<std::vector<Box>> plan_rounds(const Job& job, const Lender& lender,
                                          const BorrowingWork& work);

/// `step(loans, piece)` gives a client's step, and `take(piece, result)` gets its result. A client
/// that has run out of pieces gets a step with an empty one, since it may still have to lend.
template <class MakeStep, class Take>
void run_in_rounds(Job& job, const std::string& activity, const Lender& lender,
                   const BorrowingWork& work, MakeStep step, Take take) {
  const std::vector<std::vector<Box>> pieces = plan_rounds(job, lender, work);
  Index rounds = 0;
  Index places = 0;
  for (const std::vector<Box>& own : pieces) {
    rounds = greater(rounds, std::ssize(own));
    for (const Box& piece : own) places += piece.volume();
  }
  Index done = 0;
  for (Index round = 0; round < rounds; ++round) {
    const auto piece_of = [&](int client) {
      return round < std::ssize(pieces[client]) ? pieces[client][round] : Box{};
    };
    Loans loans{lender.cube, {}};
    const Index done_before = done;
    for (int client = 0; client < std::ssize(pieces); ++client) {
      loans.wanted.push_back(piece_of(client).empty() ? Box{} : work.wanted(piece_of(client)));
      done += piece_of(client).volume();
    }
    job.begin(activity, Range{done_before, done}, places);
    const auto results = job.run_each([&](int client) { return step(loans, piece_of(client)); });
    for (int client = 0; client < std::ssize(pieces); ++client)
      take(piece_of(client), results[client]);
  }
}

inline constexpr auto ignore_result = [](const Box& /*piece*/, Nothing /*result*/) {};

}  // namespace teravox
