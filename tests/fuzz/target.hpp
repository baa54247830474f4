// What each file in this folder defines. docs/internals/testing.md says how to run them.
#pragma once

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

namespace teravox::fuzz {

std::vector<std::string> seeds();

/// May throw an Error, since a refusal is a good outcome. Any other exception is a fault.
void try_input(const std::string& bytes);

inline void require(bool holds, const std::string& what) {
  if (holds) return;
  std::cerr << "wrong: " << what << '\n';
  std::abort();
}

}  // namespace teravox::fuzz
