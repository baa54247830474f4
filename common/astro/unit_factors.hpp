// Takes the text of a unit apart. The meaning of its words is left to units.hpp.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace teravox {

/// "1e-3 km/s" is the number 0.001, the word km to the power 1, and s to the power -1.
struct UnitFactors {
  struct Factor {
    std::string word;
    double power;
  };

  double number = 1;
  std::vector<Factor> factors;
};

/// Returns nothing if the text is not a product of words and numbers.
std::optional<UnitFactors> factors_of(std::string_view text);

}  // namespace teravox
