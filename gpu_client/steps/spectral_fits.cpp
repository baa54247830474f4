// Fits a continuum, or lines, to this client's share of the spectra.

#include "common/steps/processing.hpp"
#include "gpu_client/runtime/walking.hpp"
#include "kernels/api/processing.hpp"

namespace teravox {
namespace {

struct ContinuumWork {
  const ContinuumStep& step;
  Nothing result = {};

  [[nodiscard]] Index cost() const {
    return step.fit.is_fitted.empty() ? 8 * (1 + step.fit.order) : 1 + step.fit.order / 2;
  }
  void operator()(Device& device, const VoxelView& view, const Box& chunk,
                  const VoxelTarget& target) const {
    kernel::fit_continuum(device, view, chunk, step.fit, target);
  }
};

struct LineWork {
  const FitLinesStep& step;
  Index result = 0;

  [[nodiscard]] Index cost() const { return 8 * step.fit.planes() * step.fit.components / 7; }
  void operator()(Device& device, const VoxelView& view, const Box& chunk,
                  const VoxelTarget& target) {
    result += kernel::fit_lines(device, view, chunk.with(z_axis, step.channels), step.fit, target);
  }
};

const StepRegistration continuum_step(
    std::type_identity<BySpectrum<ContinuumStep, ContinuumWork>>{}, Priority::bulk);
const StepRegistration fit_lines_step(std::type_identity<BySpectrum<FitLinesStep, LineWork>>{},
                                      Priority::bulk);

}  // namespace
}  // namespace teravox
