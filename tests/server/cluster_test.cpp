// Steps across clients: exchanges, failures, cancellation, and selection when its sample misleads.

#include "server/teams/cluster.hpp"

#include <gmock/gmock.h>

#include <future>
#include <numeric>
#include <thread>

#include "common/transport/in_process.hpp"
#include "gpu_client/runtime/device_choice.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "server/analysis/quantiles.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Passes a sum round a ring of clients, so that each ends with the sum of all their numbers.
struct RingStep {
  static constexpr const char* name = "test ring";
  using Result = int;

  int failing_client = -1;
  int failing_round = 0;
};

class Ring final : public LocalStep {
 public:
  using Step = RingStep;
  explicit Ring(Step step) : step_(step) {}

  Outcome advance(const StepContext& context, std::vector<Bytes> received) override {
    if (context.client == step_.failing_client && round_ == step_.failing_round)
      throw Error("the disk is on fire");
    const int sum = context.client + (received.empty() ? 0 : unpack<int>(received[0]));
    if (++round_ == context.clients) return pack(sum);
    return Exchange{{{(context.client + 1) % context.clients, pack(sum)}},
                    {(context.client + context.clients - 1) % context.clients}};
  }

 private:
  Step step_;
  int round_ = 0;
};

struct EndlessStep {
  static constexpr const char* name = "test endless";
  using Result = Nothing;
};

Nothing endless(const StepContext& context, const EndlessStep& /*step*/) {
  while (true) {
    context.checkpoint(0.5);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// A cube whose values count its voxels, in steps of `repeat`.
struct RampStep {
  static constexpr const char* name = "test ramp";
  using Result = Nothing;

  CubeBox input;
  Index repeat = 1;
};

Nothing ramp(const StepContext& context, const RampStep& step) {
  const Partition partition(step.input.box, context.clients);
  const auto cube =
      std::make_shared<SubCube>(context.device, partition, context.client,
                                make_voxel_store(context.device, partition.stored(context.client)));
  const Box stored = cube->stored();
  const Pin<VoxelTarget> target = cube->voxels().write(stored);
  for (Index offset = 0; offset < stored.volume(); ++offset) {
    const Index value = step.input.box.offset_of(stored.voxel_at(offset)) / step.repeat - 1000;
    target.voxels[offset] = static_cast<float>(value);
  }
  context.holdings.keep(step.input.cube, cube);
  return {};
}

const StepRegistration ring_step(std::type_identity<Ring>{}, Priority::interactive);
const StepRegistration endless_step(endless);
const StepRegistration ramp_step(ramp);

class Steps : public testing::Test {
 protected:
  static constexpr int clients = 5;

  void SetUp() override {
    for (int client = 0; client < clients; ++client) {
      ranks.emplace_back([this, client] {
        run_processing_client(*transports[rank_of_client(client)], 1, choose_device("cpu", 0));
      });
    }
    ranks.emplace_back([this] { cluster.receive_answers(); });
  }
  void TearDown() override { cluster.stop(); }

  std::vector<std::unique_ptr<Transport>> transports = make_in_process_transports(clients);
  Cluster cluster{*transports[server_rank]};
  Service service{Roots({}), OutputRoot(""), {}};
  std::shared_ptr<Team> team = std::make_shared<Team>(cluster, Residency::Rules{});
  Job job{service, {}, team};
  std::vector<std::jthread> ranks;
};

TEST_F(Steps, ClientsExchangeOverManyRounds) { EXPECT_THAT(job.run(RingStep{}), Each(10)); }

TEST_F(Steps, OneClientsFailureEndsTheStepAndTheNextWorks) {
  for (int round = 0; round < clients; ++round) {
    EXPECT_THAT(([&] { job.run(RingStep{3, round}); }), ThrowsMessage<Error>(HasSubstr("on fire")));
    EXPECT_THAT(job.run(RingStep{}), Each(10));
  }
}

TEST_F(Steps, LongWorkReportsProgressLetsFramesPassAndCancels) {
  std::stop_source cancel;
  std::stop_source started;
  std::promise<double> progress;
  Job long_job(service,
               {cancel.get_token(),
                [&](const std::string&, double fraction) {
                  if (started.request_stop()) progress.set_value(fraction);
                }},
               team);
  auto outcome = std::async(std::launch::async, [&] { long_job.run(EndlessStep{}); });
  EXPECT_THAT(progress.get_future().get(), testing::AllOf(testing::Gt(0), testing::Le(0.5)));
  EXPECT_THAT(job.run(RingStep{}), Each(10));
  cancel.request_stop();
  EXPECT_THAT([&] { outcome.get(); }, ThrowsMessage<Error>(HasSubstr("cancelled")));
}

TEST_F(Steps, QuantilesAreExactWhateverTheSample) {
  const Holding cube(cluster);
  const CubeBox input{cube.id(), {{}, {100, 100, 50}}};
  std::vector<float> narrow(1000);
  std::iota(narrow.begin(), narrow.end(), 70000.0F);
  for (const Index repeat : {1, 1000}) {
    job.run(RampStep{input, repeat});
    // With no sample the bracket overflows, and with the others it misses.
    for (const auto& sample : {std::vector<float>{}, narrow, std::vector<float>(1000, -5e3F),
                               std::vector<float>(1000, 1e9F)}) {
      QuantileFinder finder(job, input, {}, sample);
      EXPECT_EQ(finder.quantile(0.5), repeat == 1 ? 248999.5 : -750.5);
      EXPECT_GT(finder.passes(), 1);
      EXPECT_EQ(finder.quantile(0), -1000);
      EXPECT_EQ(finder.quantile(1), repeat == 1 ? 498999 : -501);
    }
  }
}

}  // namespace
}  // namespace teravox
