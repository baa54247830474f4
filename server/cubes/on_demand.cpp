#include "server/cubes/on_demand.hpp"

#include <fmt/format.h>

#include "common/steps/on_demand.hpp"
#include "common/steps/voxels.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/service.hpp"
#include "server/teams/rounds.hpp"

namespace teravox {
namespace {

/// An input, with a placement of what the request needs of it. That is null if it needs nothing.
struct PlacedInput {
  EvaluateStep::Input lined_up;
  std::shared_ptr<Placement> cube;

  /// Says whether every client holds what its share of the on-demand cube needs.
  [[nodiscard]] bool lies_beside(const Partition& partition) const {
    for (int client = 0; cube && client < partition.clients(); ++client) {
      if (!cube->partition().stored(client).contains(lined_up.needed_for(partition.stored(client))))
        return false;
    }
    return true;
  }
};

struct InputLayout {
  Partition partition;
  Index copied_voxels;
};

void check_files(const Formula& formula, const std::string& name) {
  for (const Formula::Input& input : formula.inputs) {
    const CubeRecord* record = input.record.get();
    if (record != nullptr && record->formula) check_files(*record->formula, name);
    if (record != nullptr && !record->is_derived() && record->has_changed())
      throw Error(fmt::format(
          "{} is worked out from {} whenever it is read, and that file has changed or gone; make "
          "the cube again",
          name, record->metadata.name));
  }
}

std::vector<PlacedInput> place_inputs(Job& job, const CubeRecord& record, const Box& box,
                                      Want want) {
  // An input's digest says nothing of the result's statistics.
  if (want == Want::statistics) want = Want::everything;
  std::vector<PlacedInput> inputs;
  for (const Formula::Input& input : record.formula->inputs) {
    const EvaluateStep::Input lined_up{
        input.map, input.record ? input.map.covered_by(input.box, record.metadata.box) : Box{}};
    const Box needed = lined_up.needed_for(box);
    inputs.push_back(
        {lined_up, needed.empty() ? nullptr : acquire(job, input.record, needed, want)});
  }
  return inputs;
}

/// Shares a box out as one of the inputs is, so that the least has to be copied.
InputLayout best_layout(const Job& job, const std::vector<PlacedInput>& inputs, const Box& box) {
  const auto layout_of = [&](const Box& divided) {
    InputLayout layout{job.team().partition_of(divided).cut_to(box), 0};
    for (const PlacedInput& input : inputs) {
      if (!input.lies_beside(layout.partition) && !input.cube->is_left_in_its_file())
        layout.copied_voxels += input.lined_up.needed_for(box).volume();
    }
    return layout;
  };
  std::optional<InputLayout> best;
  for (const auto& [lined_up, cube] : inputs) {
    if (!cube || lined_up.map.step != Voxel{1, 1, 1}) continue;
    const Box divided = cube->partition().divided().moved(Voxel{} - lined_up.map.origin);
    if (!divided.contains(box)) continue;
    InputLayout layout = layout_of(divided);
    if (!best || layout.copied_voxels < best->copied_voxels) best = std::move(layout);
  }
  return best ? *best : layout_of(box);
}

/// Takes the whole cube if that costs little more than the box, so that later requests share it.
InputLayout layout_for(const Job& job, const std::vector<PlacedInput>& inputs, const Box& whole,
                       const Box& box, Want want) {
  const bool is_most = 2 * box.volume() >= whole.volume();
  const bool is_at_hand = std::ranges::all_of(inputs, [&](const PlacedInput& input) {
    const Box needed = input.lined_up.needed_for(whole);
    if (!input.cube) return needed.empty();
    return input.cube->loaded().contains(needed) &&
           (is_most || want == Want::glance || input.cube->storage().tier != Tier::disk);
  });
  if (is_at_hand) {
    InputLayout layout = best_layout(job, inputs, whole);
    if (is_most || layout.copied_voxels <= box.volume()) return layout;
  }
  return best_layout(job, inputs, box);
}

/// Gives each client just what it needs of an input, so one that is broadcast stays small.
HoldingId bring_beside(Job& job, const PlacedInput& input, const Partition& partition,
                       Placement::Sources& sources) {
  const auto needed = [&](int client) {
    return input.lined_up.needed_for(partition.stored(client));
  };
  const HoldingId id = sources.copies.emplace_back(std::make_shared<Holding>(job.cluster()))->id();
  const CubeRecord& record = *input.cube->record();
  if (input.cube->is_left_in_its_file()) {
    job.run_each([&](int client) {
      return HoldInputStep{id, needed(client), input.cube->storage(), record.origin,
                           record.identity};
    });
    sources.add(input.cube);
    return id;
  }
  Residency& residency = job.team().residency;
  const auto reservation = residency.reserve(job, "the aligned " + record.metadata.name,
                                             input.lined_up.needed_for(partition.whole()));
  job.run_each([&](int client) { return HoldInputStep{id, needed(client), reservation.storage}; });
  BorrowingWork work = voxel_by_voxel();
  work.share = needed;
  run_in_rounds(
      job, "aligning", input.cube->lender(), work,
      [&](const Loans& loans, const Box& piece) { return MoveVoxelsStep{loans, id, piece, {}}; },
      ignore_result);
  sources.tier = greater(sources.tier, reservation.storage.tier);
  for (int client = 0; client < partition.clients() && reservation.storage.tier != Tier::disk;
       ++client)
    sources.copy_bytes += needed(client).volume() * Index{sizeof(float)};
  sources.promises.push_back(reservation.promise);
  return id;
}

std::shared_ptr<Placement> define_on_clients(Job& job,
                                             const std::shared_ptr<const CubeRecord>& record,
                                             const std::vector<PlacedInput>& inputs,
                                             const Partition& partition) {
  DefineCubeStep step;
  Placement::Sources sources;
  for (const PlacedInput& input : inputs) {
    step.inputs.push_back({input.lined_up.map, overlap(input.lined_up.covered, partition.whole())});
    if (input.lies_beside(partition)) {
      step.input_cubes.push_back(input.cube ? input.cube->id() : 0);
      if (input.cube) sources.add(input.cube);
    } else {
      step.input_cubes.push_back(bring_beside(job, input, partition, sources));
    }
  }
  step.has_streamed_inputs = sources.tier != Tier::device;
  step.storage = job.team().residency.storage_on(job, greater(Tier::host, sources.tier));
  // Resident inputs have their working memory, which is enough for the candidates of a median.
  if (!step.has_streamed_inputs)
    step.storage.spare_voxels =
        greater(step.storage.spare_voxels, partition.whole().volume() / 16 / partition.clients());
  auto placement = std::make_shared<Placement>(job.cluster(), record, partition, step.storage);
  placement->sources = std::move(sources);
  step.cube = placement->id();
  step.divided = partition.divided();
  step.box = partition.whole();
  step.program = record->formula->program;
  job.run(step);
  return placement;
}

}  // namespace

Formula::Formula(Program own_program, std::vector<Input> own_inputs)
    : program(std::move(own_program)),
      inputs(std::move(own_inputs)),
      instructions(std::ssize(program.instructions)) {
  for (const Input& input : inputs) {
    if (!input.record || !input.record->formula) continue;
    depth = greater(depth, input.record->formula->depth + 1);
    instructions += input.record->formula->instructions;
  }
}

std::shared_ptr<Placement> acquire_on_demand(Job& job,
                                             const std::shared_ptr<const CubeRecord>& record,
                                             const Box& box, Want want) {
  check_files(*record->formula, record->metadata.name);
  Residency& residency = job.team().residency;
  if (auto known = residency.find(*record, box, want)) return known;
  const std::vector<PlacedInput> inputs = place_inputs(job, *record, box, want);
  // Meanwhile a stopgap may have turned out to be the best there is.
  if (auto known = residency.find(*record, box, want)) return known;
  const auto placement = define_on_clients(
      job, record, inputs, layout_for(job, inputs, record->metadata.box, box, want).partition);
  const auto promises = std::exchange(placement->sources->promises, {});
  residency.add(placement);
  if (!job.service().cubes.holds(record))
    residency.drop([&](const CubeRecord& one) { return &one == record.get(); });
  return placement;
}

}  // namespace teravox
