#include "tests/emulator/journal.hpp"

#include <cstdlib>
#include <fstream>

namespace emulator {

void record(int card, const char* event, std::size_t bytes) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it.
  static const char* const path = std::getenv("TERAVOX_EMULATED_JOURNAL");
  if (path == nullptr) return;
  static std::ofstream journal(path, std::ios::app);
  journal << card << ' ' << event << ' ' << bytes << '\n' << std::flush;
}

}  // namespace emulator
