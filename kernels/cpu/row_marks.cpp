// Pieces that lie side by side are marked together, a row of voxels at a time, so that memory is
// read in order and each cache line once.

#include "kernels/api/row_marks.hpp"

#include <algorithm>
#include <array>

#include "common/host/thread_pool.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/row_marks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE std::uint32_t bits_of(Mask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(floats, mask, bytes.data());
  return bytes[0] | static_cast<std::uint32_t>(bytes[1]) << 8U;
}

/// Where a piece's rows lie along x.
struct Stretch {
  Index first;
  std::uint32_t inside;
  unsigned shift;
};

/// These pieces share their rows.
void mark_line(const RowMarking& marking, Range line) {
  const Box rimmed = marking.pieces[line.begin].grown(1);
  const Box inside = overlap(rimmed, marking.bounds);
  std::vector<Stretch> stretches;
  for (const Box& piece : marking.pieces.subspan(line.begin, line.size())) {
    const Range wanted = overlap(piece.grown(1), marking.bounds).along(x_axis);
    stretches.push_back({wanted.begin - inside.begin.x,
                         (1U << static_cast<unsigned>(wanted.size())) - 1,
                         static_cast<unsigned>(wanted.begin - piece.begin.x + 1)});
  }
  constexpr Index piece_rows = rimmed_side * rimmed_side;
  std::fill_n(marking.marks + line.begin * piece_rows, line.size() * piece_rows, RowMarks{});
  const Floats level = all(marking.level);
  const Voxel strides = marking.view.stored.strides();
  const Index rows_ahead = lesser(1 + 24 / line.size(), inside.shape().y);
  for (Index z = inside.begin.z; z < inside.end.z; ++z) {
    for (Index y = inside.begin.y; y < inside.end.y; ++y) {
      const float* const row = marking.view.at({inside.begin.x, y, z});
      const Index ahead =
          rows_ahead * strides.y +
          (y + rows_ahead < inside.end.y ? 0 : strides.z - inside.shape().y * strides.y);
      RowMarks* marks = marking.marks + line.begin * piece_rows +
                        (z - rimmed.begin.z) * rimmed_side + (y - rimmed.begin.y);
      for (const Stretch& stretch : stretches) {
        const float* const values = row + stretch.first;
        for (const Index x : {Index{0}, rimmed_side / 2, rimmed_side - 1})
          __builtin_prefetch(values + ahead + x);
        RowMarks found{};
#pragma GCC unroll 3
        for (unsigned x = 0; x < rimmed_side; x += lanes) {
          const unsigned from = lesser<unsigned>(x, rimmed_side - lanes);
          found.above |= bits_of(hn::Gt(load(values + from), level)) << from;
          found.valid |= bits_of(not_blank(load(values + from))) << from;
        }
        *marks = {(found.above & stretch.inside) << stretch.shift, (found.valid & stretch.inside)
                                                                       << stretch.shift};
        marks += piece_rows;
      }
    }
  }
}

}  // namespace

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {

HWY_EXPORT(mark_line);

void mark_rows(ThreadPool& pool, const RowMarking& marking) {
  constexpr Index longest_line = 32;
  std::vector<Range> lines;
  const auto rows_of = [&](Index piece) { return marking.pieces[piece].with(x_axis, {0, 1}); };
  for (Index piece = 0; piece < std::ssize(marking.pieces); ++piece) {
    if (lines.empty() || lines.back().size() == longest_line ||
        rows_of(piece) != rows_of(piece - 1))
      lines.push_back({piece, piece});
    ++lines.back().end;
  }
  pool.for_each(std::ssize(lines), [&](Index line, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(mark_line)(marking, lines[line]);
  });
}

}  // namespace teravox::cpu
#endif
