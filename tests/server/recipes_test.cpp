// Cubes outlive their clients: a new team loads the files and runs the recipes again.

#include <gmock/gmock.h>

#include <filesystem>
#include <thread>

#include "common/host/scratch_folder.hpp"
#include "common/protocol/operations/calc.pb.h"
#include "common/protocol/operations/close.pb.h"
#include "common/protocol/operations/convert.pb.h"
#include "common/protocol/operations/export.pb.h"
#include "common/protocol/operations/find.pb.h"
#include "common/protocol/operations/smooth.pb.h"
#include "common/protocol/operations/upload.pb.h"
#include "common/transport/in_process.hpp"
#include "gpu_client/runtime/device_choice.hpp"
#include "server/network/part_inbox.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"
#include "tests/server/sample_requests.hpp"

namespace teravox {
namespace {

class ThreadsAsTeam {
 public:
  ThreadsAsTeam(Service& service, int clients)
      : service_(service), transports_(make_in_process_transports(clients)) {
    for (int client = 0; client < clients; ++client) {
      ranks_.emplace_back([this, client] {
        run_processing_client(*transports_[rank_of_client(client)], 1,
                              choose_device("cpu", client));
      });
    }
    ranks_.emplace_back([this] { cluster_.receive_answers(); });
    const auto team = std::make_shared<Team>(cluster_, Residency::Rules{});
    team->clients = Job(service, {}, team).run(DescribeStep{});
    service.team.set(team);
  }
  ThreadsAsTeam(const ThreadsAsTeam&) = delete;
  ThreadsAsTeam& operator=(const ThreadsAsTeam&) = delete;
  ~ThreadsAsTeam() {
    service_.team.set(nullptr);
    cluster_.stop();
  }

 private:
  Service& service_;
  std::vector<std::unique_ptr<Transport>> transports_;
  Cluster cluster_{*transports_[server_rank]};
  std::vector<std::jthread> ranks_;
};

class Recipes : public testing::Test {
 protected:
  void SetUp() override {
    write_sample_cube(folder.path());
    team.emplace(service, 2);
  }

  /// Returns the parts that the request sent.
  std::string ask(const google::protobuf::MessageLite& request, bool as_guest = false) {
    std::string parts;
    CallerLink caller{{}, nullptr, [&](const std::string& part) { parts += part; }};
    caller.user.is_guest = as_guest;
    caller.parts = inbox;
    Job job(service, caller, service.team.get());
    find_operation(std::string(request.GetTypeName())).handle(job, request.SerializeAsString());
    return parts;
  }

  template <class Request>
  static Request deriving(const std::string& name, const std::string& from) {
    Request request;
    request.mutable_cube()->set_path(from);
    request.set_keep_as(name);
    request.set_overwrite(true);
    return request;
  }

  void smooth(const std::string& name, const std::string& from) {
    auto request = deriving<wire::SmoothRequest>(name, from);
    request.mutable_fwhm_xy()->set_value(1);
    ask(request);
  }

  std::string exported(const std::string& name) {
    wire::ExportRequest request;
    request.mutable_cube()->set_path(name);
    return ask(request);
  }

  void close(const std::string& name, bool as_guest = false) {
    wire::CloseRequest request;
    request.set_path(name);
    ask(request, as_guest);
  }

  void negate_on_demand(const std::string& name, const std::string& from) {
    auto request = deriving<wire::CalcRequest>(name, from);
    request.set_name("a");
    request.set_expression("-a");
    request.set_on_demand(true);
    ask(request);
  }

  /// The caller sends nothing unless `is_sent`, and the service then has no patience.
  void upload(const std::string& name, bool is_sent) {
    wire::UploadRequest request;
    for (const int length : {5, 4, 1}) request.add_shape(length);
    request.set_keep_as(name);
    std::jthread sender;
    const auto send = [&] { sender = std::jthread([&] { inbox->deliver(sample_part()); }); };
    inbox = is_sent
                ? std::make_shared<PartInbox>(send, std::stop_source())
                : std::make_shared<PartInbox>([] {}, std::stop_source(), std::chrono::seconds(0));
    ask(request);
  }

  std::shared_ptr<PartInbox> inbox;
  ScratchFolder folder;
  Service service{Roots({folder.path()}), OutputRoot(""), {}};
  std::optional<ThreadsAsTeam> team;
};

TEST_F(Recipes, MakeTheSameCubesOnAnotherTeamWhateverBecameOfTheirInputs) {
  smooth("soft", "c.fits");
  auto convert = deriving<wire::ConvertRequest>("warm", "@soft");
  convert.set_unit("K");
  convert.set_send_cube(true);
  ask(convert);
  smooth("soft", "@soft");
  auto find = deriving<wire::FindRequest>("found", "@warm");
  find.set_threshold(2.5);
  for (int axis = 0; axis < 3; ++axis) find.add_least_size(1);
  ask(find);
  close("@warm");
  const std::vector before{exported("@found"), exported("@soft")};

  team.emplace(service, 5);
  EXPECT_THAT(service.team.get()->residency.list(), testing::IsEmpty());
  EXPECT_EQ((std::vector{exported("@found"), exported("@soft")}), before);
  // The file and the two named cubes stay. The cubes between them were made and freed.
  EXPECT_EQ(service.team.get()->residency.list().size(), 3);
}

TEST_F(Recipes, KeepTheirOwnersAndCanBeClosedUnmade) {
  smooth("soft", "c.fits");
  team.emplace(service, 1);
  EXPECT_THAT([&] { close("@soft", true); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("a guest may not")));
  close("@soft");
  EXPECT_THAT([&] { exported("@soft"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("no such derived cube")));
}

TEST_F(Recipes, RefuseAFileThatHasChanged) {
  smooth("soft", "c.fits");
  team.emplace(service, 1);
  const std::string path = folder.path() + "/c.fits";
  std::filesystem::last_write_time(
      path, std::filesystem::last_write_time(path) + std::chrono::seconds(5));
  EXPECT_THAT([&] { exported("@soft"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("changed")));
}

TEST_F(Recipes, MakeTheInputsOfAnOnDemandCubeAgain) {
  smooth("soft", "c.fits");
  negate_on_demand("minus", "@soft");
  smooth("softer", "@minus");
  negate_on_demand("plus", "@minus");
  close("@soft");
  close("@minus");
  const std::vector before{exported("@softer"), exported("@plus")};
  team.emplace(service, 3);
  EXPECT_EQ((std::vector{exported("@softer"), exported("@plus")}), before);
}

TEST_F(Recipes, OfTemporaryCubesAreLimited) {
  smooth("soft", "c.fits");
  for (Index number = 0; number < CubeRegistry::most_temporaries; ++number)
    negate_on_demand('~' + std::to_string(number), "@soft");
  EXPECT_THAT([&] { negate_on_demand("~more", "@soft"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("limit of 10000 temporary cubes")));
  negate_on_demand("~8", "@soft");
  close("@~7");
  negate_on_demand("~more", "@soft");
}

TEST_F(Recipes, CannotBringAnUploadBack) {
  upload("sent", true);
  smooth("soft", "@sent");
  team.emplace(service, 1);
  for (const char* name : {"@sent", "@soft"}) {
    EXPECT_THAT([&] { exported(name); },
                testing::ThrowsMessage<Error>(testing::ContainsRegex("@sent .* upload it again")));
  }
}

TEST_F(Recipes, AreNotKeptForAnUploadThatStalls) {
  EXPECT_THAT([&] { upload("stalled", false); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("sent no part")));
  EXPECT_THAT(service.team.get()->residency.list(), testing::IsEmpty());
}

TEST_F(Recipes, EndAfterALongChain) {
  smooth("soft", "c.fits");
  for (int link = 0; link < 64; ++link) smooth("soft", "@soft");
  EXPECT_FALSE(exported("@soft").empty());
  team.emplace(service, 1);
  EXPECT_THAT([&] { exported("@soft"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("make it again")));
}

}  // namespace
}  // namespace teravox
