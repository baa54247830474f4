// The conversation with a caller: handshake, request ids, progress and cancellation.

#include <gmock/gmock.h>

#include <atomic>
#include <list>

#include "common/protocol/framing.hpp"
#include "common/protocol/operations/status.pb.h"
#include "server/network/session.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"
#include "tests/local_service.hpp"

namespace teravox {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::atomic<int> waiting_requests = 0;

/// Any message type can be a request. This one runs until it is cancelled.
wire::Welcome wait_for_cancellation(Job& job, const wire::Progress& request) {
  ++waiting_requests;
  while (!job.caller().cancelled.stop_requested()) {
    job.begin(request.activity(), 1, 4);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  --waiting_requests;
  waiting_requests.notify_all();
  throw cancellation();
}

const OperationRegistration protocol_test_operation(wait_for_cancellation);

class Protocol : public testing::Test {
 protected:
  LocalService service{2, 1};
};

TEST_F(Protocol, RequestsOvertakeEachOtherAndCancelById) {
  Connection connection(service.url());
  wire::Progress endless;
  endless.set_activity("waiting");
  const std::uint64_t slow = connection.start(endless);
  const wire::ServiceMessage first = connection.receive();
  EXPECT_EQ(first.id(), slow);
  EXPECT_EQ(first.progress().activity(), "waiting");
  EXPECT_EQ(first.progress().fraction(), 0.25);

  wire::StatusReply status;
  EXPECT_EQ(connection.call(wire::StatusRequest(), status).clients(), 2);
  connection.cancel(slow);
  wire::ServiceMessage last = connection.receive();
  while (last.has_progress()) last = connection.receive();
  EXPECT_EQ(last.id(), slow);
  EXPECT_EQ(last.failure().code(), wire::Failure::CANCELLED);
}

TEST_F(Protocol, LeavingCancelsOpenRequests) {
  {
    Connection connection(service.url());
    connection.start(wire::Progress());
    connection.receive();
    EXPECT_EQ(waiting_requests, 1);
  }
  waiting_requests.wait(1);
}

TEST_F(Protocol, AnUnknownRequestFailsAlone) {
  Connection connection(service.url());
  wire::StatusReply status;
  EXPECT_THAT([&] { connection.call(wire::Cancel(), status); },
              ThrowsMessage<Error>(HasSubstr("does not know teravox.wire.Cancel")));
  EXPECT_EQ(connection.call(wire::StatusRequest(), status).backend(), "cpu");
}

TEST_F(Protocol, RequestsBeyondTheLimitAreRefusedAndOthersAreServed) {
  Connection greedy(service.url());
  std::uint64_t last = 0;
  for (std::size_t count = 0; count <= Session::most_open_requests; ++count)
    last = greedy.start(wire::Progress());
  wire::ServiceMessage message = greedy.receive();
  while (message.has_progress()) message = greedy.receive();
  EXPECT_EQ(message.id(), last);
  EXPECT_THAT(message.failure().message(), HasSubstr("limit of 64 open requests"));
  wire::StatusReply status;
  Connection(service.url()).call(wire::StatusRequest(), status);
  EXPECT_EQ(status.users_size(), 2);
}

TEST_F(Protocol, ConnectionsBeyondTheLimitAreRefused) {
  std::list<Connection> crowd;
  while (crowd.size() < Users::most_users) crowd.emplace_back(service.url());
  EXPECT_THAT([&] { Connection{service.url()}; },
              ThrowsMessage<Error>(HasSubstr("limit of 256 connections")));
  wire::StatusReply status;
  crowd.erase(std::next(crowd.begin()), crowd.end());
  while (status.users_size() != 1) crowd.front().call(wire::StatusRequest(), status);
}

struct RecordingChannel final : Channel {
  void send(std::string frame, std::function<void()> /*done*/) override {
    EXPECT_TRUE(sent.emplace_back().ParseFromString(frame.substr(4)));
  }
  void close() override { closed = true; }
  [[nodiscard]] std::string peer() const override { return "a test"; }

  std::vector<wire::ServiceMessage> sent;
  bool closed = false;
};

/// What a new session does with its first message.
std::shared_ptr<RecordingChannel> answer_to(const wire::CallerMessage& message) {
  Service service{Roots({}), OutputRoot(""), {}};
  RequestThreads threads;
  auto channel = std::make_shared<RecordingChannel>();
  Session(service, threads, {"secret", "guest"}, channel).receive(message.SerializeAsString());
  return channel;
}

wire::CallerMessage hello(std::uint32_t oldest, std::uint32_t newest, const std::string& token) {
  wire::CallerMessage message;
  message.mutable_hello()->set_oldest_version(oldest);
  message.mutable_hello()->set_newest_version(newest);
  message.mutable_hello()->set_token(token);
  return message;
}

TEST(Handshake, AgreesOnAVersion) {
  const auto newer = answer_to(hello(1, protocol_version + 5, "secret"));
  EXPECT_EQ(newer->sent.at(0).welcome().version(), protocol_version);
  EXPECT_FALSE(newer->closed);

  const auto too_new = answer_to(hello(protocol_version + 1, protocol_version + 5, "secret"));
  EXPECT_THAT(too_new->sent.at(0).failure().message(), HasSubstr("upgrade"));
  EXPECT_TRUE(too_new->closed);
}

TEST(Handshake, ComesBeforeAnyAnswer) {
  wire::CallerMessage request;
  request.mutable_request()->set_id(1);
  request.mutable_request()->set_type("teravox.wire.StatusRequest");
  for (const wire::CallerMessage& message : {request, hello(1, 1, ""), hello(1, 1, "secreT")}) {
    const auto channel = answer_to(message);
    ASSERT_EQ(channel->sent.size(), 1);
    EXPECT_EQ(channel->sent[0].failure().code(), wire::Failure::DENIED);
    EXPECT_TRUE(channel->closed);
  }
}

}  // namespace
}  // namespace teravox
