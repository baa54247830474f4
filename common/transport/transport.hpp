// How the server and the processing clients reach each other.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/base/error.hpp"
#include "common/base/raw_vector.hpp"

namespace teravox {

inline constexpr int server_rank = 0;
constexpr int rank_of_client(int client) { return client + 1; }
constexpr int client_of_rank(int rank) { return rank - 1; }

/// The server numbers steps upward from 1. Every client answers each once, with `done` or `failed`.
using StepNumber = std::uint64_t;

/// Numbers the connections, so that clients can share their time among them.
using UserId = std::uint64_t;

enum class MessageKind : std::uint8_t {
  step,    ///< The server sends a StepOrder.
  cancel,  ///< The server cancels a step.
  /// The server sends this to end the job. A client sends it to ask for that, with the cause as a
  /// string if it has failed.
  stop,
  peer,      ///< Another client sends its data for one round of a step.
  progress,  ///< A client sends the server the fraction done, as a double.
  read,      ///< A client tells the server how many bytes of voxels it has read, as an Index.
  done,      ///< A client sends the server the step's result.
  failed,    ///< A client sends the server a Failure.
  wake,      ///< Another thread of the same rank wakes the receiver.
  lost,      ///< A client will answer nothing more. The body is the cause, as a string.
  beat,      ///< A rank shows that it is alive. The transport keeps these to itself.
};

struct Message {
  MessageKind kind = MessageKind::wake;
  StepNumber step = 0;
  Bytes body = {};
  int round = 0;
  int source = 0;  ///< The transport sets this to the sender's rank.
};

struct StepOrder {
  std::string name;
  Bytes arguments;
  UserId user = 0;
};

struct Failure {
  Fault fault = Fault::refused;
  std::string message;
};

/// The cause in a `stop` or a `lost` may start so. A service that has other teams leaves it out.
inline constexpr std::string_view ended_because = "the service has ended, because ";

/// A node buffer can hold two colour frames of 2000 x 2000 pixels. Only what is used takes memory.
inline constexpr std::size_t most_buffer_bytes = std::size_t{128} << 20U;

/// Connects one rank to the others. Messages between two ranks arrive in the order of sending.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int clients() const = 0;

  /// Returns a number for each client, which is the same for all the clients of a node.
  [[nodiscard]] const std::vector<int>& nodes() const { return nodes_; }
  /// Returns the memory that a client writes, and that the others of its node read once a message
  /// has told them to. It is empty if this rank cannot see it. Any thread may call this.
  [[nodiscard]] virtual std::span<std::byte> node_buffer(int client) const = 0;

  /// Any thread may send, also to its own rank. It never waits.
  virtual void send(int rank, Message message) = 0;

  /// Only the rank's CPU thread receives. `expecting` says that a step is open, so that a transport
  /// that has to poll should poll often.
  virtual Message receive(bool expecting) = 0;

 protected:
  /// A `ranks_per_node` above 0 overrides the real nodes.
  void set_nodes(std::vector<int> real, int ranks_per_node) {
    nodes_ = std::move(real);
    for (int client = 0; client < std::ssize(nodes_) && ranks_per_node > 0; ++client)
      nodes_[client] = client / ranks_per_node;
  }

 private:
  std::vector<int> nodes_;
};

}  // namespace teravox
