// The local half of a spectrum's errors.

#include "common/steps/aperture_errors.hpp"

#include <algorithm>

#include "common/steps/voxels.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "gpu_client/storage/weight_plane.hpp"
#include "kernels/api/deviations.hpp"
#include "kernels/api/finder.hpp"

namespace teravox {
namespace {

/// Returns the most voxels to work on at a time.
Index pair_chunk_voxels(const StepContext& context, const PixelPairsStep& step) {
  const auto pin_of = [&](HoldingId cube) { return context.cube(cube)->voxels().pin_voxels(); };
  return std::min({Index{1} << 22, pin_of(step.input.cube),
                   pin_of(step.variance != 0 ? step.variance : step.input.cube)});
}

/// Returns a box that has the deviations of this client's voxels of `part`, and is 0 elsewhere.
DeviceVoxels own_deviations(StepContext context, const PixelPairsStep& step, const Box& part,
                            const Box& stored, Checkpoint checkpoint) {
  context.checkpoint = std::move(checkpoint);
  DeviceVoxels deviations(context.device, stored);
  kernel::clear_box(context.device, stored, deviations.target());
  const auto variance = step.variance != 0 ? context.cube(step.variance) : nullptr;
  CubeBox input = step.input;
  input.box = overlap(part, input.box);
  context.for_each_chunk(input, [&](const VoxelView& view, const Box& chunk) {
    const std::vector ones(static_cast<std::size_t>(chunk.shape().z), 1.0);
    const auto spans =
        std::span(step.spans).subspan(chunk.begin.y - step.input.box.begin.y, chunk.shape().y);
    kernel::mark_deviations(context.device,
                            {view,
                             chunk,
                             {},
                             spans,
                             ones,
                             variance ? variance->voxels().read(chunk) : Pin<VoxelView>{}},
                            deviations.target());
  });
  return deviations;
}

class PixelPairSummer {
 public:
  PixelPairSummer(const StepContext& context, const PixelPairsStep& step,
                  std::vector<DeviceVoxels> borrowed)
      : context_(context),
        step_(step),
        borrowed_(std::move(borrowed)),
        lags_(step.rim.z),
        weights_(context.device, step.weights),
        sums_(static_cast<std::size_t>(step.piece.shape().z * (lags_ + 1))) {}

  std::vector<PairSum> sum() {
    const std::vector<Box> chunks =
        cut_for_rim(step_.piece, step_.rim, pair_chunk_voxels(context_, step_));
    for (Index index = 0; index < std::ssize(chunks); ++index) {
      checkpoint_ =
          context_.checkpoint_at(static_cast<double>(index) / static_cast<double>(chunks.size()));
      add_chunk(chunks[index]);
    }
    return std::move(sums_);
  }

 private:
  /// Beyond the aperture's box the deviations are 0, so no kernel need mind its faces.
  DeviceVoxels deviations_of(const Box& near) {
    const Box stored{near.begin, near.end + Voxel{CorrelationTaps::stretch, 0, 1}};
    DeviceVoxels deviations = own_deviations(context_, step_, near, stored, checkpoint_);
    for (const DeviceVoxels& loan : borrowed_) {
      if (const Box part = overlap(loan.view().stored, near); !part.empty())
        kernel::copy_box(context_.device, loan.view(), part, deviations.target());
    }
    return deviations;
  }

  /// Returns, for each channel, how many in a row from there on equal the next one. Two planes a
  /// and b are equal if Σ a² = Σ ab = Σ b².
  std::vector<Index> repeats_in(const VoxelView& deviations, const Box& near) {
    const std::vector<PairSum> sums =
        kernel::sum_pixel_pairs(context_.device, deviations, near, {{}, {1}}, 1, {});
    std::vector<Index> repeats(static_cast<std::size_t>(near.shape().z));
    for (Index z = near.shape().z - 2; z >= 0; --z) {
      const double own = sums[2 * z].plain;
      if (own == sums[2 * z + 1].plain && own == sums[2 * z + 2].plain)
        repeats[z] = repeats[z + 1] + 1;
    }
    return repeats;
  }

  std::vector<PairSum> sums_in_plane(const VoxelView& deviations, const Box& plane,
                                     const SkyCorrelation& beam) {
    const Voxel reach = beam.reach();
    const CorrelationTaps taps =
        CorrelationTaps::of(beam, {lesser(reach.x, step_.rim.x), lesser(reach.y, step_.rim.y), 0});
    const Index most = context_.device.chunk_voxels() * 4 / std::ssize(taps.values);
    std::vector<PairSum> sums(static_cast<std::size_t>(lags_ + 1));
    for (const Box& part : cut_into_pieces(plane, greater(CorrelationTaps::stretch, most))) {
      checkpoint_(1);
      const std::vector<PairSum> some = kernel::sum_pixel_pairs(
          context_.device, deviations, part, taps, lags_, weights_.covering(plane));
      for (Index lag = 0; lag <= lags_; ++lag) sums[lag].merge(some[lag]);
    }
    return sums;
  }

  /// Most apertures have the same pixels and beam in one channel after another, and so the same
  /// sums.
  void add_chunk(const Box& chunk) {
    const Box near{chunk.begin - Voxel{step_.rim.x, step_.rim.y, 0}, chunk.end + step_.rim};
    const DeviceVoxels deviations = deviations_of(near);
    const std::vector<Index> repeats = repeats_in(deviations.view(), near);
    std::vector<PairSum> sums;
    for (Index z = chunk.begin.z; z < chunk.end.z; ++z) {
      const Index channel = z - step_.piece.begin.z;
      if (z == chunk.begin.z || step_.beams[channel] != step_.beams[channel - 1] ||
          repeats[z - 1 - near.begin.z] <= lags_)
        sums =
            sums_in_plane(deviations.view(), chunk.with(z_axis, {z, z + 1}), step_.beams[channel]);
      for (Index lag = 0; lag <= lags_; ++lag) sums_[channel * (lags_ + 1) + lag].merge(sums[lag]);
    }
  }

  const StepContext& context_;
  const PixelPairsStep& step_;
  std::vector<DeviceVoxels> borrowed_;
  Index lags_;
  WeightPlane weights_;
  Checkpoint checkpoint_;
  std::vector<PairSum> sums_;
};

/// Clients lend deviations and not voxels, since only the owner of a voxel has its mask.
class PixelPairsStages final : public LocalStep {
 public:
  using Step = PixelPairsStep;

  explicit PixelPairsStages(Step step) : step_(std::move(step)) {}

  Outcome advance(const StepContext& context, std::vector<Bytes> received) override {
    if (!std::exchange(has_lent_, true)) return lend_deviations(context);
    if (step_.piece.empty()) return pack(Step::Result{});
    std::vector<DeviceVoxels> borrowed;
    for (Bytes& bytes : received) {
      for (const auto& [box, values] : unpack<std::vector<BoxValues>>(Bytes(std::move(bytes))))
        upload(context.device, {values.data(), box},
               borrowed.emplace_back(context.device, box).target());
    }
    return pack(PixelPairSummer(context, step_, std::move(borrowed)).sum());
  }

 private:
  [[nodiscard]] Exchange lend_deviations(const StepContext& context) const {
    const auto cube = context.cube(step_.input.cube);
    const auto loan = [&](int from, int to) {
      return from == to ? Box{} : overlap(step_.wanted[to], cube->partition().owned(from));
    };
    Exchange exchange;
    for (int other = 0; other < context.clients; ++other) {
      if (!loan(other, context.client).empty()) exchange.expect.push_back(other);
      std::vector<BoxValues> parts;
      for (const Box& part :
           cut_into_pieces(loan(context.client, other), pair_chunk_voxels(context, step_))) {
        const DeviceVoxels deviations =
            own_deviations(context, step_, part, part, context.checkpoint_at(0));
        parts.push_back({part, kernel::read_box(context.device, deviations.view(), part)});
      }
      if (!parts.empty()) exchange.send.emplace_back(other, pack(parts));
    }
    return exchange;
  }

  Step step_;
  bool has_lent_ = false;
};

const StepRegistration pixel_pairs_step(std::type_identity<PixelPairsStages>{}, Priority::bulk);

}  // namespace
}  // namespace teravox
