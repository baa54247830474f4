// Fits Gaussians to a vector of spectra at a time.

#include <algorithm>
#include <array>
#include <atomic>

#include "common/base/raw_vector.hpp"
#include "common/host/thread_pool.hpp"
#include "kernels/api/processing.hpp"
#include "kernels/cpu/spectrum_tiles.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/lines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

#include "kernels/cpu/doubles.inl.hpp"

#include "kernels/cpu/lanewise.inl.hpp"

#include "kernels/lanewise/normal_equations.inl.hpp"

#include "kernels/lanewise/gaussians.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

template <int Count>
HWY_NOINLINE Index fit_vector(const LineSpectra& spectra, const LineFit::Units& units,
                              float* planes, Index stride) {
  return static_cast<Index>(
      hn::CountTrue(floats, write_line_fit<Count>(spectra, units, planes, stride)));
}

Index fit_tile_lines(const VoxelView& view, const SpectrumTile& tile, const LineFit& fit,
                     const VoxelTarget& target) {
  const Voxel shape = tile.box.shape();
  tile.fill_from(view);
  const auto fit_one =
      std::array{fit_vector<1>, fit_vector<2>, fit_vector<3>}.at(fit.components - 1);
  Index fitted = 0;
  for (Index x = 0; x < shape.x; x += lanes)
    fitted += fit_one({tile.copy + x, tile.pitch, fit.channels.data(), static_cast<int>(shape.z),
                       fit.typical_noise},
                      fit.units, tile.row(shape.z) + x, tile.pitch);
  for (Index plane = 0; plane < fit.planes(); ++plane)
    std::copy_n(tile.row(shape.z + plane), shape.x,
                target.at({tile.box.begin.x, tile.box.begin.y, plane}));
  return fitted;
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(fit_tile_lines);

Index fit_lines(ThreadPool& pool, const VoxelView& view, const Box& spectra, const LineFit& fit,
                const VoxelTarget& target) {
  std::atomic<Index> fitted = 0;
  for_each_spectrum_tile(pool, spectra, fit.planes(), [&](const SpectrumTile& tile) {
    fitted += HWY_DYNAMIC_DISPATCH(fit_tile_lines)(view, tile, fit, target);
  });
  return fitted;
}

const KernelRegistration lines_form(kernel::fit_lines, fit_lines);

}  // namespace
}  // namespace teravox::cpu
#endif
