// The parts that a caller sends for one request, on their way from the network to its operation.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "common/base/error.hpp"
#include "common/base/host_device.hpp"
#include "common/protocol/framing.hpp"

namespace teravox {

/// Asks for a few parts ahead, so that their transfer overlaps the work on earlier ones.
class PartInbox {
 public:
  /// The parts that wait, and the one in use, take about this much memory at the most.
  static constexpr Index most_bytes = 2 * Index{max_request_bytes};
  static constexpr std::chrono::seconds usual_patience{300};

  /// `send_ready` asks the caller for one part. It must not block.
  PartInbox(std::function<void()> send_ready, std::stop_source cancel,
            std::chrono::seconds patience = usual_patience)
      : send_ready_(std::move(send_ready)), cancel_(std::move(cancel)), patience_(patience) {}

  /// Takes a part from the network. One that was not asked for cancels the request.
  void deliver(std::string part);
  /// Returns the error that ended the request, if a part that was not asked for did.
  [[nodiscard]] std::optional<Error> fault();

  /// Waits for the next part, which has 1 to `bytes_left` bytes. Throws if it has not, if none
  /// comes in time, or if the request is cancelled.
  std::string take(Index bytes_left);

 private:
  void ask_ahead(Index bytes_left);

  std::function<void()> send_ready_;
  std::stop_source cancel_;
  std::chrono::seconds patience_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<std::string> parts_;
  Index asked_ = 0;  ///< This many parts have been asked for, and have not arrived.
  Index largest_ = 0;
  std::optional<Error> fault_;
};

}  // namespace teravox
