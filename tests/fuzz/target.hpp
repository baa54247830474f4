// The functions that each fuzz target defines. docs/internals/testing.md says how to run them.
#pragma once

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

namespace teravox::fuzz {

std::vector<std::string> seeds();

/// This may throw an Error, since refusing bad input is correct. Any other exception is a bug.
void try_input(const std::string& bytes);

inline void require(bool holds, const std::string& what) {
  if (holds) return;
  std::cerr << "wrong: " << what << '\n';
  std::abort();
}

}  // namespace teravox::fuzz
