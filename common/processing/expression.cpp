// What is worked out from an expression's tree. expression_parser.cpp builds it.

#include "common/processing/expression.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace teravox {
namespace {

/// Computes the operand that needs the most slots first, as Sethi and Ullman do. The slots then
/// grow only with the logarithm of an expression's size.
class Compiler {
 public:
  explicit Compiler(const std::vector<Expression::Node>& nodes) : nodes_(nodes) {
    for (const Expression::Node& node : nodes) {
      int slots = 0;
      int held = 0;
      for (const std::size_t place : order_of(node)) {
        if (const int own = slots_[node.operands[place]]; own > 0)
          slots = greater(slots, held++ + own);
      }
      slots_.push_back(node.kind == Operand::Kind::slot ? greater(1, slots) : 0);
    }
  }

  Program compile() {
    const Operand result = emit(static_cast<int>(nodes_.size()) - 1, 0);
    if (result.kind != Operand::Kind::slot)
      program_.instructions.push_back({Operator::copy, 0, result, {}, {}});
    program_.slots = greater(1, slots_.back());
    return program_;
  }

 private:
  [[nodiscard]] std::vector<std::size_t> order_of(const Expression::Node& node) const {
    std::vector<std::size_t> order(node.operands.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t place) { return slots_[node.operands[place]]; });
    return order;
  }

  Operand emit(int index, int slot) {
    const Expression::Node& node = nodes_[index];
    if (node.kind != Operand::Kind::slot)
      return {node.kind, node.index, static_cast<float>(node.value)};
    std::array<Operand, 3> operands;
    int free_slot = slot;
    for (const std::size_t place : order_of(node)) {
      operands.at(place) = emit(node.operands[place], free_slot);
      if (operands.at(place).kind == Operand::Kind::slot) ++free_slot;
    }
    program_.instructions.push_back({node.operation, slot, operands[0], operands[1], operands[2]});
    return {Operand::Kind::slot, slot};
  }

  const std::vector<Expression::Node>& nodes_;
  std::vector<int> slots_;
  Program program_;
};

/// A number has no power, since it takes the unit of whatever it is added to. NaN is unknown.
using UnitPower = std::optional<double>;

UnitPower shared_power(UnitPower a, UnitPower b) {
  if (!a || !b) return a ? a : b;
  return *a == *b ? *a : std::nan("");
}

UnitPower power_of_result(Operator operation, const std::array<UnitPower, 3>& of,
                          const Expression::Node& last_operand) {
  const double first = of[0].value_or(0);
  // clang-format off
  switch (operation) {
    case Operator::copy: case Operator::negate: case Operator::abs: return of[0];
    case Operator::add: case Operator::subtract: case Operator::hypot:
    case Operator::minimum: case Operator::maximum: return shared_power(of[0], of[1]);
    case Operator::where: return shared_power(of[1], of[2]);
    case Operator::multiply: return first + of[1].value_or(0);
    case Operator::divide: return first - of[1].value_or(0);
    case Operator::square: return 2 * first;
    case Operator::sqrt: return first / 2;
    case Operator::power:
      return last_operand.kind == Operand::Kind::constant ? first * last_operand.value : 0;
    default: return 0;
  }
  // clang-format on
}

}  // namespace

bool Expression::uses(int input) const {
  return std::ranges::any_of(nodes, [input](const Node& node) {
    return node.kind == Operand::Kind::input && node.index == input;
  });
}

std::optional<double> Expression::power_of_unit() const {
  std::vector<UnitPower> powers;
  for (const Node& node : nodes) {
    std::array<UnitPower, 3> of;
    std::ranges::transform(node.operands, of.begin(), [&](int operand) { return powers[operand]; });
    powers.emplace_back();
    if (node.kind == Operand::Kind::input) powers.back() = 1;
    if (node.kind == Operand::Kind::slot)
      powers.back() = power_of_result(node.operation, of, nodes[node.operands.back()]);
  }
  return powers.back() && !std::isnan(*powers.back()) ? powers.back() : std::nullopt;
}

Program Expression::compiled() const { return Compiler(nodes).compile(); }

}  // namespace teravox
