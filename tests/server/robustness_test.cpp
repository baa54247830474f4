// Damaged requests, faults on one client, and many users at once.

#include <gmock/gmock.h>
#include <malloc.h>

#include <cstring>
#include <random>
#include <set>

#include "common/base/text.hpp"
#include "common/host/scratch_folder.hpp"
#include "common/protocol/framing.hpp"
#include "common/protocol/operations/query.pb.h"
#include "common/protocol/operations/render.pb.h"
#include "common/protocol/operations/stats.pb.h"
#include "common/protocol/operations/status.pb.h"
#include "kernels/cpu/cpu_device.hpp"
#include "tests/local_service.hpp"
#include "tests/server/probed_service.hpp"
#include "tests/server/sample_requests.hpp"

namespace teravox {
namespace {

using testing::HasSubstr;

/// Changes a byte, or puts an awkward double where one may be.
std::string damaged(std::string bytes, std::mt19937_64& random) {
  const std::array awkward{0.0, -1.0, 1e-300, 0.5, 1e9, 1e19, -1e300, HUGE_VAL, std::nan("")};
  const std::size_t body = bytes.find("Request") + 9;
  for (auto changes = 1 + random() % 2; changes > 0; --changes) {
    const std::size_t at = random() % 8 == 0 || body >= bytes.size()
                               ? random() % bytes.size()
                               : body + random() % (bytes.size() - body);
    const std::size_t tag = bytes.find_first_of("\x09\x11\x21\x31\x39", at);
    if (random() % 2 == 0 && tag != std::string::npos && tag + 9 <= bytes.size()) {
      std::memcpy(&bytes[tag + 1], &awkward.at(random() % awkward.size()), sizeof(double));
    } else {
      bytes[at] =
          static_cast<char>(random() % 2 == 0 ? random() : bytes[at] ^ (1U << random() % 7));
    }
  }
  return bytes;
}

TEST(DamagedRequests, EachEndsWithAReplyOrAClearRefusal) {
  ProbedService service;
  const std::vector<std::string> seeds = ProbedService::seeds();
  // A sound request is never cancelled, however busy the machine is.
  const auto full_answer = [&](const std::string& request) {
    return service.answer(request, std::chrono::hours(1)).value_or(wire::ServiceMessage());
  };
  for (const std::string& seed : seeds) ASSERT_EQ(full_answer(seed).failure().message(), "");
  const auto median = [&] { return full_answer(seeds[5]).reply().body(); };
  const std::string before = median();
  std::mt19937_64 random(1);  // NOLINT(cert-msc*): the test must repeat.
  int replies = 0;
  for (int round = 0; round < 4000; ++round) {
    const auto answer = service.answer(damaged(seeds[random() % seeds.size()], random));
    ASSERT_FALSE(answer && is_bad_answer(*answer))
        << round << ": " << answer.value_or(wire::ServiceMessage()).failure().message();
    replies += answer && answer->has_reply() ? 1 : 0;
  }
  EXPECT_GT(replies, 500);
  EXPECT_EQ(median(), before);
}

std::string without_timings(const std::string& type, const std::string& body) {
  if (wire::RenderReply frame; type.ends_with("RenderRequest") && frame.ParseFromString(body)) {
    frame.clear_cast_seconds();
    frame.clear_composite_seconds();
    return frame.SerializeAsString();
  }
  if (wire::QueryReply found; type.ends_with("QueryRequest") && found.ParseFromString(body)) {
    found.clear_kernel_seconds();
    return found.SerializeAsString();
  }
  return body;
}

/// A request's parts and reply, or its failure.
std::string outcome(Connection& connection, std::uint64_t id, const std::string& type) {
  std::string all;
  while (true) {
    const wire::ServiceMessage message = connection.receive();
    if (message.id() != id) continue;
    if (message.has_failure()) return "failed: " + message.failure().message();
    all += message.part() + without_timings(type, message.reply().body());
    if (message.has_reply()) return all;
  }
}

std::string ask(Connection& connection, const wire::Request& request) {
  return outcome(connection, connection.start(request.type(), request.body()), request.type());
}

/// The sample requests but the first, which would list the working folder.
std::vector<wire::Request> requests_on_a_cube_in(const ScratchFolder& folder) {
  write_sample_cube(folder.path());
  std::vector<wire::Request> requests = sample_requests(folder.path() + "/c.fits");
  requests.erase(requests.begin());
  return requests;
}

/// Fails when its countdown runs out, as a failed allocation, read or kernel does.
class FaultyDevice final : public Device {
 public:
  FaultyDevice(ThreadPool& pool, std::atomic<int>& countdown)
      : real_(make_cpu_device(pool)), countdown_(countdown) {}

  [[nodiscard]] std::string backend() const override { return real_->backend(); }
  [[nodiscard]] std::string description() const override { return real_->description(); }
  [[nodiscard]] std::string memory_pool() const override { return real_->memory_pool(); }
  [[nodiscard]] Index free_memory() override { return real_->free_memory(); }
  [[nodiscard]] Index chunk_voxels() const override { return real_->chunk_voxels(); }
  [[nodiscard]] Index loan_voxels() const override { return real_->loan_voxels(); }
  [[nodiscard]] DeviceMemory allocate(Index bytes) override {
    if (--countdown_ == 0) throw std::bad_alloc();
    return real_->allocate(bytes);
  }
  void fill(float* voxels, const Box& stored, const Box& chunk,
            const VoxelFiller& source) override {
    if (--countdown_ == 0) throw Error("cannot read the file: Input/output error");
    real_->fill(voxels, stored, chunk, source);
  }
  void copy_to_host(void* host, const void* device, Index bytes) override {
    real_->copy_to_host(host, device, bytes);
  }
  Resources enter() override {
    if (--countdown_ == 0) throw Error("CUDA could not start a kernel");
    return real_->enter();
  }

 private:
  std::unique_ptr<Device> real_;
  std::atomic<int>& countdown_;
};

TEST(Faults, AtEveryCallOfOneDeviceFailOneRequestWithTheirCause) {
  const ScratchFolder folder;
  std::set<std::string> causes;
  for (const wire::Request& request : requests_on_a_cube_in(folder)) {
    std::string right;
    for (int calls = 0;; ++calls) {
      std::atomic<int> countdown = calls;
      const LocalService service(3, 1, [&](int client) -> DeviceFactory {
        if (client != 1) return choose_device("cpu", client);
        return [&](ThreadPool& pool) {
          return ChosenDevice{std::make_unique<FaultyDevice>(pool, countdown)};
        };
      });
      Connection connection(service.url());
      const std::string first = ask(connection, request);
      if (calls == 0) right = first;
      if (countdown.exchange(0) > 0) break;
      if (calls > 0) causes.insert(first);
      ASSERT_EQ(ask(connection, request), right)
          << request.type() << " after a fault at call " << calls;
    }
  }
  EXPECT_THAT(causes,
              testing::UnorderedElementsAre(HasSubstr("CUDA could not"),
                                            HasSubstr("Input/output error"), HasSubstr("memory")));
}

/// Each user asks at random, sometimes cancels, and sometimes leaves in mid-request. Returns how
/// many answers were wrong.
int crowd(const LocalService& service, const std::vector<wire::Request>& requests, int users,
          int each) {
  std::vector<std::string> right;
  right.reserve(requests.size());
  Connection alone(service.url());
  for (const wire::Request& request : requests) right.push_back(ask(alone, request));
  std::atomic<int> wrong = static_cast<int>(std::ranges::count_if(
      right, [](const std::string& one) { return one.starts_with("failed"); }));
  const auto use = [&](int user) {
    std::mt19937_64 random(static_cast<std::uint64_t>(user));
    auto connection = std::make_unique<Connection>(service.url());
    for (int round = 0; round < each; ++round) {
      const std::size_t kind = random() % requests.size();
      const std::uint64_t id = connection->start(requests[kind].type(), requests[kind].body());
      const auto whim = random() % 20;
      if (whim < 3) std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
      if (whim == 0) connection = std::make_unique<Connection>(service.url());
      if (whim == 0) continue;
      if (whim < 3) connection->cancel(id);
      const std::string got = outcome(*connection, id, requests[kind].type());
      wrong +=
          got == right[kind] || (whim < 3 && got == "failed: the request was cancelled") ? 0 : 1;
    }
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(users));
    for (int user = 0; user < users; ++user) threads.emplace_back(use, user);
  }
  for (wire::StatusReply status; status.users_size() != 1 || status.work_size() > 0;)
    alone.call(wire::StatusRequest(), status);
  return wrong;
}

TEST(ManyUsers, EightOnEightClients) {
  const ScratchFolder folder;
  const LocalService service(8, 1);
  EXPECT_EQ(crowd(service, requests_on_a_cube_in(folder), 8, 60), 0);
}

TEST(Soak, TwentyThousandRequestsGiveNoWrongAnswerAndNoGrowth) {
  const ScratchFolder folder;
  const LocalService service(2, 1);
  const std::vector<wire::Request> requests = requests_on_a_cube_in(folder);
  const auto bytes_in_use = [] {
    return static_cast<Index>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  EXPECT_EQ(crowd(service, requests, 32, 100), 0);
  const Index warm = bytes_in_use();
  EXPECT_EQ(crowd(service, requests, 32, 625), 0);
  RecordProperty("growth_bytes", std::to_string(bytes_in_use() - warm));
  // Under 50 bytes a request. ctest turns off the threads' caches, which would count too.
  EXPECT_LT(bytes_in_use() - warm, 1'000'000);
}

}  // namespace
}  // namespace teravox
