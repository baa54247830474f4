// Holds the closed cubes that a lost cube is made from, so that each is made again only once.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "server/teams/residency.hpp"

namespace teravox {

class SharedAncestors {
 public:
  /// The lost cube's record must outlive this.
  SharedAncestors(const CubeRecord& lost, Residency& residency);

  /// Returns null unless the cube has been made, and is still needed.
  [[nodiscard]] std::shared_ptr<Placement> find(const CubeRecord& record) const;
  /// Holds a cube if another recipe will read it, and frees those that it was the last to read.
  void note_made(const CubeRecord& record, const std::shared_ptr<Placement>& placement);

 private:
  struct Ancestor {
    std::set<const CubeRecord*> readers;  ///< These have yet to be made.
    std::shared_ptr<Placement> placement;
  };

  void add_inputs_of(const CubeRecord& record, const CubeRecord& reader, Residency& residency);

  std::map<const CubeRecord*, Ancestor> ancestors_;
};

}  // namespace teravox
