// Lets a client work on voxels that other clients hold, as a halo of any width needs.
#pragma once

#include <optional>

#include "gpu_client/runtime/local_step.hpp"

namespace teravox {

/// Makes a message of a box's voxels. The receiver can use them where they lie in it.
Bytes voxel_message(const StepContext& context, VoxelStore& voxels, const Box& box);
VoxelView voxels_in(const Bytes& message);

/// Returns the exchange that lends this client's voxels to others, and awaits those that it wants.
Exchange lend(const StepContext& context, const Loans& loans);

/// Holds the box that this client wanted. It is a copy only if the client lacks some of the box.
class Borrowed {
 public:
  Borrowed(const StepContext& context, const Loans& loans, const std::vector<Bytes>& received);

  [[nodiscard]] VoxelStore& voxels() { return copy_ ? *copy_ : cube_->voxels(); }

 private:
  std::shared_ptr<SubCube> cube_;
  std::optional<ResidentStore> copy_;
};

/// Runs a step that has `loans`. `Work` gets a store that holds the wanted box, and is not called
/// if that box is empty.
template <class StepType,
          typename StepType::Result (*Work)(const StepContext&, const StepType&, VoxelStore&)>
class Borrowing final : public LocalStep {
 public:
  using Step = StepType;

  explicit Borrowing(Step step) : step_(std::move(step)) {}

  Outcome advance(const StepContext& context, std::vector<Bytes> received) override {
    if (!std::exchange(has_lent_, true)) return lend(context, step_.loans);
    if (step_.loans.wanted[context.client].empty()) return pack(typename Step::Result{});
    Borrowed borrowed(context, step_.loans, std::exchange(received, {}));
    return pack(Work(context, step_, borrowed.voxels()));
  }

 private:
  Step step_;
  bool has_lent_ = false;
};

}  // namespace teravox
