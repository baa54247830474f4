// The options of teravox-server.
#pragma once

#include "common/options/service_shape.hpp"
#include "server/server.hpp"

namespace teravox {

struct ProgramOptions {
  ServerSettings settings;
  ServiceShape shape;
  std::string url_file;
  std::string guest_url_file;
  std::string join_file;  ///< If this is set, the program is a server without clients of its own.
  std::string join;       ///< If this is set, it is a team and no server.

  [[nodiscard]] bool is_private() const { return settings.lifeline >= 0; }
  /// Returns false if there is nothing more to do.
  bool parse(int argc, char** argv);
};

}  // namespace teravox
