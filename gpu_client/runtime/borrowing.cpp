#include "gpu_client/runtime/borrowing.hpp"

#include <cstring>

#include "kernels/api/voxels.hpp"

namespace teravox {

Bytes voxel_message(const StepContext& context, VoxelStore& voxels, const Box& box) {
  Bytes message(sizeof box + box.volume() * sizeof(float));
  std::memcpy(message.data(), &box, sizeof box);
  // Small chunks stay in a CPU's cache on their way, but a GPU would wait once for each.
  const Index most = context.device.backend() == "cpu" ? Index{1} << 17 : VoxelStore::no_limit;
  voxels.for_each(voxels.chunks(box, most), context.checkpoint_at(0), [&](const Box& chunk) {
    const RawVector<float> values = kernel::read_box(context.device, voxels.read(chunk), chunk);
    std::memcpy(&message[sizeof box + box.offset_of(chunk.begin) * sizeof(float)], values.data(),
                values.size() * sizeof(float));
  });
  return message;
}

VoxelView voxels_in(const Bytes& message) {
  Box box;
  std::memcpy(static_cast<void*>(&box), message.data(), sizeof box);
  return {reinterpret_cast<const float*>(message.data() + sizeof box), box};
}

Exchange lend(const StepContext& context, const Loans& loans) {
  const auto cube = context.cube(loans.cube);
  const Partition& partition = cube->partition();
  const auto loan = [&](int from, int to) {
    const Box& wanted = loans.wanted[to];
    return from == to || partition.stored(to).contains(wanted)
               ? Box{}
               : overlap(wanted, partition.owned(from));
  };
  Exchange exchange;
  for (int other = 0; other < context.clients; ++other) {
    if (const Box box = loan(context.client, other); !box.empty())
      exchange.send.emplace_back(other, voxel_message(context, cube->voxels(), box));
    if (!loan(other, context.client).empty()) exchange.expect.push_back(other);
  }
  return exchange;
}

Borrowed::Borrowed(const StepContext& context, const Loans& loans,
                   const std::vector<Bytes>& received)
    : cube_(context.cube(loans.cube)) {
  const Box& wanted = loans.wanted[context.client];
  if (cube_->stored().contains(wanted)) return;
  const Pin<VoxelTarget> target =
      copy_.emplace(context.device, DeviceVoxels(context.device, wanted)).write(wanted);
  for (const Box& chunk : cube_->voxels().chunks(cube_->share_of(wanted)))
    kernel::copy_box(context.device, cube_->voxels().read(chunk), chunk, target);
  for (const Bytes& message : received) upload(context.device, voxels_in(message), target);
}

}  // namespace teravox
