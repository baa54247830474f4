// How a client goes through its piece of a new cube, so that a step need only call its kernel.
#pragma once

#include "common/processing/walk.hpp"
#include "gpu_client/runtime/borrowing.hpp"

namespace teravox {

struct Route {
  Walk walk;
  Needs needs;
  Index cost = 4;           ///< The kernel takes about this many times as long as a plain read.
  bool by_channel = false;  ///< If so, no chunk has more than one channel.
};

using WalkKernel =
    std::function<void(const VoxelView& view, const Box& chunk, const VoxelTarget& target)>;

/// Calls the kernel for each chunk of a piece of `output`, with a view of what the chunk needs.
/// Between chunks it reports progress, and a streamed input is read ahead.
void walk_through(const StepContext& context, const Route& route, VoxelStore& input,
                  VoxelStore& output, const Box& piece, const WalkKernel& kernel);

/// Clients may each hold only some channels of a pixel. One of them then borrows the whole
/// spectrum, makes the new one, and sends each client its part of that.
class SpectrumWalk {
 public:
  SpectrumWalk(const StepContext& context, const Loans& loans, HoldingId target);

  /// Makes this client's spectra. Returns the exchange that shares them out.
  Exchange make(const StepContext& context, std::vector<Bytes> lent, Index cost,
                const WalkKernel& kernel);
  /// Stores what that exchange brought.
  void store(const StepContext& context, const std::vector<Bytes>& received);

 private:
  [[nodiscard]] Box piece_of(int client) const;

  const Loans& loans_;
  std::shared_ptr<SubCube> target_;
};

/// Runs a step by spectrum. `Work` is built from the step. It has a `cost()`, is called as a
/// WalkKernel with the device first, and leaves the step's `result`.
template <class StepType, class Work>
class BySpectrum final : public LocalStep {
 public:
  using Step = StepType;

  explicit BySpectrum(Step step) : step_(std::move(step)) {}

  Outcome advance(const StepContext& context, std::vector<Bytes> received) override {
    const int stage = stages_++;
    if (stage == 0) return lend(context, step_.loans);
    SpectrumWalk walk(context, step_.loans, step_.target);
    if (stage == 1)
      return walk.make(context, std::move(received), work_.cost(),
                       [&](const auto&... chunk) { work_(context.device, chunk...); });
    walk.store(context, received);
    return pack(work_.result);
  }

 private:
  Step step_;
  Work work_{step_};
  int stages_ = 0;
};

}  // namespace teravox
