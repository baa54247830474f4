#include "common/regions/region.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/regions/region_reader.hpp"

namespace teravox {
namespace {

/// CRTF that is typed has no heading, but only its shapes have square brackets.
bool is_crtf(std::string_view text) {
  while (!text.empty()) {
    const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(lesser(text.size(), whole.size() + 1));
    const std::string line = lower_case(trimmed(whole));
    if (line.starts_with("#crtf")) return true;
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t mark = line.find_first_of("[(#{");
    if (mark != std::string::npos && line[mark] == '[') return true;
    if (!line.starts_with("global")) return false;
  }
  return false;
}

}  // namespace

std::string TextPlace::remark(const std::string& cause) const {
  return fmt::format("line {}, column {}: {}", line, column, cause);
}

Region parse_region(std::string_view text) {
  if (std::ssize(text) > most_region_bytes)
    throw Error(fmt::format("a region may have at most {}; use a --mask for so intricate a one",
                            size_text(most_region_bytes)));
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (text.starts_with("SIMPLE  ="))
    throw Error("this is a FITS file; give DS9 or CRTF text, or give an image as a --mask");
  RegionReader reader(text);
  is_crtf(text) ? read_crtf(reader) : read_ds9(reader);
  if (reader.region.shapes.empty())
    throw Error("there is no shape; points, text and annotations do not count");
  return std::move(reader.region);
}

}  // namespace teravox
