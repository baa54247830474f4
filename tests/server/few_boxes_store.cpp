// A voxel store that keeps its voxels away from the device, as a disk would, and lends only a few
// small boxes at a time. A service that is linked with it must give the same answers as any other.

#include <algorithm>
#include <list>

#include "common/base/error.hpp"
#include "gpu_client/storage/voxel_store.hpp"

namespace teravox {
namespace {

class FewBoxesStore final : public VoxelStore {
 public:
  FewBoxesStore(Device& device, const Box& box)
      : VoxelStore(device, box,
                   {Tier::disk, greater<Index>(64, box.volume() / 7),
                    greater<Index>(64, box.volume() / 7)}),
        device_(device),
        // A voxel that is read before it is set spoils any answer.
        values_(static_cast<std::size_t>(box.volume()), 1e30F) {}

  Pin<VoxelView> read(const Box& box) override {
    const auto voxels = lend(box, false);
    return {voxels->view(), voxels};
  }
  Pin<VoxelTarget> write(const Box& box) override {
    Pin<VoxelTarget> pin = update(box);
    const std::vector<float> unset(static_cast<std::size_t>(pin.stored.volume()), 1e30F);
    upload(device_, {unset.data(), pin.stored}, pin);
    return pin;
  }

  Pin<VoxelTarget> update(const Box& box) override {
    const auto voxels = lend(box, true);
    return {voxels->target(), voxels};
  }

 private:
  struct Loan {
    std::shared_ptr<DeviceVoxels> voxels;
    bool is_written;
  };

  template <class Copy>
  void for_each_row(const Box& part, Copy copy) {
    for (Index offset = 0; offset < part.volume(); offset += part.shape().x)
      copy(&values_[box().offset_of(part.voxel_at(offset))], offset, part.shape().x);
  }

  void take_back(const Loan& loan) {
    const VoxelView view = loan.voxels->view();
    if (!loan.is_written || view.stored.empty()) return;
    const std::vector<float> changed = download(device_, view.voxels, view.stored.volume());
    for_each_row(view.stored, [&](float* row, Index offset, Index count) {
      std::copy_n(&changed[offset], count, row);
    });
  }

  std::shared_ptr<DeviceVoxels> lend(const Box& wanted, bool is_written) {
    std::erase_if(loans_, [&](const Loan& loan) {
      if (loan.voxels.use_count() == 1) take_back(loan);
      return loan.voxels.use_count() == 1;
    });
    const Box part = overlap(wanted, box());
    const Voxel shape = part.shape();
    if (loans_.size() == 3 || (part == box() && std::min({shape.x, shape.y, shape.z}) >= 64))
      throw Error("internal error: a step pins too much at once");
    std::vector<float> copy(static_cast<std::size_t>(part.volume()));
    for_each_row(part, [&](const float* row, Index offset, Index count) {
      std::copy_n(row, count, &copy[offset]);
    });
    const auto voxels = std::make_shared<DeviceVoxels>(device_, part);
    upload(device_, {copy.data(), part}, voxels->target());
    return loans_.emplace_back(Loan{voxels, is_written}).voxels;
  }

  Device& device_;
  std::vector<float> values_;
  std::list<Loan> loans_;
};

}  // namespace

std::unique_ptr<VoxelStore> make_voxel_store(Device& device, const Box& box) {
  return std::make_unique<FewBoxesStore>(device, box);
}

}  // namespace teravox
