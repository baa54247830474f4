// Describes a cube by header cards that come from a caller, and not from a file.

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/fits_beams.hpp"
#include "common/formats/cubes/fits_metadata.hpp"

namespace teravox {
namespace {

bool describes_storage(std::string_view key) {
  return key.starts_with("NAXIS") ||
         is_among(key, {"SIMPLE", "XTENSION", "BITPIX", "EXTEND", "PCOUNT", "GCOUNT", "BSCALE",
                        "BZERO", "BLANK", "CHECKSUM", "DATASUM"});
}

/// Returns the number of axes that the cards speak of, or that the shape needs if that is more.
int axes_for(const HeaderCards& header, Voxel shape) {
  for (int axis = most_axes - 1; axis >= 2; --axis) {
    for (const char* stem : {"CTYPE", "CRVAL", "CDELT", "CRPIX"}) {
      if (!header.text(axis_key(stem, axis)).empty()) return axis + 1;
    }
  }
  return shape.z > 1 ? 3 : 2;
}

/// Gives the header these lengths, and chooses its axes as a file's are chosen.
WorldAxes axes_with(HeaderCards& header, const std::vector<Index>& lengths,
                    std::vector<std::string>& warnings) {
  header.set_integer("NAXIS", std::ssize(lengths));
  for (int axis = 0; axis < std::ssize(lengths); ++axis)
    header.set_integer(axis_key("NAXIS", axis), lengths[axis]);
  WorldAxes axes{standard_coordinates(header), {}};
  axes.map = map_axes(axes.coordinates.cards, lengths, "", warnings);
  return axes;
}

void check_cards_and_shape(const std::string& cards, Voxel shape, const std::string& name) {
  if (cards.size() > most_header_bytes)
    throw Error(name + ": the header is beyond the limit of 4 MiB; leave out its history");
  if (cards.size() % fits_card_bytes != 0 || cards.find('\n') != std::string::npos)
    throw Error(name + ": a header is made of cards of 80 characters, with nothing between them");
  const std::vector<Index> lengths{shape.x, shape.y, shape.z};
  if (std::ranges::min(lengths) < 1 || !is_possible_size(lengths))
    throw Error(fmt::format("{}: no cube can have {} voxels", name, shape_text(shape)));
}

}  // namespace

CubeMetadata metadata_from_cards(const std::string& cards, Voxel shape, const std::string& name) {
  check_cards_and_shape(cards, shape, name);
  HeaderCards header = HeaderCards(cards).only(std::not_fn(describes_storage));
  std::vector<Index> lengths(static_cast<std::size_t>(axes_for(header, shape)), 1);
  std::vector<std::string> warnings;
  // The axes must be chosen before it is known which of them gets which length.
  const AxisMap chosen = axes_with(header, lengths, warnings).map;
  for (const int axis : memory_order) {
    if (chosen.file_axes[axis] != AxisMap::none) lengths[chosen.file_axes[axis]] = shape[axis];
  }
  WorldAxes axes = axes_with(header, lengths, warnings);
  if (axes.map.shape() != shape) {
    throw Error(fmt::format(
        "{}: the header has too few axes for {} voxels, since a Stokes axis has only one plane; "
        "give one Stokes plane at a time",
        name, shape_text(shape)));
  }
  CubeMetadata cube = metadata_of_axes(std::move(axes), header);
  cube.name = name;
  cube.warnings = warnings;
  cube.beams = beams_in_header(header, cube.box.along(z_axis));
  cube.file_header = std::make_shared<HeaderCards>(std::move(header));
  return cube;
}

}  // namespace teravox
