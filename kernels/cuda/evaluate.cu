// Runs a program with four voxels to a thread, which keeps loads in flight and shares the cost of
// decoding each instruction. The slots lie in shared memory.

#include "kernels/api/processing.hpp"
#include "kernels/cuda/launch.cuh"

namespace teravox::gpu {
namespace {

constexpr int voxels_per_thread = 4;
using FourVoxels = Registers<Voxel, voxels_per_thread>;
using FourValues = Registers<float, voxels_per_thread>;

__device__ __forceinline__ float& slot_of(int slot, int voxel) {
  return shared_memory<float>()[(slot * voxels_per_thread + voxel) * block_threads + threadIdx.x];
}

__device__ __forceinline__ FourValues values_of(const Operand operand, const LinedUpView* inputs,
                                                const FourVoxels& voxels) {
  FourValues values;
  TERAVOX_UNROLLED
  for (int index = 0; index < voxels_per_thread; ++index) {
    const Voxel voxel = voxels[index];
    values[index] = operand.value;
    if (operand.kind == Operand::Kind::slot) values[index] = slot_of(operand.index, index);
    if (operand.kind == Operand::Kind::coordinate) {
      const Index on_sky = operand.index == x_axis ? voxel.x : voxel.y;
      values[index] = static_cast<float>(operand.index == z_axis ? voxel.z : on_sky);
    }
    if (operand.kind != Operand::Kind::input) continue;
    const LinedUpView& input = inputs[operand.index];
    values[index] =
        input.covered.contains(voxel) ? __ldg(input.view.at(input.map.source_of(voxel))) : blank;
  }
  return values;
}

__global__ void __launch_bounds__(block_threads, few_resident_blocks)
    run_program(const Instruction* instructions, int count, const LinedUpView* inputs,
                const Box chunk, const VoxelTarget target) {
  const Index first = Index{blockIdx.x} * voxels_per_thread * block_threads + threadIdx.x;
  FourVoxels voxels;
  TERAVOX_UNROLLED
  for (int index = 0; index < voxels_per_thread; ++index)
    voxels[index] = chunk.voxel_at(lesser(first + index * block_threads, chunk.volume() - 1));
  for (int number = 0; number < count; ++number) {
    const Instruction instruction = instructions[number];
    FourValues a = values_of(instruction.first, inputs, voxels);
    FourValues b = values_of(instruction.second, inputs, voxels);
    FourValues c = values_of(instruction.third, inputs, voxels);
    TERAVOX_NOT_UNROLLED
    for (int index = 0; index < voxels_per_thread; ++index)
      slot_of(instruction.result, index) =
          result_of(instruction.operation, a.pop(), b.pop(), c.pop());
  }
  TERAVOX_UNROLLED
  for (int index = 0; index < voxels_per_thread; ++index) {
    if (first + index * block_threads < chunk.volume())
      *target.at(voxels[index]) = slot_of(0, index);
  }
}

void evaluate(Workspace& workspace, const Program& program, std::span<const LinedUpView> inputs,
              const Box& chunk, const VoxelTarget& target) {
  if (chunk.empty()) return;
  constexpr Index block_voxels = voxels_per_thread * block_threads;
  launch(workspace, run_program,
         {ceil_div(chunk.volume(), block_voxels), program.slots * block_voxels * sizeof(float)},
         workspace.first_input.upload(program.instructions),
         static_cast<int>(program.instructions.size()),
         workspace.second_input.upload(std::vector(inputs.begin(), inputs.end())), chunk, target);
  synchronize(workspace.stream.get());
}

const KernelRegistration evaluate_form(kernel::evaluate, evaluate);

}  // namespace
}  // namespace teravox::gpu
