// Work in which clients borrow voxels from each other goes in rounds of one piece for each client.
// A round is one step, so no client can run ahead and fill another's memory with lent voxels.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/geometry/voxel_map.hpp"
#include "common/processing/walk.hpp"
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

/// Returns work that is cut as a walk is. Its `share` is unset.
BorrowingWork work_of(Walk walk, const Needs& needs);

/// Returns a client's pieces. Those that need only the `held` voxels come first, and are as few as
/// possible. Only the slabs at the faces must borrow, so only they are limited to `loan_voxels`.
std::vector<Box> pieces_for(const BorrowingWork& work, int client, const Box& held,
                            Index loan_voxels);

/// Returns the most voxels that a client should borrow at once, for its device and working memory.
Index loan_limit(const Job& job, const Lender& lender, int client);

/// Returns every client's pieces.
std::vector<std::vector<Box>> plan_rounds(const Job& job, const Lender& lender,
                                          const BorrowingWork& work);

/// Calls `run(round)` with one piece for each client, until all are done, and reports progress. A
/// client that has run out of pieces gets an empty one, since it may still have to lend.
void for_each_round(Job& job, const std::string& activity,
                    const std::vector<std::vector<Box>>& pieces,
                    const std::function<void(const std::vector<Box>& round)>& run);

Loans loans_for(HoldingId cube, const Needs& needs, const std::vector<Box>& round);

/// `step(loans, piece)` gives a client's step, and `take(piece, result)` gets its result.
template <class MakeStep, class Take>
void run_in_rounds(Job& job, const std::string& activity, const Lender& lender,
                   const BorrowingWork& work, MakeStep step, Take take) {
  for_each_round(job, activity, plan_rounds(job, lender, work), [&](const std::vector<Box>& round) {
    const Loans loans = loans_for(lender.cube, work.wanted, round);
    const auto results = job.run_each([&](int client) { return step(loans, round[client]); });
    for (int client = 0; client < std::ssize(round); ++client) take(round[client], results[client]);
  });
}

inline constexpr auto ignore_result = [](const Box& /*piece*/, Nothing /*result*/) {};

}  // namespace teravox
