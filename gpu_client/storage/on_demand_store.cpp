#include "gpu_client/storage/on_demand_store.hpp"

#include <algorithm>

#include "kernels/api/processing.hpp"

namespace teravox {

Index Evaluation::chunk_voxels(const Device& device) const {
  Index most = device.chunk_voxels() / (1 + std::ssize(program.instructions) / 2);
  for (const VoxelStore* store : stores) {
    if (store != nullptr) most = lesser(most, store->pin_voxels() / std::ssize(stores));
  }
  return greater<Index>(1, most);
}

void Evaluation::expect(const Box& box) const {
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (const Box needed = inputs[index].needed_for(box); !needed.empty())
      stores[index]->expect(needed);
  }
}

void Evaluation::run(Device& device, const Box& chunk, const VoxelTarget& target) const {
  std::vector<Pin<VoxelView>> pins;
  std::vector<LinedUpView> views(inputs.size());
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const EvaluateStep::Input& input = inputs[index];
    if (const Box needed = input.needed_for(chunk); !needed.empty())
      views[index] = {pins.emplace_back(stores[index]->read(needed)), input.map, input.covered};
  }
  kernel::evaluate(device, program, views, chunk, target);
}

OnDemandStore::OnDemandStore(Device& device, PinPool& pool, const Box& box,
                             DefineCubeStep definition,
                             std::vector<std::shared_ptr<SubCube>> inputs)
    : VoxelStore(device, box, definition.storage),
      pool_(pool),
      definition_(std::move(definition)),
      inputs_(std::move(inputs)),
      evaluation_{definition_.program, definition_.inputs, {}} {
  for (const auto& input : inputs_)
    evaluation_.stores.push_back(input ? &input->voxels() : nullptr);
}

Index OnDemandStore::quick_voxels() const {
  // A GPU has no cache to stay in, and waits once for each chunk.
  const Index most = device().backend() == "cpu" ? Index{1} << 20 : pin_voxels();
  return lesser(most, evaluation_.chunk_voxels(device()));
}

Pin<VoxelView> OnDemandStore::read(const Box& box) {
  const Box part = overlap(box, this->box());
  const auto buffer = pool_.take(device(), part.volume());
  for (const Box& chunk : cut_into_pieces(part, evaluation_.chunk_voxels(device())))
    evaluation_.run(device(), chunk, {buffer->data(), part});
  return {{buffer->data(), part}, buffer};
}

Pin<VoxelTarget> OnDemandStore::write(const Box& /*box*/) {
  throw Error("internal error: an on-demand cube cannot be written");
}

RawVector<float> OnDemandStore::values_at(const std::vector<Voxel>& voxels,
                                          const Checkpoint& checkpoint) {
  constexpr Index batch = Index{1} << 15;
  RawVector<float> values;
  const Index count = std::ssize(voxels);
  for (Index first = 0; first < count; first += batch) {
    const auto some = std::span(voxels).subspan(first, lesser(batch, count - first));
    const Checkpoint here = [&](double /*fraction*/) {
      checkpoint(static_cast<double>(first) / static_cast<double>(count));
    };
    here(0);
    append(values, evaluate_list(some, here));
  }
  return values;
}

std::vector<float> OnDemandStore::input_at(std::size_t index, std::span<const Voxel> voxels,
                                           const Checkpoint& checkpoint) const {
  const EvaluateStep::Input& input = definition_.inputs[index];
  std::vector<Voxel> sources;
  for (const Voxel voxel : voxels) {
    if (input.covered.contains(voxel)) sources.push_back(input.map.source_of(voxel));
  }
  std::vector<float> values(voxels.size(), blank);
  if (sources.empty()) return values;
  const RawVector<float> found = evaluation_.stores[index]->values_at(sources, checkpoint);
  auto next = found.begin();
  for (std::size_t place = 0; place < voxels.size(); ++place) {
    if (input.covered.contains(voxels[place])) values[place] = *next++;
  }
  return values;
}

RawVector<float> OnDemandStore::evaluate_list(std::span<const Voxel> voxels,
                                              const Checkpoint& checkpoint) const {
  const Box list = list_of(std::ssize(voxels));
  std::vector<DeviceBuffer<float>> lists;
  std::vector<LinedUpView> views;
  const auto add = [&](const std::vector<float>& values) {
    views.push_back({{lists.emplace_back(device(), values).data(), list}, {}, list});
  };
  for (std::size_t index = 0; index < inputs_.size(); ++index)
    add(input_at(index, voxels, checkpoint));
  // A place in a list says nothing of x, y and z, so those become three more inputs.
  std::vector<float> places(voxels.size());
  for (const int axis : memory_order) {
    std::ranges::transform(voxels, places.begin(),
                           [axis](Voxel voxel) { return static_cast<float>(voxel[axis]); });
    add(places);
  }
  Program program = definition_.program;
  for (Instruction& instruction : program.instructions) {
    for (Operand* operand : {&instruction.first, &instruction.second, &instruction.third}) {
      if (operand->kind == Operand::Kind::coordinate)
        *operand = {Operand::Kind::input, static_cast<int>(inputs_.size()) + operand->index};
    }
  }
  const DeviceVoxels results(device(), list);
  kernel::evaluate(device(), program, views, list, results.target());
  return kernel::read_box(device(), results.view(), list);
}

}  // namespace teravox
