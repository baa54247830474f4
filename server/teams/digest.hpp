// What the server knows of a cube's first pass, and how a request has that pass made.
#pragma once

#include "common/steps/first_pass.hpp"
#include "server/job.hpp"
#include "server/teams/placement.hpp"

namespace teravox {

struct Digest {
  /// These cover the voxels that have been read so far.
  struct Findings {
    double fraction = 0;
    std::vector<Summary> channels;  ///< There is one for each channel of the placement.
    std::vector<float> sample;      ///< In the end this holds what sample_values() would give.

    [[nodiscard]] Summary summary() const;
  };

  Digest(Cluster& cluster, const Placement& cube, const Coarsening& how);

  Coarsening coarsening;
  // These two are the reduced copy. Only pictures may come from it.
  Placement peaks;
  Placement middles;
  Guarded<std::shared_ptr<const Findings>> complete;
};

/// Has the first pass go on to an extent, unless it is there already.
std::shared_ptr<const Digest::Findings> gather_digest(
    Job& job, Placement& cube, FirstPassStep::Extent extent = FirstPassStep::Extent::whole);

/// Call this before a step that uses the cube's bricks. A streamed cube gets them from its first
/// pass.
inline void prepare_bricks(Job& job, Placement& cube) {
  if (cube.storage().is_streamed()) gather_digest(job, cube);
}

}  // namespace teravox
