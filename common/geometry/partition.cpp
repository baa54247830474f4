#include "common/geometry/partition.hpp"

namespace teravox {
namespace {

/// The longest axis, except that x must be over twice as long: cutting it shortens every read.
int axis_to_cut(Voxel shape) {
  const int other = shape.z >= shape.y ? z_axis : y_axis;
  return shape.x > 2 * shape[other] || shape[other] <= 1 ? x_axis : other;
}

}  // namespace

Partition::Partition(const Box& whole, int clients)
    : whole_(whole),
      parts_(static_cast<std::size_t>(clients)),
      cut_axes_(static_cast<std::size_t>(clients)) {
  divide(whole, 0, clients);
}

Box Partition::stored(int client) const {
  return owned(client).empty() ? Box{} : overlap(owned(client).grown(1), whole_);
}

std::vector<int> Partition::front_to_back(Point direction) const {
  std::vector<int> order;
  visit(direction, 0, clients(), order);
  return order;
}

void Partition::divide(const Box& box, int first, int count) {
  if (count == 1) {
    parts_[first] = box;
    return;
  }
  const int lower = count / 2;
  const int axis = axis_to_cut(box.shape());
  const Range range = box.along(axis);
  const Index cut = range.begin + (range.size() * lower + count / 2) / count;
  cut_axes_[first + lower] = axis;
  divide(box.with(axis, {range.begin, cut}), first, lower);
  divide(box.with(axis, {cut, range.end}), first + lower, count - lower);
}

void Partition::visit(Point direction, int first, int count, std::vector<int>& order) const {
  if (count == 1) {
    order.push_back(first);
    return;
  }
  const int lower = count / 2;
  const bool lower_is_nearer = direction[cut_axes_[first + lower]] >= 0;
  if (lower_is_nearer) visit(direction, first, lower, order);
  visit(direction, first + lower, count - lower, order);
  if (!lower_is_nearer) visit(direction, first, lower, order);
}

}  // namespace teravox
