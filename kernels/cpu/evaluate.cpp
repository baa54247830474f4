// Runs a program on blocks of a row, one instruction at a time. The blocks stay in the nearest
// cache, so each input is read once and the result written once, however long the program is.

#include <array>
#include <utility>

#include "common/base/raw_vector.hpp"
#include "common/host/thread_pool.hpp"
#include "kernels/api/processing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/evaluate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/cpu/lanes.inl.hpp"

#include "kernels/cpu/doubles.inl.hpp"

#include "kernels/cpu/lanewise.inl.hpp"

#include "kernels/cpu/row_writing.inl.hpp"

#include "kernels/cpu/operators.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

constexpr Index block_length = 512;
/// A target of this size is a pin that will be read next, so it is not written past the cache.
constexpr Index cached_target_voxels = Index{1} << 21;

/// A constant is one vector, which a `step` of 0 reads again and again.
struct Source {
  const float* values;
  Index step;
};
using Sources = std::array<Source, 3>;

template <Operator Which, class Real>
struct Results {
  Source a;
  Source b;
  Source c;

  [[nodiscard]] HWY_INLINE Real at(Index x) const {
    return operate<Which>(load_as<Real>(a.values + x * a.step),
                          load_as<Real>(b.values + x * b.step),
                          load_as<Real>(c.values + x * c.step));
  }
};

/// While it works, an instruction may fetch a block of some input that will be needed later.
template <Operator Which>
void run_instruction(const Sources& sources, Index length, float* slot, const float* upcoming) {
  using Real = std::conditional_t<works_in_doubles(Which), Doubles, Floats>;
  const Results<Which, Real> results{sources[0], sources[1], sources[2]};
  for (Index line = 0; line < length; line += 16) {
    __builtin_prefetch(upcoming + line);
    for (Index x = line; x < line + 16; x += works_in_doubles(Which) ? double_lanes : lanes)
      store(results.at(x), slot + x);
  }
}

template <std::size_t... Numbers>
constexpr auto table_of(std::index_sequence<Numbers...> /*numbers*/) {
  return std::array{&run_instruction<static_cast<Operator>(Numbers)>...};
}
constexpr auto instruction_table =
    table_of(std::make_index_sequence<static_cast<std::size_t>(Operator::where) + 1>());

class Interpreter {
 public:
  Interpreter(const Program& program, std::span<const LinedUpView> inputs)
      : program_(program),
        inputs_(inputs),
        blocks_(static_cast<std::size_t>((program.slots + 3 + std::ssize(inputs)) * block_length),
                0.0F),
        constants_(program.instructions.size() * 3 * 16),
        rows_(inputs.size()) {
    auto constant = constants_.begin();
    for (const Instruction& one : program.instructions) {
      for (const Operand& operand : {one.first, one.second, one.third}) {
        constant = std::fill_n(constant, 16, operand.value);
        if (operand.kind == Operand::Kind::coordinate) uses_coordinates_ = true;
      }
    }
  }

  /// Returns the results, which last until the next call. A later call will start at `upcoming`.
  const float* run(Voxel first, Index length, Voxel upcoming) {
    for (std::size_t input = 0; input < inputs_.size(); ++input)
      rows_[input] = row_of(input, first, length);
    for (int axis = 0; uses_coordinates_ && axis < 3; ++axis) {
      float* const places = block(program_.slots + axis);
      for (int x = 0; x < length; ++x)
        places[x] = static_cast<float>(static_cast<int>(first[axis]) + (axis == x_axis ? x : 0));
    }
    const float* constant = constants_.data();
    std::size_t fetched = 0;
    for (const Instruction& one : program_.instructions) {
      const Sources sources{source_of(one.first, constant), source_of(one.second, constant + 16),
                            source_of(one.third, constant + 32)};
      constant += 48;
      instruction_table.at(static_cast<std::size_t>(one.operation))(
          sources, length, block(one.result),
          fetched < rows_.size() ? row_to_fetch(fetched++, upcoming) : block(0));
    }
    return block(0);
  }

 private:
  float* block(Index number) { return &blocks_[number * block_length]; }

  Source source_of(const Operand& operand, const float* constant) {
    if (operand.kind == Operand::Kind::constant) return {constant, 0};
    if (operand.kind == Operand::Kind::input) return {rows_[operand.index], 1};
    return {block(operand.index + (operand.kind == Operand::Kind::slot ? 0 : program_.slots)), 1};
  }

  const float* row_to_fetch(std::size_t index, Voxel first) {
    const LinedUpView& input = inputs_[index];
    const bool is_row = input.map.step.x == 1 && input.covered.contains(first);
    return is_row ? input.view.at(input.map.source_of(first)) : block(0);
  }

  /// Only a row that runs backward, or that the input does not wholly cover, is copied.
  const float* row_of(std::size_t index, Voxel first, Index length) {
    const LinedUpView& input = inputs_[index];
    const Box row = overlap({first, first + Voxel{length, 1, 1}}, input.covered);
    const float* const source =
        row.empty() ? nullptr : input.view.at(input.map.source_of(row.begin));
    if (row.volume() == length && input.map.step.x == 1) return source;
    float* const copy = block(program_.slots + 3 + static_cast<Index>(index));
    const bool is_one_value = row.volume() == length && input.map.step.x == 0;
    std::fill_n(copy, length, is_one_value ? *source : blank);
    if (is_one_value) return copy;
    for (Index x = 0; x < row.volume(); ++x)
      copy[row.begin.x - first.x + x] = source[x * input.map.step.x];
    return copy;
  }

  const Program& program_;
  std::span<const LinedUpView> inputs_;
  RawVector<float> blocks_;  ///< These are the slots, then x, y and z, then copies of the inputs.
  RawVector<float> constants_;
  std::vector<const float*> rows_;
  bool uses_coordinates_ = false;
};

/// Returns the first voxel of a piece's next block. After the last block, the first comes again.
Voxel block_after(Voxel at, const Box& piece) {
  for (const int axis : memory_order) {
    at[axis] += axis == x_axis ? block_length : 1;
    if (at[axis] < piece.end[axis]) break;
    at[axis] = piece.begin[axis];
  }
  return at;
}

void evaluate_piece(const Program& program, std::span<const LinedUpView> inputs, const Box& piece,
                    const VoxelTarget& target) {
  Interpreter interpreter(program, inputs);
  const bool stays_in_cache = target.stored.volume() <= cached_target_voxels;
  const Voxel shape = piece.shape();
  Voxel at = piece.begin;
  for (Index left = ceil_div(shape.x, block_length) * shape.y * shape.z; left > 0; --left) {
    const Voxel next = block_after(at, piece);
    const Index length = lesser(block_length, piece.end.x - at.x);
    const float* const results = interpreter.run(at, length, block_after(next, piece));
    if (stays_in_cache) {
      std::copy_n(results, length, target.at(at));
    } else {
      write_row(StoredRow{results}, length, target.at(at));
    }
    at = next;
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(evaluate_piece);

void evaluate(ThreadPool& pool, const Program& program, std::span<const LinedUpView> inputs,
              const Box& chunk, const VoxelTarget& target) {
  const std::vector<Box> pieces =
      cut_into_pieces(chunk, clamped<Index>(chunk.volume() / (8 * pool.size()), 1 << 12, 1 << 19));
  pool.for_each(std::ssize(pieces), [&](Index index, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(evaluate_piece)(program, inputs, pieces[index], target);
  });
}

const KernelRegistration evaluate_form(kernel::evaluate, evaluate);

}  // namespace
}  // namespace teravox::cpu
#endif
