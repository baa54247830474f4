#include "viewer/figures/outlines.hpp"

#include "common/regions/projection.hpp"

namespace teravox::figures {

CubeMetadata metadata_for_regions(const CubeFacts& facts, const std::string& cube_name) {
  CubeMetadata cube;
  cube.name = cube_name;
  cube.box = cube.grid = facts.box();
  cube.wcs = facts.wcs();
  cube.file_header = std::make_shared<HeaderCards>(facts.header().cards());
  return cube;
}

std::vector<Outline> outlines_of(const RegionToOutline& region, const CubeFacts& facts,
                                 std::vector<std::string>& warnings) {
  const CubeMetadata cube = metadata_for_regions(facts, region.cube_name);
  const Region shapes = parse_region(region.text);
  const RegionTarget target{cube, cube.box, region.frame,
                            [&](const std::string& warning) { warnings.push_back(warning); }};
  RegionProjection projection(shapes, target);
  std::vector<Outline> outlines;
  outlines.reserve(shapes.shapes.size());
  for (const RegionShape& shape : shapes.shapes)
    outlines.push_back(
        {projection.outline_of(shape, region.tolerance_pixels), shown(shape.label), !shape.adds});
  return outlines;
}

}  // namespace teravox::figures
