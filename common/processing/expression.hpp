// The expressions of calc: their text, their tree, and the program that computes them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/processing/program.hpp"

namespace teravox {

struct Expression {
  static constexpr std::size_t most_bytes = 65536;
  static constexpr int most_operations = 1000;
  static constexpr int most_depth = 100;
  static constexpr int most_inputs = 64;

  struct Node {
    Operand::Kind kind = Operand::Kind::slot;  ///< A node that is computed has the kind `slot`.
    Operator operation = Operator::copy;
    std::vector<int> operands = {};  ///< These are earlier nodes.
    int index = 0;                   ///< This numbers the input or the axis.
    double value = 0;
    int operations = 0;  ///< This counts those of the node and of all below it.
  };

  /// The last node is the whole expression. Parts made only of numbers are worked out already, in
  /// double precision.
  std::vector<Node> nodes;
  std::vector<std::string> warnings;

  /// `names` are those of the inputs. Throws a usage Error that gives the line and the column.
  static Expression parse(std::string_view text, const std::vector<std::string>& names);
  /// Says whether an input may have this name, which the language's own words may not be.
  static bool is_free_name(std::string_view name);

  [[nodiscard]] bool uses(int input) const;
  /// Returns the power to which the result has the inputs' unit, if they all have the same one: 1
  /// for a sum and 0 for a ratio. Returns nothing if that cannot be told.
  [[nodiscard]] std::optional<double> power_of_unit() const;
  [[nodiscard]] Program compiled() const;
};

}  // namespace teravox
