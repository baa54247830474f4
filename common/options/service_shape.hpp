// The options that teravox-server takes, and that teravox hands on to a private service.
#pragma once

#include <string>
#include <vector>

#include "common/options/options.hpp"
#include "common/options/storage_options.hpp"

namespace teravox {

struct ServiceShape {
  std::string backend = "auto";
  int clients = 0;         ///< 0 means one for each GPU, or one if there is no GPU.
  int threads = 0;         ///< 0 means the client's share of the cores.
  int ranks_per_node = 0;  ///< 0 means that the real nodes are used.
  Index memory_limit = 0;
  StorageOptions storage;
  std::string output_root;
  std::vector<std::string> as_given;  ///< These are the options as given, to hand on.

  void declare(Options& options);
};

}  // namespace teravox
