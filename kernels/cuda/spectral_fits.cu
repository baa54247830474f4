// Fits a continuum, or lines, with one spectrum to a thread. Neighbouring threads take neighbouring
// pixels, so each channel is read in whole rows.

#include "kernels/api/processing.hpp"
#include "kernels/cuda/lanewise.cuh"

#include "kernels/lanewise/continuum.inl.hpp"
#include "kernels/lanewise/line_search.inl.hpp"
#include "kernels/lanewise/normal_equations.inl.hpp"

#include "kernels/lanewise/gaussians.inl.hpp"

namespace teravox::gpu {
namespace {

/// While lines are sought, the target holds what is left of each spectrum.
__global__ void __launch_bounds__(block_threads, few_resident_blocks)
    fit_continua(const VoxelView view, const Box chunk, const std::uint8_t* is_fitted, int order,
                 bool gives_continuum, const VoxelTarget target) {
  if (thread_number() >= chunk.strides().z) return;
  const Voxel first = chunk.voxel_at(thread_number());
  const Index stride = target.stored.strides().z;
  const lanewise::Spectra spectra{view.at(first), view.stored.strides().z,
                                  static_cast<int>(chunk.shape().z), is_fitted};
  lanewise::Spectra line_free = spectra;
  if (is_fitted == nullptr) {
    lanewise::LineSearch(spectra, order, target.at(first), stride).run();
    line_free.first = target.at(first);
    line_free.stride = stride;
  }
  lanewise::write_continuum_fit(spectra, line_free, order, gives_continuum, target.at(first),
                                stride);
}

void fit_continuum(Workspace& workspace, const VoxelView& view, const Box& chunk,
                   const ContinuumFit& fit, const VoxelTarget& target) {
  if (chunk.empty()) return;
  launch(workspace, fit_continua, grid_of(chunk.strides().z), view, chunk,
         fit.is_fitted.empty() ? nullptr : workspace.first_input.upload(fit.is_fitted), fit.order,
         fit.gives_continuum, target);
  synchronize(workspace.stream.get());
}

/// The equations of several Gaussians need all the registers that a thread can have.
template <int Count>
__global__ void __launch_bounds__(block_threads, Count == 1 ? few_resident_blocks : 1)
    fit_spectra(const VoxelView view, const Box spectra, const LineFit::Channel* channels,
                float typical_noise, const LineFit::Units units, const VoxelTarget target,
                Counter* fitted) {
  if (thread_number() >= spectra.strides().z) return;
  const Voxel first = spectra.voxel_at(thread_number());
  if (lanewise::write_line_fit<Count>({view.at(first), view.stored.strides().z, channels,
                                       static_cast<int>(spectra.shape().z), typical_noise},
                                      units, target.at({first.x, first.y, 0}),
                                      target.stored.strides().z))
    atomicAdd(fitted, Counter{1});
}

Index fit_lines(Workspace& workspace, const VoxelView& view, const Box& spectra, const LineFit& fit,
                const VoxelTarget& target) {
  if (spectra.empty()) return 0;
  const auto of_several = fit.components == 2 ? fit_spectra<2> : fit_spectra<3>;
  launch(workspace, fit.components == 1 ? fit_spectra<1> : of_several, grid_of(spectra.strides().z),
         view, spectra, workspace.first_input.upload(fit.channels), fit.typical_noise, fit.units,
         target, workspace.output.zeroed<Counter>(1));
  return static_cast<Index>(workspace.output.download<Counter>(1).front());
}

const KernelRegistration continuum_form(kernel::fit_continuum, fit_continuum);
const KernelRegistration lines_form(kernel::fit_lines, fit_lines);

}  // namespace
}  // namespace teravox::gpu
