// The local half of measuring the channels' noise. The sample is small, so the host measures it.

#include "common/steps/channel_noise.hpp"

#include <algorithm>

#include "common/steps/voxels.hpp"
#include "gpu_client/runtime/local_step.hpp"

namespace teravox {
namespace {

class SampleNoiseStages final : public LocalStep {
 public:
  using Step = SampleNoiseStep;

  explicit SampleNoiseStages(Step step) : step_(std::move(step)) {}

  Outcome advance(const StepContext& context, std::vector<Bytes> received) override {
    if (!std::exchange(has_sent_, true)) return share_out(context);
    for (Bytes& bytes : received) take(context, unpack<Parts>(Bytes(std::move(bytes))));
    context.checkpoint(0.5);
    Step::Result results(samples_.size());
    context.pool.for_each(std::ssize(samples_), [&](Index block, int /*worker*/) {
      results[block] = measure_sample_noise(std::move(samples_[block]), width(), step_.step);
    });
    return pack(results);
  }

 private:
  /// There is a part for each block and strip, in that order. Most may be empty.
  using Parts = std::vector<BoxValues>;

  [[nodiscard]] Index width() const { return step_.strips.front().shape().x; }

  [[nodiscard]] std::vector<Box> boxes_for(int client, const Box& owned) const {
    std::vector<Box> boxes;
    for (const Range block : step_.blocks[client]) {
      for (const Box& strip : step_.strips)
        boxes.push_back(overlap(strip.with(z_axis, block), owned));
    }
    return boxes;
  }

  Exchange share_out(const StepContext& context) {
    const auto cube = context.cube(step_.cube);
    const auto has_voxels = [&](int from, int to) {
      return !std::ranges::all_of(boxes_for(to, cube->partition().owned(from)), &Box::empty);
    };
    const Index pixels = std::ssize(step_.strips) * width();
    for (const Range block : step_.blocks[context.client])
      samples_.push_back({pixels, block.size(), std::vector<float>(pixels * block.size())});
    Exchange exchange;
    for (int other = 0; other < context.clients; ++other) {
      if (other != context.client && has_voxels(other, context.client))
        exchange.expect.push_back(other);
      if (!has_voxels(context.client, other)) continue;
      const Checkpoint checkpoint = context.checkpoint_at(0.5 * other / context.clients);
      Parts parts;
      for (const Box& box : boxes_for(other, cube->partition().owned(context.client))) {
        checkpoint(1);
        parts.push_back({box, cube->voxels().values_in(box, checkpoint)});
      }
      if (other == context.client) take(context, parts);
      if (other != context.client) exchange.send.emplace_back(other, pack(parts));
    }
    return exchange;
  }

  void take(const StepContext& context, const Parts& parts) {
    const Index strips = std::ssize(step_.strips);
    for (Index index = 0; index < std::ssize(parts); ++index) {
      const auto& [box, values] = parts[index];
      if (box.empty()) continue;
      const Index strip = index % strips;
      const Index pixel = strip * width() + box.begin.x - step_.strips[strip].begin.x;
      const Index first = box.begin.z - step_.blocks[context.client][index / strips].begin;
      for (Index z = 0; z < box.shape().z; ++z) {
        std::copy_n(&values[z * box.shape().x], box.shape().x,
                    &samples_[index / strips].channel(first + z)[pixel]);
      }
    }
  }

  Step step_;
  bool has_sent_ = false;
  std::vector<SampledSpectra> samples_;
};

const StepRegistration sample_noise_step(std::type_identity<SampleNoiseStages>{}, Priority::bulk);

}  // namespace
}  // namespace teravox
