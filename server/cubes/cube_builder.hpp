// Makes a derived cube: checks its name, reserves its memory, fills it, and sends or keeps it.
#pragma once

#include "server/cubes/placed_cube.hpp"
#include "server/teams/residency.hpp"
#include "server/teams/rounds.hpp"

namespace teravox {

/// An operation makes a builder, calls start(), sets the voxels with fill() or its own steps, and
/// calls finish(). The builder records the request as the cube's recipe. When a recipe is run
/// again, the builder only restores the voxels.
class CubeBuilder {
 public:
  struct Output {
    std::string keep_as;
    bool overwrite;
    std::string history;
    bool sends;
  };

  CubeBuilder(Job& job, Output output);
  /// Checks the name at once, so that a clash costs no time. `sends` says whether the caller wants
  /// the voxels. The request has the fields keep_as, overwrite and history.
  template <class Request>
  CubeBuilder(Job& job, const Request& request, bool sends)
      : CubeBuilder(job, {request.keep_as(), request.overwrite(), request.history(), sends}) {}

  [[nodiscard]] bool is_wanted() const { return output_.sends || !output_.keep_as.empty(); }
  [[nodiscard]] bool is_kept() const { return !output_.keep_as.empty(); }
  /// Throws unless the cube will be sent or kept. `kind` completes "the ... cube" in the message.
  void require_wanted(const char* kind) const;

  /// Allocates a cube with the parent's box and voxel coordinates. `metadata` is the parent's with
  /// any changes. `what` names the new cube in the error if it does not fit.
  void start(const RequestedCube& parent, CubeMetadata metadata, const std::string& what);

  [[nodiscard]] HoldingId id() const { return placement_->id(); }
  [[nodiscard]] const Partition& partition() const { return placement_->partition(); }

  /// Runs `step(loans, piece)` until every piece of the cube is set from the input. Each client
  /// sets its own halo too, so nothing is exchanged afterwards. This overwrites `work.share`.
  template <class MakeStep>
  void fill(const std::string& activity, const PlacedCube& input, BorrowingWork work,
            MakeStep step) {
    work.share = [this](int client) { return partition().stored(client); };
    run_in_rounds(job_, activity, input.cube->lender(), work, step, ignore_result);
  }

  /// This is like fill(), for a step that makes whole spectra from the input's. `step(loans)` gives
  /// the step, and `take(piece, result)` gets its result.
  template <class MakeStep, class Take>
  void fill_by_spectrum(const std::string& activity, const PlacedCube& input, MakeStep step,
                        Take take) {
    run_in_rounds(
        job_, activity, input.cube->lender(), spectrum_work(input),
        [&](const Loans& loans, const Box& /*piece*/) { return step(loans); }, take);
  }

  void finish();

  /// Takes the place of all that follows require_wanted(), for an on-demand cube.
  void finish_on_demand(const RequestedCube& parent, CubeMetadata metadata,
                        std::shared_ptr<const Formula> formula);

 private:
  [[nodiscard]] CubeRecord new_record(const RequestedCube& parent, CubeMetadata metadata);
  [[nodiscard]] BorrowingWork spectrum_work(const PlacedCube& input) const;

  Job& job_;
  Output output_;
  CubeMetadata sent_metadata_;  ///< It lacks this command's history, which the caller adds.
  Residency::Reservation reservation_;
  std::shared_ptr<Placement> placement_;
};

/// Runs a derived cube's recipe again, as well as the recipes of any inputs that the team lacks.
std::shared_ptr<Placement> remake(Job& job, const std::shared_ptr<const CubeRecord>& record);

}  // namespace teravox
