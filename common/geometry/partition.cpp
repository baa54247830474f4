#include "common/geometry/partition.hpp"

#include <bit>

namespace teravox {

namespace {

/// The longest axis, except that x must be over twice as long: cutting it shortens every read.
int axis_to_cut(Voxel shape) {
  const int other = shape.z >= shape.y ? z_axis : y_axis;
  return shape.x > 2 * shape[other] || shape[other] <= 1 ? x_axis : other;
}

/// Splits within the middle third, at the roundest number there in binary. So where every node has
/// 2, 4 or 8 clients, those of a node are a subtree.
std::pair<Subtree, Subtree> lower_and_upper(Subtree clients) {
  const auto least = static_cast<unsigned>(clients.first + (clients.count + 2) / 3);
  const auto most = static_cast<unsigned>(clients.first + 2 * clients.count / 3);
  const auto split = static_cast<int>(most & ~(std::bit_floor((least - 1) ^ most) - 1));
  return {{clients.first, split - clients.first}, {split, clients.first + clients.count - split}};
}

}  // namespace

Partition::Partition(const Box& whole, int clients)
    : whole_(whole),
      divided_(whole),
      parts_(static_cast<std::size_t>(clients)),
      cut_axes_(static_cast<std::size_t>(clients)) {
  divide(whole, {0, clients});
}

Partition Partition::coarsened(const Coarsening& coarsening) const {
  Partition coarse = *this;
  coarse.whole_ = coarsening.coarse();
  for (Box& part : coarse.parts_) part = coarsening.coarse_of(part);
  return coarse;
}

Partition Partition::cut_to(const Box& box) const {
  Partition cut = *this;
  cut.whole_ = box;
  for (Box& part : cut.parts_) {
    for (const int axis : memory_order) {
      part.begin[axis] = clamped(part.begin[axis], box.begin[axis], box.end[axis]);
      part.end[axis] = clamped(part.end[axis], box.begin[axis], box.end[axis]);
    }
  }
  return cut;
}

int Partition::owner_of(Voxel voxel) const {
  Subtree some{0, clients()};
  while (some.count > 1) {
    const auto [lower, upper] = lower_and_upper(some);
    const int axis = cut_axes_[upper.first];
    some = voxel[axis] < parts_[upper.first].begin[axis] ? lower : upper;
  }
  return some.first;
}

Box Partition::stored(int client) const {
  return owned(client).empty() ? Box{} : overlap(owned(client).grown(1), whole_);
}

std::pair<Subtree, Subtree> Partition::near_and_far(Point direction, Subtree clients) const {
  const auto [lower, upper] = lower_and_upper(clients);
  return direction[cut_axes_[upper.first]] >= 0 ? std::pair(lower, upper) : std::pair(upper, lower);
}

Index Partition::bytes_needed() const {
  Index bytes = 0;
  for (int client = 0; client < clients(); ++client) bytes += bytes_needed(client);
  return bytes;
}

std::vector<int> Partition::front_to_back(Point direction, Subtree clients) const {
  std::vector<int> order;
  for (std::vector<Subtree> left{clients}; !left.empty();) {
    const Subtree next = left.back();
    left.pop_back();
    if (next.count == 1) {
      order.push_back(next.first);
      continue;
    }
    const auto [near, far] = near_and_far(direction, next);
    left.insert(left.end(), {far, near});
  }
  return order;
}

void Partition::divide(const Box& box, Subtree clients) {
  if (clients.count == 1) {
    parts_[clients.first] = box;
    return;
  }
  const auto [lower, upper] = lower_and_upper(clients);
  const int axis = axis_to_cut(box.shape());
  const Range range = box.along(axis);
  const Index cut = range.begin + (range.size() * lower.count + clients.count / 2) / clients.count;
  cut_axes_[upper.first] = axis;
  divide(box.with(axis, {range.begin, cut}), lower);
  divide(box.with(axis, {cut, range.end}), upper);
}

}  // namespace teravox
