// Evaluates an expression on this client's piece of several cubes.

#include <deque>

#include "common/steps/processing.hpp"
#include "gpu_client/runtime/borrowing.hpp"
#include "kernels/api/processing.hpp"

namespace teravox {
namespace {

/// Borrows from one input in each stage, and then evaluates.
class Evaluate final : public LocalStep {
 public:
  using Step = EvaluateStep;

  explicit Evaluate(Step step) : step_(std::move(step)) {}

  Outcome advance(const StepContext& context, std::vector<Bytes> received) override {
    if (!borrowed_.empty() && wants(context, borrowed_.size() - 1))
      borrowed_.back().emplace(context, step_.loans[borrowed_.size() - 1], received);
    if (borrowed_.size() == step_.loans.size()) {
      evaluate(context);
      return pack(Nothing{});
    }
    const Loans& loans = step_.loans[borrowed_.size()];
    borrowed_.emplace_back();
    return loans.cube == 0 ? Exchange{} : lend(context, loans);
  }

 private:
  [[nodiscard]] bool wants(const StepContext& context, std::size_t input) const {
    return !step_.loans[input].wanted[context.client].empty();
  }

  void evaluate(const StepContext& context) {
    const auto target = context.cube(step_.target);
    Index most = context.device.chunk_voxels() / (1 + std::ssize(step_.program.instructions) / 2);
    for (auto& input : borrowed_) {
      if (input) most = lesser(most, input->voxels().pin_voxels() / std::ssize(borrowed_));
    }
    const std::vector<Box> chunks = target->voxels().chunks(step_.piece, greater<Index>(1, most));
    context.for_each(chunks, [&](const Box& chunk) {
      std::vector<Pin<VoxelView>> pins;
      std::vector<LinedUpView> views(borrowed_.size());
      for (std::size_t index = 0; index < views.size(); ++index) {
        const EvaluateStep::Input& input = step_.inputs[index];
        if (input.needed_for(chunk).empty()) continue;
        VoxelStore& voxels = borrowed_[index]->voxels();
        if (&chunk != &chunks.back()) voxels.expect(input.needed_for(*(&chunk + 1)));
        views[index] = {pins.emplace_back(voxels.read(input.needed_for(chunk))), input.map,
                        input.covered};
      }
      kernel::evaluate(context.device, step_.program, views, chunk, target->voxels().write(chunk));
    });
  }

  Step step_;
  std::deque<std::optional<Borrowed>> borrowed_;
};

const StepRegistration evaluate_step(std::type_identity<Evaluate>{}, Priority::bulk);

}  // namespace
}  // namespace teravox
