// Writes shapes as DS9 or CRTF text that parse_region() reads as the same shapes.
#pragma once

#include <span>

#include "common/regions/region.hpp"

namespace teravox {

enum class RegionFormat : std::uint8_t { ds9, crtf };

/// Returns a shape's usual name, such as "circle" or "annulus".
std::string kind_name(const RegionShape& shape);

/// Throws, naming the shape, if the format cannot hold one of them.
std::string region_text(std::span<const RegionShape> shapes, RegionFormat format);
/// Takes DS9's format unless a shape needs CRTF.
std::string region_text(std::span<const RegionShape> shapes);

}  // namespace teravox
