#include "server/cubes/alignment.hpp"

#include "common/steps/voxels.hpp"
#include "server/teams/rounds.hpp"
#include "server/teams/team.hpp"

namespace teravox {

std::shared_ptr<Placement> acquire_mapped(Job& job, const RequestedCube& input, const VoxelMap& map,
                                          const Box& box) {
  const Box needed = map.sources_of(map.covered_by(input.box, box));
  // If none is needed, one voxel still gives the input a placement.
  return acquire(job, input.record,
                 needed.empty() ? Box{input.box.begin, input.box.begin + Voxel{1, 1, 1}} : needed,
                 input.want);
}

void copy_mapped(Job& job, const Placement& input, const VoxelMap& map, HoldingId target,
                 const Partition& partition, const Box& box) {
  BorrowingWork work = voxel_by_voxel(map);
  work.share = [&](int client) { return overlap(partition.stored(client), box); };
  run_in_rounds(
      job, "aligning", input.lender(), work,
      [&](const Loans& loans, const Box& piece) {
        return MoveVoxelsStep{loans, target, piece, map};
      },
      ignore_result);
}

AlignedCube align(Job& job, const RequestedCube& input, const VoxelMap& map,
                  const PlacedCube& other) {
  AlignedCube aligned{acquire_mapped(job, input, map, other.box)};
  const Box& divided = other.cube->partition().divided();
  if (map == VoxelMap{} && aligned.cube->partition().divided() == divided &&
      aligned.cube->loaded().contains(other.box))
    return aligned;

  const Box shared = map.covered_by(input.box, other.box);
  aligned.copy = std::make_shared<Holding>(job.cluster());
  const auto reservation = job.team().residency.reserve(job, input.metadata.name, shared);
  job.run(AllocateStep{aligned.id(), divided, shared, reservation.storage});
  copy_mapped(job, *aligned.cube, map, aligned.id(), other.cube->partition(), shared);
  if (reservation.storage.tier != Tier::disk)
    job.keep_until_answered(job.team().residency.count(shared.volume() * Index{sizeof(float)}));
  return aligned;
}

}  // namespace teravox
