// A cube that is an expression of others. It is worked out for each pin, and so is never held.
#pragma once

#include "common/steps/on_demand.hpp"
#include "gpu_client/storage/streamed_store.hpp"
#include "gpu_client/storage/sub_cube.hpp"

namespace teravox {

/// A program, with the stores that have this client's voxels of its inputs.
struct Evaluation {
  const Program& program;
  const std::vector<EvaluateStep::Input>& inputs;
  std::vector<VoxelStore*> stores;  ///< One that is never needed may be null.

  /// Returns the largest chunk that is quick, and whose inputs can all be pinned at once.
  [[nodiscard]] Index chunk_voxels(const Device& device) const;
  void expect(const Box& box) const;
  void run(Device& device, const Box& chunk, const VoxelTarget& target) const;
};

class OnDemandStore final : public VoxelStore {
 public:
  OnDemandStore(Device& device, PinPool& pool, const Box& box, DefineCubeStep definition,
                std::vector<std::shared_ptr<SubCube>> inputs);

  [[nodiscard]] Pin<VoxelView> read(const Box& box) override;
  [[nodiscard]] Pin<VoxelTarget> write(const Box& box) override;
  [[nodiscard]] Pin<VoxelTarget> update(const Box& box) override { return write(box); }
  void expect(const Box& box) override { evaluation_.expect(overlap(box, this->box())); }
  [[nodiscard]] bool reads_a_file() const override { return definition_.has_streamed_inputs; }
  /// Works out only these voxels, and not the boxes around them.
  [[nodiscard]] RawVector<float> values_at(const std::vector<Voxel>& voxels,
                                           const Checkpoint& checkpoint) override;

 private:
  [[nodiscard]] Index quick_voxels() const override;
  [[nodiscard]] std::vector<float> input_at(std::size_t index, std::span<const Voxel> voxels,
                                            const Checkpoint& checkpoint) const;
  [[nodiscard]] RawVector<float> evaluate_list(std::span<const Voxel> voxels,
                                               const Checkpoint& checkpoint) const;

  PinPool& pool_;
  DefineCubeStep definition_;
  std::vector<std::shared_ptr<SubCube>> inputs_;
  Evaluation evaluation_;
};

}  // namespace teravox
