// Evaluates an expression on this client's piece of several cubes.

#include <deque>

#include "common/steps/processing.hpp"
#include "gpu_client/runtime/borrowing.hpp"
#include "gpu_client/storage/on_demand_store.hpp"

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
    Evaluation evaluation{step_.program, step_.inputs, {}};
    for (auto& input : borrowed_) evaluation.stores.push_back(input ? &input->voxels() : nullptr);
    const std::vector<Box> chunks =
        target->voxels().chunks(step_.piece, evaluation.chunk_voxels(context.device));
    context.for_each(chunks, [&](const Box& chunk) {
      if (&chunk != &chunks.back()) evaluation.expect(*(&chunk + 1));
      evaluation.run(context.device, chunk, target->voxels().write(chunk));
    });
  }

  Step step_;
  std::deque<std::optional<Borrowed>> borrowed_;
};

const StepRegistration evaluate_step(std::type_identity<Evaluate>{}, Priority::bulk);

}  // namespace
}  // namespace teravox
