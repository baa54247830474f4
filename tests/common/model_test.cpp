// The performance model, on cases that can be worked out by hand.

#include <gtest/gtest.h>

#include "common/performance/fit.hpp"
#include "common/performance/forecast.hpp"
#include "common/performance/work.hpp"

namespace teravox {

namespace {

TEST(Fit, RecoversCostsAndKeepsThemFromBeingNegative) {
  const Terms<3> costs =
      fit_costs<3>({{{1, 0, 5}, 17}, {{4, 1, 1}, 11}, {{2, 9, 3}, 13}, {{1, 1, 1}, 5}});
  EXPECT_NEAR(costs[0], 2, 1e-6);
  EXPECT_NEAR(costs[1], 0, 1e-6);
  EXPECT_NEAR(costs[2], 3, 1e-6);
  EXPECT_EQ(fit_costs<2>({{{1, 0}, 5}, {{1, 1}, 4}})[1], 0);
}

TEST(Work, AViewAlongZSamplesEachVoxelOnce) {
  const Box box{{}, {100, 80, 60}};
  const Lattice lattice = plan_frame({0, 0, middle_of(box), 50, 50, 0.25}, box).lattice;
  EXPECT_EQ(cast_work(lattice, box), (CastTerms{8000, 4800, 480'000, 0, 0, 480'000, 0}));
}

TEST(FrameTime, OfTwoClientsFollowsFromTheBytesThatTheyTrade) {
  Machine machine{.maximum = {},
                  .copy_bytes_per_s = 1e18,
                  .blend_bytes_per_s = 4e6,
                  .quantise_bytes_per_s = 1e18,
                  .message_s = 0,
                  .between_nodes = {0.25, 1e6},
                  .to_server = {0, 8e6}};
  const Box box{{}, {1000, 1000, 4000}};
  const FramePlan plan = plan_frame({0, 0, middle_of(box)}, box);
  const std::vector nodes{0, 1};
  // Each sends 2 MB and blends 4 MB, and the server gets 4 MB.
  EXPECT_NEAR(
      predict_frame(machine, {box, 2}, nodes, plan, RenderMode::maximum, Compositor::binary_swap)
          .total(),
      0.25 + 2 + 1 + 0.5, 0.01);
  EXPECT_EQ(predict_frame(machine, {box, 2}, nodes, plan, RenderMode::maximum).compositor,
            Compositor::server);
}

TEST(Card, IsLimitedByItsMemoryOrItsInstructionsAndThenCopiesBundles) {
  const Box box{{}, {2000, 2000, 500}};
  const FramePlan plan = plan_frame({0, 0, middle_of(box), 1000, 1000, 0.25}, box);
  const auto seconds_on = [&](const Card& card) {
    return card.cast_seconds(plan, box, RenderMode::maximum) - Card::strip_s;
  };
  // 8 GB of voxels, 16 MB of rays written and read, 2e9 samples, and 1 MB of bundles.
  EXPECT_NEAR(seconds_on({1e12, 1e30, 1e30}), 8.032e9 / 0.85e12, 1e-6);
  EXPECT_NEAR(seconds_on({1e30, 1e13, 1e30}), 2e9 * maximum_instructions.sharing_rows / 0.8e13,
              1e-6);
  EXPECT_NEAR(seconds_on({1e30, 1e30, 1e9}), 1e-3, 1e-6);
}

TEST(Forecast, ManyClientsCompositeAmongThemselves) {
  const Forecast many = forecast({.clients_per_node = 4},
                                 {.shape = {7000, 7000, 7000}, .mode = RenderMode::colour}, 4096);
  EXPECT_NE(many.frame.compositor, Compositor::server);
  EXPECT_NE(many.frame.compositor, Compositor::direct_send);
  EXPECT_NEAR(many.load, 1372, 1);
}

}  // namespace

}  // namespace teravox
