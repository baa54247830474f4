// The steps that keep the service itself going.
#pragma once

#include <string>

#include "common/steps/step.hpp"

namespace teravox {

struct ClientDescription {
  std::string host;
  std::string backend;
  std::string device;
  std::string memory_pool;
  struct {
    Index on_device = 0;
    Index on_host = 0;
  } free_bytes;
  Index loan_voxels = 0;   ///< The client should borrow at most this many voxels at a time.
  bool is_pinned = false;  ///< The client is confined to one core of several.
  std::string warning;     ///< This says why it uses the CPU, if its machine has a GPU.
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
