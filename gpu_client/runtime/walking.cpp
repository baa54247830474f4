#include "gpu_client/runtime/walking.hpp"

#include <algorithm>

namespace teravox {

void walk_through(const StepContext& context, const Route& route, VoxelStore& input,
                  VoxelStore& output, const Box& piece, const WalkKernel& kernel) {
  const Index most = std::min({input.pin_voxels(), output.pin_voxels(),
                               greater<Index>(1, context.device.chunk_voxels() / route.cost)});
  const Index slabs = route.by_channel ? piece.shape().z : 1;
  std::vector<Box> chunks;
  for (Index slab = 0; slab < slabs; ++slab) {
    const Box part = piece.with(z_axis, piece.along(z_axis).share(slab, slabs));
    std::ranges::copy(cut_for_walk(route.walk, part, route.needs, most),
                      std::back_inserter(chunks));
  }
  std::vector<Box> needed(chunks.size());
  std::ranges::transform(chunks, needed.begin(), route.needs);
  auto chunk = chunks.begin();
  input.for_each(needed, context.checkpoint, [&](const Box& box) {
    kernel(input.read(box), *chunk, output.write(*chunk));
    ++chunk;
  });
}

SpectrumWalk::SpectrumWalk(const StepContext& context, const Loans& loans, HoldingId target)
    : loans_(loans), target_(context.cube(target)) {}

Box SpectrumWalk::piece_of(int client) const {
  return loans_.wanted[client].with(z_axis, target_->partition().whole().along(z_axis));
}

Exchange SpectrumWalk::make(const StepContext& context, std::vector<Bytes> lent, Index cost,
                            const WalkKernel& kernel) {
  const Box piece = piece_of(context.client);
  std::optional<ResidentStore> apart;
  if (!target_->stored().contains(piece))
    apart.emplace(context.device, DeviceVoxels(context.device, piece));
  VoxelStore& made = apart ? *apart : target_->voxels();
  if (!piece.empty()) {
    const Range channels = loans_.wanted[context.client].along(z_axis);
    const Needs spectra = [channels](const Box& box) { return box.with(z_axis, channels); };
    Borrowed borrowed(context, loans_, std::exchange(lent, {}));
    walk_through(context, {Walk::by_spectrum, spectra, cost}, borrowed.voxels(), made, piece,
                 kernel);
  }
  Exchange exchange;
  for (int other = 0; other < context.clients; ++other) {
    const Box part = overlap(piece, target_->partition().stored(other));
    if (other == context.client) {
      for (const Box& chunk : target_->voxels().chunks(apart ? part : Box{}))
        kernel::copy_box(context.device, made.read(chunk), chunk, target_->voxels().write(chunk));
      continue;
    }
    if (!part.empty()) exchange.send.emplace_back(other, voxel_message(context, made, part));
    if (!overlap(piece_of(other), target_->stored()).empty()) exchange.expect.push_back(other);
  }
  return exchange;
}

void SpectrumWalk::store(const StepContext& context, const std::vector<Bytes>& received) {
  for (const Bytes& message : received) {
    const VoxelView part = voxels_in(message);
    upload(context.device, part, target_->voxels().write(part.stored));
  }
}

}  // namespace teravox
