// Work in which clients borrow voxels goes in rounds, of one piece for each client. A round is a
// step, so no client can run ahead and fill another's memory with loans.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/job.hpp"
#include "server/teams/placement.hpp"

namespace teravox {

/// Work on boxes of places, which may be voxels or anything else that lies on a grid.
struct BorrowingWork {
  /// The places that a client works on.
  std::function<Box(int client)> share;
  /// The voxels that some places need. Along each axis, later places never need earlier voxels.
  std::function<Box(const Box& places)> wanted;
  /// Cuts places into pieces that each want at most so many voxels, where that is possible.
  std::function<std::vector<Box>(const Box& places, Index most_voxels)> cut;
};

/// Returns work in which each place needs one voxel, which lies `shift` before it. It has no share
/// yet.
BorrowingWork voxel_by_voxel(Voxel shift = {});

/// A client's pieces. Whatever needs only the `held` voxels comes first, in as few pieces as the
/// work allows. Only the slabs at the faces need loans, so only those are held to `loan_voxels`.
std::vector<Box> pieces_for(const BorrowingWork& work, int client, const Box& held,
                            Index loan_voxels);

/// The pieces of every client, with loans sized to the devices and to their working memory.
std::vector<std::vector<Box>> plan_rounds(const Job& job, const Partition& partition,
                                          const BorrowingWork& work);

/// `step(loans, piece)` gives a client's step, and `take(piece, result)` gets its result. A client
/// that has run out of pieces gets a step with an empty one, since it may still have to lend.
template <class MakeStep, class Take>
void run_in_rounds(Job& job, const std::string& activity, const Lender& lender,
                   const BorrowingWork& work, MakeStep step, Take take) {
  const std::vector<std::vector<Box>> pieces = plan_rounds(job, lender.partition, work);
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
