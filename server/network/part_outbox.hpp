// The parts that a request sends its caller, where the request may have to be run again.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

/// A caller cannot take a part back. So a small result is held until it is whole. Of a larger one,
/// a new run must first give the very parts that were sent, and those are passed over.
class PartOutbox {
 public:
  static constexpr std::size_t most_held_bytes = std::size_t{16} << 20U;

  explicit PartOutbox(std::function<void(std::string part)> send) : send_(std::move(send)) {}

  /// Throws if the part differs from the one that an earlier run sent in its place.
  void add(std::string part);
  void start_again();
  /// Sends what is held. Throws if this run has given fewer parts than were sent.
  void finish();

 private:
  std::function<void(std::string part)> send_;
  std::vector<std::string> held_;
  std::size_t held_bytes_ = 0;
  std::vector<std::size_t> sent_;  ///< These are the hashes of the parts.
  std::size_t given_ = 0;          ///< This run has given so many of those.
};

}  // namespace teravox
