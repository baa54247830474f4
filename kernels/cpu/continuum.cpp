// Fits continua. Spectra that have a value in every fitted channel share one set of orthogonal
// polynomials, so their fit is a few sums that are taken while the voxels stream in. The others,
// and those whose lines must be found, are fitted one to a lane.

#include <utility>

#include "common/base/raw_vector.hpp"
#include "common/host/thread_pool.hpp"
#include "kernels/api/processing.hpp"
#include "kernels/cpu/shared_basis.hpp"
#include "kernels/cpu/spectrum_tiles.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/continuum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

#include "kernels/cpu/doubles.inl.hpp"

#include "kernels/cpu/lanewise.inl.hpp"

#include "kernels/cpu/row_writing.inl.hpp"

#include "kernels/lanewise/continuum.inl.hpp"
#include "kernels/lanewise/line_search.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// Replaces the spectra of one vector in the tile's copy by their results.
void fit_lanes(const SpectrumTile& tile, Index x, const ContinuumFit& fit, float* line_free) {
  const auto channels = static_cast<int>(tile.box.shape().z);
  float* const first = tile.copy + x;
  const bool searches = fit.is_fitted.empty();
  if (searches) LineSearch({first, tile.pitch, channels}, fit.order, line_free, lanes).run();
  for (Index half = 0; half < lanes; half += double_lanes) {
    const Spectra spectra{first + half, tile.pitch, channels,
                          searches ? nullptr : fit.is_fitted.data()};
    write_continuum_fit(spectra, searches ? Spectra{line_free + half, lanes, channels} : spectra,
                        fit.order, fit.gives_continuum, first + half, tile.pitch);
  }
}

void fit_with_search(const VoxelView& view, const SpectrumTile& tile, const ContinuumFit& fit,
                     const VoxelTarget& target) {
  const Voxel shape = tile.box.shape();
  tile.fill_from(view);
  RawVector<float> line_free(static_cast<std::size_t>(shape.z * lanes));
  for (Index x = 0; x < shape.x; x += lanes) fit_lanes(tile, x, fit, line_free.data());
  for (Index z = 0; z < shape.z; ++z)
    write_row(StoredRow{tile.row(z)}, shape.x, target.at(tile.box.begin + Voxel{0, 0, z}));
  hwy::FlushStream();
}

/// The tile's spare rows hold these for each pixel, and then a sum for each term.
enum SpareRow : std::uint8_t { pivot_row, count_row, sign_row, first_term_row };

/// Gives sign x (value - pivot) less the terms. A sign of 0 and negated terms give the continuum.
template <int Terms>
struct Residuals {
  const float* values;
  const float* spare;
  Index pitch;
  Registers<Floats, Terms> basis;

  [[nodiscard]] HWY_INLINE Floats at(Index x) const {
    Floats result = or_zero(load(spare + sign_row * pitch + x) > all(0), load(values + x)) -
                    load(spare + pivot_row * pitch + x);
    TERAVOX_UNROLLED
    for (int term = 0; term < Terms; ++term)
      result =
          hn::NegMulAdd(basis[term], load(spare + (first_term_row + term) * pitch + x), result);
    return finite_or_blank(result);
  }
};

template <int Terms>
class SharedFit {
 public:
  SharedFit(const SpectrumTile& tile, const SharedBasis& basis)
      : tile_(tile),
        basis_(basis),
        shape_(tile.box.shape()),
        totals_(static_cast<std::size_t>(Terms * tile.pitch), 0.0) {}

  /// Sums are taken about a value of the spectrum, and go to double precision before they grow.
  void read(const VoxelView& view) {
    const Index stride = view.stored.strides().z;
    const float* const first = view.at(tile_.box.begin);
    std::fill_n(spare(0), (first_term_row + Terms) * tile_.pitch, 0);
    std::copy_n(first + basis_.first_fitted * stride, shape_.x, spare(pivot_row));
    for (Index z = 0; z < shape_.z; z += 2) {
      read_pair(first + z * stride, z + 1 < shape_.z ? stride : 0, z);
      if ((z + 2) % 64 != 0 && z + 2 < shape_.z) continue;
      float* const sums = spare(first_term_row);
      for (Index index = 0; index < Terms * tile_.pitch; ++index)
        totals_[index] += std::exchange(sums[index], 0);
    }
  }

  /// Leaves the rows as Residuals wants them. Spectra with blanks get their results in the copy.
  void solve(const ContinuumFit& fit) {
    const float sign = fit.gives_continuum ? -1 : 1;
    for (Index first = 0; first < shape_.x; first += lanes) {
      const Floats counts = load(spare(count_row) + first);
      const Mask is_uneven =
          both(counts >= splat<Floats>(Terms), counts < splat<Floats>(basis_.fitted));
      const bool is_apart = any(both(first_lanes(shape_.x - first), is_uneven));
      if (is_apart) fit_lanes(tile_, first, fit, nullptr);
      for (Index x = first; x < first + lanes; ++x) {
        const float pivot = spare(count_row)[x] >= Terms ? sign * spare(pivot_row)[x] : blank;
        spare(pivot_row)[x] = is_apart ? 0 : pivot;
        spare(sign_row)[x] = is_apart ? 1 : sign;
        for (int term = 0; term < Terms; ++term)
          spare(first_term_row + term)[x] =
              is_apart ? 0 : sign * static_cast<float>(totals_[term * tile_.pitch + x]);
      }
    }
  }

  void write(const VoxelTarget& target) {
    Residuals<Terms> residuals{nullptr, spare(0), tile_.pitch, {}};
    for (Index z = 0; z < shape_.z; ++z) {
      residuals.values = tile_.row(z);
      for (int term = 0; term < Terms; ++term)
        residuals.basis[term] = all(basis_.values[z * Terms + term]);
      write_row(residuals, shape_.x, target.at(tile_.box.begin + Voxel{0, 0, z}));
    }
    hwy::FlushStream();
  }

 private:
  float* spare(Index row) { return tile_.row(shape_.z + 1 + row); }

  /// Past the last channel, the weights are 0 and the copy has a row to spare.
  void read_pair(const float* source, Index stride, Index z) {
    Registers<Floats, 2 * Terms> weights;
    for (int index = 0; index < 2 * Terms; ++index)
      weights[index] = all(basis_.weights[z * Terms + index]);
    const Floats counts_first = all(basis_.weights[z * Terms] != 0 ? 1 : 0);
    const Floats counts_second = all(basis_.weights[(z + 1) * Terms] != 0 ? 1 : 0);
    float* const copy = tile_.row(z);
    float* const rows = spare(0);
    const Index pitch = tile_.pitch;
    for (Index x = 0, length = shape_.x; x < length; x += lanes) {
      __builtin_prefetch(source + 2 * stride + x);
      __builtin_prefetch(source + 3 * stride + x);
      const Floats first = load(source + x);
      const Floats second = load(source + stride + x);
      store(first, copy + x);
      store(second, copy + pitch + x);
      float* const counts = rows + count_row * pitch + x;
      store(load(counts) + or_zero(not_blank(first), counts_first) +
                or_zero(not_blank(second), counts_second),
            counts);
      const Floats pivot = load(rows + pivot_row * pitch + x);
      const Floats a = or_zero(not_blank(first), first - pivot);
      const Floats b = or_zero(not_blank(second), second - pivot);
      TERAVOX_UNROLLED
      for (int term = 0; term < Terms; ++term) {
        float* const sums = rows + (first_term_row + term) * pitch + x;
        store(mul_add(weights[term], a, mul_add(weights[Terms + term], b, load(sums))), sums);
      }
    }
  }

  const SpectrumTile& tile_;
  const SharedBasis& basis_;
  Voxel shape_;
  std::vector<double> totals_;
};

template <int Terms = 1>
void fit_with_basis(const VoxelView& view, const SpectrumTile& tile, const ContinuumFit& fit,
                    const SharedBasis& basis, const VoxelTarget& target) {
  if constexpr (Terms <= ContinuumFit::most_order) {
    if (Terms <= fit.order) return fit_with_basis<Terms + 1>(view, tile, fit, basis, target);
  }
  SharedFit<Terms> shared(tile, basis);
  shared.read(view);
  shared.solve(fit);
  shared.write(target);
}

void fit_tile_continua(const VoxelView& view, const SpectrumTile& tile, const ContinuumFit& fit,
                       const SharedBasis& basis, const VoxelTarget& target) {
  if (fit.is_fitted.empty()) return fit_with_search(view, tile, fit, target);
  fit_with_basis(view, tile, fit, basis, target);
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(fit_tile_continua);

void fit_continuum(ThreadPool& pool, const VoxelView& view, const Box& chunk,
                   const ContinuumFit& fit, const VoxelTarget& target) {
  const SharedBasis basis(fit);
  constexpr Index spare_rows = 5 + ContinuumFit::most_order;
  for_each_spectrum_tile(pool, chunk, spare_rows, [&](const SpectrumTile& tile) {
    HWY_DYNAMIC_DISPATCH(fit_tile_continua)(view, tile, fit, basis, target);
  });
}

const KernelRegistration continuum_form(kernel::fit_continuum, fit_continuum);

}  // namespace
}  // namespace teravox::cpu
#endif
