// The local half of a spectrum's errors.

#include "common/steps/aperture_errors.hpp"

#include <algorithm>

#include "gpu_client/runtime/borrowing.hpp"
#include "gpu_client/storage/weight_plane.hpp"
#include "kernels/api/deviations.hpp"
#include "kernels/api/finder.hpp"

namespace teravox {
namespace {

class PixelPairSummer {
 public:
  PixelPairSummer(const StepContext& context, const PixelPairsStep& step, VoxelStore& voxels,
                  VoxelStore* variance)
      : context_(context),
        step_(step),
        voxels_(voxels),
        variance_(variance),
        lags_(step.rim.z),
        weights_(context.device, step.weights),
        sums_(static_cast<std::size_t>(step.piece.shape().z * (lags_ + 1))) {}

  std::vector<PairSum> sum() {
    Index most = lesser(Index{1} << 22, voxels_.pin_voxels());
    if (variance_ != nullptr) most = lesser(most, variance_->pin_voxels());
    const std::vector<Box> chunks = cut_for_rim(step_.piece, step_.rim, most);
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
    DeviceVoxels deviations(context_.device,
                            {near.begin, near.end + Voxel{CorrelationTaps::stretch, 0, 1}});
    kernel::clear_box(context_.device, deviations.view().stored, deviations.target());
    const Box& wanted = step_.loans.wanted[context_.client];
    const Box held = overlap(near, wanted);
    const std::vector ones(static_cast<std::size_t>(held.shape().z), 1.0);
    const auto spans =
        std::span(step_.spans).subspan(held.begin.y - wanted.begin.y, held.shape().y);
    kernel::mark_deviations(context_.device,
                            {voxels_.read(held),
                             held,
                             {},
                             spans,
                             ones,
                             variance_ != nullptr ? variance_->read(held) : Pin<VoxelView>{}},
                            deviations.target());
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
  VoxelStore& voxels_;
  VoxelStore* variance_;
  Index lags_;
  WeightPlane weights_;
  Checkpoint checkpoint_;
  std::vector<PairSum> sums_;
};

/// This is like Borrowing, with a second exchange for the variance.
class PixelPairsStages final : public LocalStep {
 public:
  using Step = PixelPairsStep;

  explicit PixelPairsStages(Step step) : step_(std::move(step)) {}

  Outcome advance(const StepContext& context, std::vector<Bytes> received) override {
    const Loans of_variance{step_.variance, step_.loans.wanted};
    const int stage = stage_++;
    if (stage == 0) return lend(context, step_.loans);
    if (stage == 1) voxels_lent_.swap(received);
    if (stage == 1 && step_.variance != 0) return lend(context, of_variance);
    if (step_.piece.empty()) return pack(Step::Result{});
    Borrowed voxels(context, step_.loans, std::exchange(voxels_lent_, {}));
    std::optional<Borrowed> variance;
    if (step_.variance != 0) variance.emplace(context, of_variance, std::exchange(received, {}));
    return pack(
        PixelPairSummer(context, step_, voxels.voxels(), variance ? &variance->voxels() : nullptr)
            .sum());
  }

 private:
  Step step_;
  int stage_ = 0;
  std::vector<Bytes> voxels_lent_;
};

const StepRegistration pixel_pairs_step(std::type_identity<PixelPairsStages>{}, Priority::bulk);

}  // namespace
}  // namespace teravox
