#include "server/cubes/alignment.hpp"

#include "common/steps/voxels.hpp"
#include "server/teams/rounds.hpp"
#include "server/teams/team.hpp"

namespace teravox {

std::optional<Voxel> shift_between(const CubeMetadata& input, const CubeMetadata& other) {
  if (input.grid == other.grid) return Voxel{};
  if (input.box.shape() == other.box.shape()) return other.box.begin - input.box.begin;
  return std::nullopt;
}

AlignedCube align(Job& job, const RequestedCube& input, Voxel shift, const PlacedCube& other) {
  const Box shared = overlap(input.box.moved(shift), other.box);
  AlignedCube aligned{
      acquire(job, input.record, shared.empty() ? input.box : shared.moved(Voxel{} - shift))};
  if (shift == Voxel{} && aligned.cube->loaded() == other.cube->loaded()) return aligned;

  aligned.copy = std::make_shared<Holding>(job.cluster());
  BorrowingWork work = voxel_by_voxel(shift);
  work.share = [&](int client) { return overlap(other.cube->partition().stored(client), shared); };
  const auto reservation = job.team().residency.reserve(job, input.metadata.name, shared);
  job.run(AllocateStep{aligned.id(), other.cube->loaded(), shared});
  run_in_rounds(
      job, "aligning", aligned.cube->lender(), work,
      [&](const Loans& loans, const Box& /*piece*/) {
        return MoveVoxelsStep{loans, aligned.id(), shift};
      },
      ignore_result);
  return aligned;
}

}  // namespace teravox
