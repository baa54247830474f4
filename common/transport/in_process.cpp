#include "common/transport/in_process.hpp"

#include <bit>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace teravox {
namespace {

struct Inbox {
  std::mutex mutex;
  std::condition_variable arrived;
  std::deque<Message> messages;
  std::once_flag has_buffer;
  Bytes node_buffer;
};

class InProcessTransport final : public Transport {
 public:
  InProcessTransport(std::shared_ptr<std::vector<Inbox>> inboxes, int rank, int ranks_per_node)
      : inboxes_(std::move(inboxes)), rank_(rank) {
    set_nodes(std::vector<int>(inboxes_->size() - 1), ranks_per_node);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int clients() const override { return static_cast<int>(inboxes_->size()) - 1; }

  [[nodiscard]] std::span<std::byte> node_buffer(int client) const override {
    Inbox& owner = inboxes_->at(static_cast<std::size_t>(rank_of_client(client)));
    // Many clients have small parts, and all their windows are in this one process.
    const std::size_t bytes = most_buffer_bytes / std::bit_ceil(1 + nodes().size() / 8);
    std::call_once(owner.has_buffer, [&] { owner.node_buffer.resize(bytes); });
    return owner.node_buffer;
  }

  void send(int rank, Message message) override {
    message.source = rank_;
    Inbox& inbox = inboxes_->at(static_cast<std::size_t>(rank));
    {
      const std::scoped_lock lock(inbox.mutex);
      inbox.messages.push_back(std::move(message));
    }
    inbox.arrived.notify_one();
  }

  Message receive(bool /*expecting*/) override {
    Inbox& inbox = inboxes_->at(static_cast<std::size_t>(rank_));
    std::unique_lock lock(inbox.mutex);
    inbox.arrived.wait(lock, [&] { return !inbox.messages.empty(); });
    Message message = std::move(inbox.messages.front());
    inbox.messages.pop_front();
    return message;
  }

 private:
  std::shared_ptr<std::vector<Inbox>> inboxes_;
  int rank_;
};

}  // namespace

std::vector<std::unique_ptr<Transport>> make_in_process_transports(int clients,
                                                                   int ranks_per_node) {
  const auto inboxes = std::make_shared<std::vector<Inbox>>(clients + 1);
  std::vector<std::unique_ptr<Transport>> ends;
  for (int rank = 0; rank <= clients; ++rank)
    ends.push_back(std::make_unique<InProcessTransport>(inboxes, rank, ranks_per_node));
  return ends;
}

}  // namespace teravox
