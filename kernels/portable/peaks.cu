// Finds where each spectrum peaks.

#include "kernels/api/peaks.hpp"
#include "kernels/portable/voxel_choice.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

template <class Rule>
struct FindPeaks {
  VoxelView view;
  Box chunk;
  Rule rule;
  SpectrumPeak* peaks;

  TERAVOX_HOST_DEVICE void operator()(Voxel group) const {
    const Voxel first = chunk.begin + Voxel{group.y * spectra_at_once, group.z, 0};
    const int size = group_size(chunk.end.x - first.x);
    float best[spectra_at_once];  // NOLINT(*-c-arrays)
    int steps[spectra_at_once];   // NOLINT(*-c-arrays)
    for (int lane = 0; lane < size; ++lane) {
      best[lane] = -infinity;
      steps[lane] = 0;
    }
    for (int step = 0; step < chunk.shape().z; ++step) {
      const float* const values = view.at(first + Voxel{0, 0, step});
      for (int lane = 0; lane < size; ++lane) {
        const float value = values[lane];
        const float rival = rule.counts(value, first + Voxel{lane, 0, step}) ? value : -infinity;
        steps[lane] += (step - steps[lane]) & -static_cast<int>(rival > best[lane]);
        best[lane] = greater(best[lane], rival);
      }
    }
    for (int lane = 0; lane < size; ++lane)
      peaks[chunk.offset_of(first) + lane] = {best[lane], first.z + steps[lane]};
  }
};

SkyPeaks find_peaks(Resources& resources, const VoxelView& view, const Box& chunk,
                    const VoxelChoice& choice) {
  if (chunk.empty()) return {};
  const Box groups{{}, {1, ceil_div(chunk.shape().x, spectra_at_once), chunk.shape().y}};
  return {chunk.with(z_axis, {0, 1}),
          collect<SpectrumPeak>(resources, chunk.strides().z, [&](SpectrumPeak* peaks) {
            with_rule(choice, chunk, [&](auto rule) {
              for_each_place(resources, groups,
                             FindPeaks<decltype(rule)>{view, chunk, rule, peaks});
            });
          })};
}

const KernelRegistration find_peaks_form(kernel::find_peaks, find_peaks);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
