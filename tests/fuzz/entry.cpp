// The two functions that libFuzzer calls.

#include <filesystem>
#include <fstream>

#include "common/base/error.hpp"
#include "tests/fuzz/target.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.

/// Writes the seeds into the corpus, which is the last argument. That may instead be one input.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const std::filesystem::path corpus = (*arguments)[*count - 1];
  if (corpus.native().starts_with('-') || std::filesystem::is_regular_file(corpus)) return 0;
  std::filesystem::create_directories(corpus);
  int number = 0;
  for (const std::string& seed : teravox::fuzz::seeds())
    std::ofstream(corpus / ("seed-" + std::to_string(number++))) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    teravox::fuzz::try_input({bytes, size});
  } catch (const teravox::Error& error) {
    teravox::fuzz::require(!std::string_view(error.what()).starts_with("internal error"),
                           error.what());
  }
  return 0;
}

// NOLINTEND(readability-identifier-naming)
