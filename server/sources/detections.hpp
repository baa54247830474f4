// The runs that a search leaves with the clients, and the detections that they link into.
#pragma once

#include "common/steps/runs.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

/// Throws if the box is too long for runs to address.
void require_searchable(const RequestedCube& requested);
/// Returns the most runs that a mask of this box may have.
Index most_runs_in(const Box& box);
/// Counts the memory of runs that are sorted, linked, grown and measured.
void charge_for_runs(Job& job, Index count, const std::string& remedy);

class Detections {
 public:
  /// `remedy` ends the error if there are too many runs.
  Detections(Job& job, const PlacedCube& placed, const LinkRule& rule, std::string remedy);

  /// A search adds its runs to this.
  [[nodiscard]] HoldingId pile() const { return pile_.id(); }

  /// Each client links its own runs, and only those at the faces come here. Returns the detections
  /// that the rule keeps, in the order of their first voxels.
  std::vector<Detection> link();
  /// Fetches the runs of those detections, with a label for each. A label of 0 leaves one out.
  [[nodiscard]] RunSet runs(const std::vector<std::int32_t>& labels) const;

 private:
  Job& job_;
  const PlacedCube& placed_;
  LinkRule rule_;
  std::string remedy_;
  Holding pile_;
  /// For each detection of each client, this is its place in the list, or -1.
  std::vector<std::vector<Index>> places_;
};

}  // namespace teravox
