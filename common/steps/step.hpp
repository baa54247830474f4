// A step is what the server asks of every client at once: a struct of arguments with a `name` and a
// `Result`. This file has what steps share, and those that keep the service itself going.
#pragma once

#include <cstdint>
#include <string>

#include "common/geometry/box.hpp"

namespace teravox {

/// Names something that the clients keep between steps, such as a cube. The server chooses it.
using HoldingId = std::uint64_t;

/// A box of a resident cube.
struct Region {
  HoldingId cube = 0;
  Box box;
};

struct Nothing {};

struct ClientDescription {
  std::string host;
  std::string backend;
  std::string device;
  std::string memory_pool;
  Index free_bytes = 0;

  void fields(auto& archive) { archive(host, backend, device, memory_pool, free_bytes); }
};

struct DescribeStep {
  static constexpr const char* name = "describe";
  using Result = ClientDescription;
};

struct ReleaseStep {
  static constexpr const char* name = "release";
  using Result = Nothing;

  HoldingId holding = 0;
};

}  // namespace teravox
