// The local halves of reductions along one or two axes.

#include "common/steps/reduce.hpp"

#include "gpu_client/runtime/borrowing.hpp"
#include "kernels/api/groups.hpp"

namespace teravox {
namespace {

template <class Step, class Kernel>
typename Step::Result fold_share(const StepContext& context, const Step& step, Kernel kernel) {
  const Grouping grouping = step.grouping;
  // Whole spectra leave nothing to merge, but a file is read fastest in its own order.
  const bool by_spectrum =
      grouping.inner == z_axis && !context.cube(step.input.cube)->voxels().reads_a_file();
  typename Step::Result all{grouping.places_of(context.share_of(step.input))};
  context.for_each_chunk(
      step.input, [&](const VoxelView& view, const Box& chunk) { all.merge(kernel(view, chunk)); },
      by_spectrum ? AxisOrder{x_axis, z_axis, y_axis} : memory_order);
  return all;
}

GroupStates<Totals> total_groups(const StepContext& context, const GroupTotalsStep& step) {
  return fold_share(context, step, [&](const VoxelView& view, const Box& chunk) {
    return kernel::total_groups(context.device, view, chunk, step.grouping);
  });
}

GroupStates<Greatest> greatest_of_groups(const StepContext& context,
                                         const GroupGreatestStep& step) {
  return fold_share(context, step, [&](const VoxelView& view, const Box& chunk) {
    return kernel::greatest_of_groups(context.device, view, chunk, step.grouping, step.sign);
  });
}

class RankGroups final : public LocalStep {
 public:
  using Step = RankGroupsStep;

  explicit RankGroups(Step step) : step_(std::move(step)) {}

  Outcome advance(const StepContext& context, std::vector<Bytes> received) override {
    if (!std::exchange(has_lent_, true)) return lend_groups(context);
    const Box wanted = wanted_by(context.client);
    if (wanted.empty()) return pack(pairs_);
    if (received.empty()) {
      rank_own(context, wanted);
      return pack(pairs_);
    }
    const DeviceVoxels copy = masked_copy(context, wanted);
    for (const Bytes& message : std::exchange(received, {}))
      upload(context.device, voxels_in(message), copy.target());
    context.for_each(batches_of(context, wanted, VoxelStore::no_limit),
                     [&](const Box& batch) { rank(context, copy.view(), batch); });
    return pack(pairs_);
  }

 private:
  [[nodiscard]] Box wanted_by(int client) const {
    return step_.grouping.voxels_of(step_.places[client], step_.input.box);
  }
  [[nodiscard]] bool is_masked() const {
    return step_.input.mask.labels != 0 || step_.input.mask.stencil != 0;
  }

  /// Returns a box in which this client's own voxels are set, with blanks where the mask says so.
  [[nodiscard]] DeviceVoxels masked_copy(const StepContext& context, const Box& box) const {
    DeviceVoxels copy(context.device, box);
    if (is_masked()) kernel::fill_blank(context.device, box, copy.target());
    StepContext within = context;
    within.checkpoint = context.checkpoint_at(0);
    within.for_each_chunk({step_.input.cube, box, step_.input.mask},
                          [&](const VoxelView& view, const Box& chunk) {
                            kernel::copy_box(context.device, view, chunk, copy.target());
                          });
    return copy;
  }

  [[nodiscard]] Exchange lend_groups(const StepContext& context) const {
    const auto cube = context.cube(step_.input.cube);
    const auto message_of = [&](const Box& box) {
      if (!is_masked()) return voxel_message(context, cube->voxels(), box);
      ResidentStore copy(context.device, masked_copy(context, box));
      return voxel_message(context, copy, box);
    };
    Exchange exchange;
    for (int other = 0; other < context.clients; ++other) {
      if (other == context.client) continue;
      if (const Box loan = cube->share_of(wanted_by(other)); !loan.empty())
        exchange.send.emplace_back(other, message_of(loan));
      if (!overlap(wanted_by(context.client), cube->partition().owned(other)).empty())
        exchange.expect.push_back(other);
    }
    return exchange;
  }

  /// Cuts a box into whole groups, so that the step can pause often enough.
  [[nodiscard]] std::vector<Box> batches_of(const StepContext& context, const Box& box,
                                            Index most_voxels) const {
    const Grouping grouping = step_.grouping;
    const Index cost = 4 * ceil_div(std::ssize(step_.fractions), 8);
    const Index groups =
        lesser(most_voxels, context.device.chunk_voxels() / cost) / grouping.size_in(box);
    std::vector<Box> batches = cut_into_pieces(grouping.places_of(box), greater<Index>(1, groups));
    for (Box& batch : batches) batch = grouping.voxels_of(batch, box);
    return batches;
  }

  void rank_own(const StepContext& context, const Box& wanted) {
    const auto cube = context.cube(step_.input.cube);
    VoxelStore& voxels = cube->voxels();
    if (is_masked()) {
      return context.for_each(
          batches_of(context, wanted, step_.copied_voxels),
          [&](const Box& batch) { rank(context, masked_copy(context, batch).view(), batch); });
    }
    voxels.for_each(batches_of(context, wanted, voxels.pin_voxels()), context.checkpoint,
                    [&](const Box& batch) { rank(context, voxels.read(batch), batch); });
  }

  void rank(const StepContext& context, const VoxelView& view, const Box& batch) {
    append(pairs_, kernel::rank_groups(context.device, view, batch, step_.grouping,
                                       {step_.fractions, step_.ranks_distances}));
  }

  Step step_;
  bool has_lent_ = false;
  RawVector<RankedPair> pairs_;
};

const StepRegistration group_totals_step(total_groups);
const StepRegistration group_greatest_step(greatest_of_groups);
const StepRegistration rank_groups_step(std::type_identity<RankGroups>{}, Priority::bulk);

}  // namespace
}  // namespace teravox
