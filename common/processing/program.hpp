// An expression of calc as a list of instructions, and what each operator means.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

enum class Operator : std::uint8_t {
  // These take one operand.
  copy,
  negate,
  logical_not,
  abs,
  square,
  sqrt,
  exp,
  log,
  log10,
  isnan,
  // These take two.
  add,
  subtract,
  multiply,
  divide,
  power,
  hypot,
  atan2,
  minimum,
  maximum,
  less,
  less_or_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
  // This takes three.
  where,
};

TERAVOX_HOST_DEVICE constexpr int operands_of(Operator operation) {
  if (operation == Operator::where) return 3;
  return operation < Operator::add ? 1 : 2;
}

struct Operand {
  enum class Kind : std::uint8_t { constant, input, coordinate, slot };

  Kind kind = Kind::constant;
  int index = 0;  ///< This numbers the input, the axis or the slot.
  float value = 0;
};

struct Instruction {
  Operator operation = Operator::copy;
  int result = 0;  ///< This slot may also be an operand.
  Operand first;
  Operand second;
  Operand third;
};

/// A slot holds one intermediate result. The program's result is left in slot 0.
struct Program {
  /// No expression within the parser's limits needs more.
  static constexpr int most_slots = 12;

  std::vector<Instruction> instructions;
  int slots = 0;
};

/// The result may be infinite. Neither operand is blank.
template <class Real>
TERAVOX_HOST_DEVICE Real plain_result(Operator operation, Real a, Real b) {
  // clang-format off
  switch (operation) {
    case Operator::negate: return -a;
    case Operator::logical_not: return a == 0;
    case Operator::abs: return std::fabs(a);
    case Operator::square: return a * a;
    case Operator::sqrt: return std::sqrt(a);
    case Operator::exp: return std::exp(a);
    case Operator::log: return std::log(a);
    case Operator::log10: return std::log10(a);
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: return a * b;
    case Operator::divide: return a / b;
    case Operator::power: return std::pow(a, b);
    case Operator::hypot: return std::hypot(a, b);
    case Operator::atan2: return std::atan2(a, b);
    case Operator::minimum: return lesser(a, b);
    case Operator::maximum: return greater(a, b);
    case Operator::less: return a < b;
    case Operator::less_or_equal: return a <= b;
    case Operator::equal: return a == b;
    case Operator::not_equal: return a != b;
    case Operator::logical_and: return a != 0 && b != 0;
    case Operator::logical_or: return a != 0 || b != 0;
    default: return a;
  }
  // clang-format on
}

/// Applies an operator with the rules for blanks. Operands that it does not take must be 0.
template <class Real>
TERAVOX_HOST_DEVICE Real result_of(Operator operation, Real a, Real b, Real c) {
  if (operation == Operator::isnan) return std::isnan(a);
  if (std::isnan(a)) return blank;
  if (operation == Operator::where) return a != 0 ? b : c;
  if (std::isnan(b)) return blank;
  const Real result = plain_result(operation, a, b);
  return std::fabs(result) < Real{infinity} ? result : Real{blank};
}

}  // namespace teravox
