#include "gpu_client/runtime/borrowing.hpp"

#include "common/steps/voxels.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {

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
    if (const Box box = loan(context.client, other); !box.empty()) {
      exchange.send.emplace_back(
          other, pack(BoxValues{box, cube->voxels().values_in(box, context.checkpoint_at(0))}));
    }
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
  for (const Bytes& bytes : received) {
    const auto loan = unpack<BoxValues>(bytes);
    upload(context.device, {loan.values.data(), loan.box}, target);
  }
}

}  // namespace teravox
