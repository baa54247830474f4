// The options of teravox-viewer, which `teravox view` checks and hands on.
#pragma once

#include "common/options/service_shape.hpp"
#include "common/protocol/cube.pb.h"

namespace teravox {

struct ViewerOptions {
  std::vector<std::string> cubes;
  wire::CubeRef cube;  ///< The path is not set here, but in `cubes`.
  std::string server;
  ServiceShape shape;
  std::string view;
  std::string screenshot;
  std::string figure;
  int width = 0;  ///< A size of 0 asks for the default.
  int height = 0;
  bool overwrite = false;

  void declare(Options& options);
  /// Throws a usage Error if the options do not go together.
  void check() const;
  /// Returns whether the viewer writes a file and exits.
  [[nodiscard]] bool is_batch() const { return !screenshot.empty() || !figure.empty(); }
};

}  // namespace teravox
