#include "kernels/api/finder.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

/// A GPU's thread takes one word, and a CPU's a stretch of a row.
constexpr Index words_per_item = ceil_div(places_per_item, BitMask::word_bits);

TERAVOX_HOST_DEVICE Range words_of_item(Index item, Range words) {
  return overlap({words.begin + item * words_per_item, words.begin + (item + 1) * words_per_item},
                 words);
}

Box items_of(const Box& words) {
  return words.with(x_axis, {0, ceil_div(words.shape().x, words_per_item)});
}

struct MarkBeyond {
  VoxelView view;
  Box chunk;
  float threshold;
  BitMask mask;

  TERAVOX_HOST_DEVICE void operator()(Voxel item) const {
    const float* const row = view.at({chunk.begin.x, item.y, item.z});
    const Range words = words_of_item(item.x, mask.words_of(chunk).along(x_axis));
    for (Voxel word{words.begin, item.y, item.z}; word.x < words.end; ++word.x) {
      const Index first = mask.first_x(word) - chunk.begin.x;
      const Range columns =
          overlap(Range{first, first + BitMask::word_bits}, {0, chunk.end.x - chunk.begin.x});
      // Nearly every word is empty, and a loop of fixed length becomes vector code.
      if (columns.size() == BitMask::word_bits) {
        int beyond = 0;
        for (int bit = 0; bit < BitMask::word_bits; ++bit)
          beyond += fabsf(row[first + bit]) > threshold ? 1 : 0;
        if (beyond == 0) continue;
      }
      std::uint32_t bits = 0;
      for (Index x = columns.begin; x < columns.end; ++x)
        bits |= (fabsf(row[x]) > threshold ? 1U : 0U) << static_cast<unsigned>(x - first);
      mask.at(word) |= bits;
    }
  }
};

void mark_beyond(Resources& resources, const VoxelView& view, const Box& chunk, float threshold,
                 const BitMask& mask) {
  if (!chunk.empty())
    for_each_place(resources, items_of(mask.words_of(chunk)),
                   MarkBeyond{view, chunk, threshold, mask});
}

struct ReplaceMarked {
  BitMask mask;
  Range words;
  float size;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel item) const {
    const std::uint32_t* const row = &mask.at({0, item.y, item.z});
    const Range own = words_of_item(item.x, words);
    for (Index word = own.begin; word < own.end; ++word) {
      if (row[word] == 0) continue;
      float* value = target.at({mask.first_x({word, 0, 0}), item.y, item.z});
      for (std::uint32_t bits = row[word]; bits != 0; bits >>= 1U, ++value) {
        if ((bits & 1U) != 0) *value = copysignf(size, *value);
      }
    }
  }
};

void replace_marked(Resources& resources, const BitMask& mask, const Box& chunk, float size,
                    const VoxelTarget& target) {
  const Box words = mask.words_of(chunk);
  if (!chunk.empty())
    for_each_place(resources, items_of(words),
                   ReplaceMarked{mask, words.along(x_axis), size, target});
}

struct Clear {
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel voxel) const { *target.at(voxel) = 0; }
};

void clear_box(Resources& resources, const Box& chunk, const VoxelTarget& target) {
  for_each_place(resources, chunk, Clear{target});
}

const KernelRegistration mark_form(kernel::mark_beyond, mark_beyond);
const KernelRegistration replace_form(kernel::replace_marked, replace_marked);
const KernelRegistration clear_form(kernel::clear_box, clear_box);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
