// The pieces into which borrowing work is cut.

#include "server/teams/rounds.hpp"

#include <gtest/gtest.h>

#include "common/geometry/partition.hpp"
#include "server/analysis/filters.hpp"

namespace teravox {
namespace {

/// Checks that the pieces tile each client's part and keep to the loans' size. Returns the rounds.
Index rounds_to_smooth(Voxel shape, int clients, Point widths, Index loan_voxels) {
  const Box cube{{}, shape};
  const Partition partition(cube, clients);
  const Smoothing smoothing = smoothing_of(cube, widths);
  const BorrowingWork work = smoothing_work(smoothing.bounds, smoothing.reach(),
                                            [&](int client) { return partition.stored(client); });
  Index rounds = 0;
  for (int client = 0; client < clients; ++client) {
    const Box held = partition.stored(client);
    const std::vector<Box> pieces = pieces_for(work, client, held, loan_voxels);
    Index volume = 0;
    for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
      volume += piece->volume();
      const Box wanted = smoothing.support(*piece);
      EXPECT_TRUE(held.contains(*piece));
      EXPECT_TRUE(held.contains(wanted) || wanted.volume() <= loan_voxels) << box_text(*piece);
      EXPECT_LE(wanted.strides().z, 1 << 24);
      for (auto other = pieces.begin(); other != piece; ++other)
        EXPECT_TRUE(overlap(*piece, *other).empty());
    }
    EXPECT_EQ(volume, held.volume());
    rounds = greater(rounds, std::ssize(pieces));
  }
  return rounds;
}

TEST(Rounds, AreFewForATerabyteCubeOnCards) {
  const Index rounds = rounds_to_smooth({6884, 6884, 3072}, 8, {3, 3, 7}, Index{1} << 27);
  EXPECT_LE(rounds, 6);
}

TEST(Rounds, AreOneWhereNothingIsBorrowed) {
  EXPECT_EQ(rounds_to_smooth({1721, 1721, 1024}, 1, {6, 6, 15}, Index{1} << 24), 1);
}

TEST(Rounds, TileEveryPartWhicheverFacesItHas) {
  for (const int clients : {2, 7, 27}) {
    for (const Point widths : {Point{0, 0, 9}, Point{5, 5, 1}, Point{20, 20, 31}}) {
      EXPECT_GT(rounds_to_smooth({9000, 700, 500}, clients, widths, Index{1} << 24), 0);
      EXPECT_GT(rounds_to_smooth({20'000, 20'000, 1}, clients, widths, Index{1} << 24), 0);
    }
  }
}

}  // namespace
}  // namespace teravox
