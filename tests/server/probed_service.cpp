#include "tests/server/probed_service.hpp"

#include <condition_variable>

#include "common/host/scratch_folder.hpp"
#include "common/protocol/framing.hpp"
#include "common/protocol/operations/smooth.pb.h"
#include "common/transport/in_process.hpp"
#include "gpu_client/runtime/device_choice.hpp"
#include "server/network/session.hpp"
#include "server/service.hpp"
#include "tests/server/sample_requests.hpp"

namespace teravox {
namespace {

struct Listening final : Channel {
  void send(std::string frame, std::function<void()> done) override {
    wire::ServiceMessage message;
    if (message.ParseFromString(frame.substr(sizeof(LengthPrefix)))) {
      const std::scoped_lock lock(mutex);
      if (message.has_ready()) readies.push_back(message.id());
      if (message.has_reply() || message.has_failure()) last = message;
      changed.notify_one();
    }
    if (done) done();
  }
  void close() override {}
  [[nodiscard]] std::string peer() const override { return "a test"; }

  /// Sends a part for each Ready, until the request ends or has had its time.
  void serve_parts(Session& session, std::chrono::milliseconds patience) {
    const auto end = std::chrono::steady_clock::now() + patience;
    std::unique_lock lock(mutex);
    while (changed.wait_until(lock, end, [this] { return last || !readies.empty(); }) && !last &&
           std::chrono::steady_clock::now() < end) {
      wire::CallerMessage message;
      message.mutable_part()->set_id(readies.back());
      message.mutable_part()->set_body(sample_part());
      readies.pop_back();
      lock.unlock();
      session.receive(message.SerializeAsString());
      lock.lock();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<std::uint64_t> readies;  ///< These are the ids that they came with.
  std::optional<wire::ServiceMessage> last;
};

std::string message_with(const std::string& type, const std::string& body) {
  wire::CallerMessage message;
  message.mutable_request()->set_id(1);
  message.mutable_request()->set_type(type);
  message.mutable_request()->set_body(body);
  return message.SerializeAsString();
}

}  // namespace

struct ProbedService::Parts {
  static constexpr int clients = 2;

  ScratchFolder folder;
  std::vector<std::unique_ptr<Transport>> transports = make_in_process_transports(clients);
  Cluster cluster{*transports[server_rank]};
  std::vector<std::jthread> ranks;
  std::unique_ptr<Service> service{new Service{Roots({folder.path()}), OutputRoot(""), {}}};
  RequestThreads threads;
};

ProbedService::ProbedService() : parts_(std::make_unique<Parts>()) {
  Parts& parts = *parts_;
  write_sample_cube(parts.folder.path());
  for (int client = 0; client < Parts::clients; ++client) {
    parts.ranks.emplace_back([&parts, client] {
      run_processing_client(*parts.transports[rank_of_client(client)], 1,
                            choose_device("cpu", client));
    });
  }
  parts.ranks.emplace_back([&parts] { parts.cluster.receive_answers(); });
  const auto team = std::make_shared<Team>(
      parts.cluster, Residency::Rules{true, 1 << 20, {StorageOptions::Mode::resident}});
  team->clients = Job(*parts.service, {}, team).run(DescribeStep{});
  parts.service->team.set(team);
}

ProbedService::~ProbedService() {
  parts_->threads.finish();
  parts_->service.reset();
  parts_->cluster.stop();
}

std::optional<wire::ServiceMessage> ProbedService::answer(const std::string& bytes,
                                                          std::chrono::milliseconds patience) {
  const auto channel = std::make_shared<Listening>();
  {
    Session session(*parts_->service, parts_->threads, {"owner", "guest"}, channel);
    wire::CallerMessage message;
    message.mutable_hello()->set_newest_version(protocol_version);
    message.mutable_hello()->set_token("guest");
    session.receive(message.SerializeAsString());
    session.receive(bytes);
    if (session.is_admitted() && !(message.ParseFromString(bytes) && message.has_request()))
      return std::nullopt;
    channel->serve_parts(session, patience);
  }
  std::unique_lock lock(channel->mutex);
  channel->changed.wait(lock, [&] { return channel->last.has_value(); });
  return channel->last;
}

std::vector<std::string> ProbedService::seeds() {
  std::vector<std::string> all;
  for (const auto& requests : {sample_requests(), sample_uploads()}) {
    for (const wire::Request& request : requests)
      all.push_back(message_with(request.type(), request.body()));
  }
  // A smoothing that is kept as "a", which the next two use and close.
  wire::SmoothRequest smoothing;
  smoothing.mutable_cube()->set_path("c.fits");
  smoothing.mutable_fwhm_xy()->set_value(2);
  smoothing.mutable_width_z()->set_value(3);
  smoothing.set_keep_as("a");
  smoothing.set_overwrite(true);
  all.push_back(message_with("teravox.wire.SmoothRequest", smoothing.SerializeAsString()));
  all.push_back(message_with("teravox.wire.StatsRequest", "\x0a\x04\x0a\x02@a"));
  all.push_back(message_with("teravox.wire.CloseRequest", "\x0a\x02@a"));
  all.push_back(
      message_with("teravox.wire.MakeNoiseRequest", "\x0a\x03\x05\x04\x03\x12\x01n\x18\x01"));
  all.push_back(message_with("teravox.wire.ShareViewRequest", "\x0a\x01v\x12\x02{}"));
  all.push_back(message_with("teravox.wire.StatusRequest", ""));
  return all;
}

bool is_bad_answer(const wire::ServiceMessage& answer) {
  const std::string& text = answer.failure().message();
  return answer.has_failure() && (text.size() < 10 || text.starts_with("internal error"));
}

}  // namespace teravox
