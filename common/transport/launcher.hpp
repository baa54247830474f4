// Tells from the environment how this process was started. That does not start MPI, which takes a
// third of a second.
#pragma once

#include <string>

namespace teravox {

struct Launch {
  /// Some launchers do not say how many ranks there are, and then only MPI can tell.
  bool may_have_peers = false;
  /// If this process is surely one of several, this is the variable that shows it.
  std::string proof_of_peers = {};
  std::string warning = {};

  /// Throws if the process is one of several, which would each start a service of their own.
  void refuse_to_run_alone() const;
};

Launch find_launch();

}  // namespace teravox
