#include "common/formats/settings/region_file.hpp"

#include <array>
#include <filesystem>
#include <fstream>

#include "common/base/text.hpp"
#include "common/formats/settings/text_file.hpp"
#include "common/regions/region.hpp"

namespace teravox {
namespace {

/// Every shape has a bracket or a blank. So may the name of a file that is missing.
bool looks_like_region_text(const std::string& given) {
  const std::string extension = lower_case(std::filesystem::path(given).extension().string());
  return given.find_first_of("([;\n ") != std::string::npos && !given.starts_with('/') &&
         !is_among(extension, {".reg", ".crtf", ".ds9", ".txt"});
}

/// A pipe has no size, so this reads until the limit is passed.
std::string region_file_bytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file.is_open()) throw Error("cannot read the file: " + errno_text());
  std::string bytes;
  std::array<char, 1U << 16U> block{};
  while (file && std::ssize(bytes) <= 2 * most_region_bytes + 2)
    bytes.append(block.data(), file.read(block.data(), block.size()).gcount());
  if (file.bad()) throw Error("cannot read the file: " + errno_text());
  return bytes;
}

}  // namespace

std::string read_region(const std::string& path_or_text) {
  if (path_or_text.empty()) throw Error("the value is empty", Fault::usage);
  std::error_code ignored;
  const bool is_typed =
      !std::filesystem::exists(path_or_text, ignored) && looks_like_region_text(path_or_text);
  try {
    std::string text = decoded_text(is_typed ? path_or_text : region_file_bytes(path_or_text));
    parse_region(text);
    return text;
  } catch (const Error& error) {
    throw is_typed ? Error(error.what(), Fault::usage) : Error(path_or_text + ": " + error.what());
  }
}

}  // namespace teravox
