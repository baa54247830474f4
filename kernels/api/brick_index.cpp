#include "kernels/api/brick_index.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/api/device_buffer.hpp"

namespace teravox {
namespace {

/// Interleaves the low 19 bits of each coordinate.
std::uint64_t morton_code(Voxel brick) {
  const auto spread = [](Index coordinate) {
    auto bits = static_cast<std::uint64_t>(coordinate) & 0x7ffffU;
    bits = (bits | bits << 32U) & 0x1f00000000ffffU;
    bits = (bits | bits << 16U) & 0x1f0000ff0000ffU;
    bits = (bits | bits << 8U) & 0x100f00f00f00f00fU;
    bits = (bits | bits << 4U) & 0x10c30c30c30c30c3U;
    return (bits | bits << 2U) & 0x1249249249249249U;
  };
  return spread(brick.x) | spread(brick.y) << 1U | spread(brick.z) << 2U;
}

/// The bricks that are not all blank. Neighbours in space stay together, but those that span far
/// more than the noise does come last, so that a search for signal visits few leaves.
std::vector<std::uint32_t> packing_order(const Box& bricks, const std::vector<ValueRange>& ranges) {
  std::vector<float> spans;
  for (const ValueRange range : ranges) {
    if (!range.empty()) spans.push_back(range.max - range.min);
  }
  if (spans.empty()) return {};
  std::ranges::nth_element(spans, spans.begin() + std::ssize(spans) / 2);
  const float typical = spans[spans.size() / 2];

  std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed;
  keyed.reserve(spans.size());
  for (std::uint32_t brick = 0; brick < ranges.size(); ++brick) {
    if (ranges[brick].empty()) continue;
    std::uint64_t rank = 0;
    for (const float factor : {1.15F, 1.4F, 2.0F, 8.0F})
      rank += ranges[brick].max - ranges[brick].min > factor * typical ? 1 : 0;
    keyed.emplace_back(rank << 60U | morton_code(bricks.voxel_at(brick)), brick);
  }
  std::ranges::sort(keyed);
  std::vector<std::uint32_t> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), [](const auto& pair) { return pair.second; });
  return order;
}

Vec<std::uint32_t> narrowed(Voxel brick) {
  return {static_cast<std::uint32_t>(brick.x), static_cast<std::uint32_t>(brick.y),
          static_cast<std::uint32_t>(brick.z)};
}

KeyBox hull_of(std::span<const KeyBox> boxes) {
  KeyBox all;
  for (const KeyBox& box : boxes) {
    for (const int axis : memory_order) {
      all.low[axis] = lesser(all.low[axis], box.low[axis]);
      all.high[axis] = greater(all.high[axis], box.high[axis]);
    }
    all.least = lesser(all.least, box.least);
    all.most = greater(all.most, box.most);
  }
  return all;
}

/// Pads each level to whole nodes with entries that meet nothing, and adds the next.
void add_levels(std::vector<KeyBox>& entries) {
  constexpr std::size_t degree = RangeTree::degree;
  for (std::size_t start = 0;;) {
    const std::size_t end = (entries.size() + degree - 1) / degree * degree;
    entries.resize(end);
    if (end - start <= degree) return;
    for (; start < end; start += degree) entries.push_back(hull_of({&entries[start], degree}));
  }
}

}  // namespace

BrickIndex::BrickIndex(Device& device, const Box& stored, const ValueRange* ranges)
    : device_(device), grid_{stored} {
  const std::vector<ValueRange> values = download(device, ranges, grid_.bricks().volume());
  bricks_ = packing_order(grid_.bricks(), values);
  std::vector<KeyBox> entries;
  entries.reserve(bricks_.size() + bricks_.size() / 64);
  for (const std::uint32_t brick : bricks_) {
    const auto place = narrowed(grid_.bricks().voxel_at(brick));
    entries.push_back({place, place, order_key(values[brick].min), order_key(values[brick].max)});
  }
  add_levels(entries);

  std::vector<std::uint32_t> planes(8 * entries.size());
  for (std::size_t entry = 0; entry < entries.size(); ++entry) {
    const KeyBox& box = entries[entry];
    const std::array bounds{box.low.x, box.high.x, box.low.y, box.high.y,
                            box.low.z, box.high.z, box.least, box.most};
    for (std::size_t plane = 0; plane < bounds.size(); ++plane)
      planes[plane * entries.size() + entry] = bounds[plane];
  }
  planes_ = {device, planes};
  tree_ = {planes_.data(), std::ssize(entries), ceil_div(std::ssize(bricks_), RangeTree::degree)};
}

std::vector<BrickIndex::Piece> BrickIndex::search(std::span<const Box> boxes,
                                                  ValueRange values) const {
  // A large box is shared out, so that one block does not scan all the leaves.
  constexpr Index bricks_per_task = Index{16} * RangeTree::degree;
  std::vector<SearchTask> tasks;
  std::vector<Index> box_of_task;
  Index most_hits = 0;
  for (Index box = 0; box < std::ssize(boxes); ++box) {
    const Box voxels = overlap(boxes[box], grid_.stored);
    if (voxels.empty()) continue;
    const Box bricks = grid_.bricks_of(voxels);
    most_hits += bricks.volume();
    const KeyBox keys{narrowed(bricks.begin), narrowed(bricks.end - Voxel{1, 1, 1}),
                      order_key(values.min), order_key(values.max)};
    const Index parts = lesser(tree_.leaves, ceil_div(bricks.volume(), bricks_per_task));
    for (Index part = 0; part < parts; ++part)
      tasks.push_back({keys, Range{0, tree_.leaves}.share(part, parts)});
    box_of_task.resize(tasks.size(), box);
  }

  RawVector<SearchHit> hits = kernel::search_tree(device_, tree_, tasks, most_hits);
  for (SearchHit& hit : hits)
    hit = {static_cast<std::uint32_t>(box_of_task[hit.task]), bricks_[hit.entry]};
  std::ranges::sort(hits, {},
                    [](SearchHit hit) { return std::uint64_t{hit.task} << 32U | hit.entry; });
  std::vector<Piece> pieces;
  pieces.reserve(hits.size());
  for (const auto [box, brick] : hits) {
    const Voxel place = grid_.bricks().voxel_at(brick);
    pieces.push_back(
        {box, overlap(overlap(grid_.voxels_of({place, place + Voxel{1, 1, 1}}), grid_.stored),
                      boxes[box])});
  }
  return pieces;
}

}  // namespace teravox
