// Plays random schedules with lists of clients in place of pixels.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/rendering/schedule.hpp"
#include "tests/common/random_cases.hpp"

namespace teravox {

namespace {

using Blend = std::vector<int>;  ///< Clients, front to back.

/// The clients whose voxels a ray samples, found by walking along it.
Blend clients_met(const Partition& partition, const Lattice& lattice, Index column, Index row) {
  Blend met;
  const Range planes = lattice.planes_of(lattice.bounds.along(lattice.depth_axis));
  for (Index index = 0; index < planes.size(); ++index) {
    const Index plane = lattice.from_front(planes, index);
    Voxel voxel;
    voxel[lattice.columns.axis] = owner_of(lattice.columns.position(column, plane));
    voxel[lattice.rows.axis] = owner_of(lattice.rows.position(row, plane));
    voxel[lattice.depth_axis] = owner_of(lattice.depth_position(plane));
    if (!lattice.bounds.contains(voxel) ||
        (!met.empty() && partition.owned(met.back()).contains(voxel)))
      continue;
    int client = 0;
    while (!partition.owned(client).contains(voxel)) ++client;
    met.push_back(client);
  }
  return met;
}

/// What the server gets for one row, by the rules of the executor.
Blend play(const Schedule& schedule, const FrameShares& shares, Index row, bool server_blends) {
  std::map<int, Blend> held;
  for (int client = 0; client < shares.partition.clients(); ++client) {
    if (shares.bundle_rows(shares.part(client)).contains(row)) held[client] = {client};
  }
  for (const Round& round : schedule.rounds) {
    std::vector<bool> is_named(shares.nodes.size());
    std::map<int, Blend> next;
    for (const Transfer& transfer : round) {
      is_named[transfer.from] = is_named[transfer.to] = true;
      if (!transfer.rows.contains(row) || !held.contains(transfer.from)) continue;
      std::ranges::copy(held[transfer.from], std::back_inserter(next[transfer.to]));
    }
    for (const auto& [client, blend] : held) {
      if (!is_named[client]) next[client] = blend;
    }
    held = std::move(next);
  }
  if (!server_blends) {
    RC_ASSERT(held.size() <= 1U);
    return held.empty() ? Blend{} : held.begin()->second;
  }
  Blend all;
  for (const Holder& holder : schedule.holders)
    std::ranges::copy(held[holder.client], std::back_inserter(all));
  return all;
}

void check_messages(const Schedule& schedule, const FrameShares& shares) {
  for (const Round& round : schedule.rounds) {
    std::vector<std::pair<int, int>> pairs;
    for (const Transfer& transfer : round) {
      pairs.emplace_back(transfer.from, transfer.to);
      if (transfer.through_node_buffer && shares.nodes[transfer.from] != shares.nodes[transfer.to])
        RC_FAIL("a window is used between nodes");
    }
    std::ranges::sort(pairs);
    RC_ASSERT(std::ranges::adjacent_find(pairs) == pairs.end());
  }
}

RC_GTEST_PROP(Schedule, BringsEveryRayEachOfItsPartsOnceAndInOrder, ()) {
  const Box box = any_box(24);
  const auto clients = static_cast<int>(any(0, 19) == 0 ? 4096 : any(1, Index{1} << any(1, 12)));
  const Partition partition(box.grown(any(0, 1)), clients);
  const FramePlan plan = plan_frame(any_camera(box), box);
  const Lattice& lattice = plan.lattice;
  std::vector<int> nodes(static_cast<std::size_t>(clients));
  const auto per_node = static_cast<int>(any(1, 9));
  const bool is_round_robin = any(0, 4) == 0;
  for (int client = 0; client < clients; ++client)
    nodes[client] = is_round_robin ? client % per_node : client / per_node;
  const Range rows = Range{0, lattice.rows.rays}.share(0, any(1, 2));
  const FrameShares shares{partition, nodes, lattice, rows, plan.bundle()};
  const Compositor compositor = all_compositors.at(any(0, all_compositors.size() - 1));
  const Schedule schedule = make_schedule(compositor, shares);
  check_messages(schedule, shares);

  // A schedule treats a row's rays alike. So it is right for all if each row gets the clients that
  // cover it in an order that is right for any ray.
  const Blend order = partition.front_to_back(lattice.direction());
  const Range all_rows = shares.bundle_rows(box);
  for (Index row = all_rows.begin; row < all_rows.end; ++row) {
    Blend covering = order;
    std::erase_if(covering, [&](int client) {
      return !shares.bundle_rows(shares.part(client)).contains(row);
    });
    RC_ASSERT(play(schedule, shares, row, compositor == Compositor::server) == covering);
  }
  for (int ray = 0; ray < 20 && !rows.empty(); ++ray) {
    const Index row = any(rows.begin, rows.end - 1);
    const Index column = any(0, lattice.columns.rays - 1);
    const Blend wanted = clients_met(partition, lattice, column, row);
    Blend brought = order;
    std::erase_if(brought, [&](int client) { return std::ranges::count(wanted, client) == 0; });
    RC_ASSERT(brought == wanted);
    for (const int client : wanted) {
      RC_ASSERT(shares.bundle_rows(shares.part(client)).contains(row / shares.bundle.rows));
      RC_ASSERT(lattice.columns_covered(shares.part(client), row).contains(column));
    }
  }
}

/// Of 64 clients in a line away from the camera, 4 to a node.
Schedule schedule_in_depth(Compositor compositor) {
  const Box box{{}, {128, 128, 128 * 64}};
  const Partition partition(box, 64);
  std::vector<int> nodes(64);
  for (int client = 0; client < 64; ++client) nodes[client] = client / 4;
  const Lattice lattice = plan_frame({0, 0, middle_of(box), 128, 128}, box).lattice;
  return make_schedule(compositor, {partition, nodes, lattice, {0, lattice.rows.rays}, {}});
}

TEST(Schedule, BinarySwapHalvesWhatEachClientTradesWithOnePartner) {
  const Schedule schedule = schedule_in_depth(Compositor::binary_swap);
  ASSERT_EQ(schedule.rounds.size(), 6);
  for (std::size_t round = 0; round < 6; ++round) {
    EXPECT_EQ(schedule.rounds[round].size(), 2 * 64);
    for (const Transfer& transfer : schedule.rounds[round])
      EXPECT_EQ(transfer.rows.size(), 64 >> round);
  }
}

TEST(Schedule, HierarchiesBlendInNodesOrEndInOneGroup) {
  const Schedule shared = schedule_in_depth(Compositor::shared_memory);
  ASSERT_EQ(shared.rounds.size(), 5);
  EXPECT_EQ(std::ranges::count(shared.rounds[0], true, &Transfer::through_node_buffer), 16 * 4 * 4);
  EXPECT_EQ(schedule_in_depth(Compositor::swap_and_tree).holders.size(), 8);
}

}  // namespace

}  // namespace teravox
