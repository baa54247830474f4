// Fuzzes the expressions of calc: whatever parses must compile to a program with its tree's value.

#include <array>

#include "common/processing/expression.hpp"
#include "tests/fuzz/target.hpp"

namespace teravox::fuzz {
namespace {

float leaf_value(Operand::Kind kind, int index, float constant) {
  if (kind == Operand::Kind::constant) return constant;
  return static_cast<float>(index) + (kind == Operand::Kind::input ? -0.75F : 2.0F);
}

float value_of_tree(const Expression& expression) {
  std::vector<float> values;
  for (const Expression::Node& node : expression.nodes) {
    std::array<float, 3> of{};
    for (std::size_t place = 0; place < node.operands.size(); ++place)
      of.at(place) = values.at(node.operands[place]);
    // A number that was folded into another may be beyond the range of a float.
    const auto constant = static_cast<float>(std::abs(node.value) > FLT_MAX ? 0 : node.value);
    values.push_back(node.kind == Operand::Kind::slot
                         ? result_of(node.operation, of[0], of[1], of[2])
                         : leaf_value(node.kind, node.index, constant));
  }
  return values.back();
}

float value_of_program(const Program& program) {
  std::vector<float> slots(static_cast<std::size_t>(program.slots));
  const auto value = [&](const Operand& operand) {
    return operand.kind == Operand::Kind::slot
               ? slots.at(operand.index)
               : leaf_value(operand.kind, operand.index, operand.value);
  };
  for (const Instruction& one : program.instructions)
    slots.at(one.result) =
        result_of(one.operation, value(one.first), value(one.second), value(one.third));
  return slots.at(0);
}

}  // namespace

std::vector<std::string> seeds() {
  return {"where(b > 0.1, a / b, nan)", "-a ** 2 + 2 ** -b * .5e1",
          "(0 < x <= y) & ~isnan(a) | (z != 3)",
          "hypot(abs(a), exp(b)) - atan2(sqrt(x), log(y) * log10(z))",
          "minimum(a + 1, maximum(b * 2, (x - y) * (a - b)))\n== 1"};
}

void try_input(const std::string& bytes) {
  const Expression expression = Expression::parse(bytes, {"a", "b"});
  static_cast<void>(expression.power_of_unit());
  const Program program = expression.compiled();
  require(program.slots <= Program::most_slots, "a program fits in a GPU's shared memory");
  require(std::ssize(program.instructions) <= Expression::most_operations, "a program is short");
  const float wanted = value_of_tree(expression);
  const float got = value_of_program(program);
  require(got == wanted || (is_blank(got) && is_blank(wanted)), "a program has its tree's value");
}

}  // namespace teravox::fuzz
