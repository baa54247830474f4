// The options of query, isosurface and find.

#include "common/protocol/operations/find.pb.h"
#include "common/protocol/operations/isosurface.pb.h"
#include "common/protocol/operations/query.pb.h"
#include "viewer/options/shared_options.hpp"

namespace teravox {
namespace {

constexpr Index largest_count = std::numeric_limits<Index>::max();

void add_query(OptionTable<wire::QueryRequest>& table) {
  table.default_request().set_limit(1000);
  table.add("--min", TERAVOX_FIELD(min), syntax::number("V"), "The least value that counts");
  table.add("--max", TERAVOX_FIELD(max), syntax::number("V"), "The greatest");
  table.add("--limit", TERAVOX_FIELD(limit), syntax::whole_number("N", 0, largest_count),
            "List the first N voxels (default 1000). All are counted");
  table.include(TERAVOX_FIELD(cube), cube_options());
}

void add_isosurface(OptionTable<wire::IsosurfaceRequest>& table) {
  using wire::IsosurfaceRequest;
  table
      .add("--level", TERAVOX_FIELD(level), syntax::number("V"),
           "The surface encloses the voxels above this value")
      .needed("as in --level 0.01");
  table.add("--estimate", TERAVOX_FIELD(work),
            syntax::choice<IsosurfaceRequest::Work>({{"", IsosurfaceRequest::ESTIMATE}}),
            "Only predict the triangles");
  table.add("--max-triangles", TERAVOX_FIELD(most_triangles),
            syntax::whole_number("N", 1, largest_count),
            "Refuse to write a larger mesh (default 20000000)");
  table.include(TERAVOX_FIELD(cube), cube_options());
}

void add_find(OptionTable<wire::FindRequest>& table) {
  table.add("--threshold", TERAVOX_FIELD(threshold), syntax::number("SIGMA"),
            "Detect beyond this many times the noise (default 5)");
  table.add("--fwhms", TERAVOX_FIELD(fwhms), syntax::quantities("W,..."),
            "The Gaussians on the sky, in pixels or as angles (default 0,3,6)");
  table.add("--boxcars", TERAVOX_FIELD(boxcars), syntax::quantities("W,..."),
            "The odd widths along z, in channels or spectral units (default 0,3,7,15)");
  table.add("--replace", TERAVOX_FIELD(replacement), syntax::number("SIGMA"),
            "The size that detected voxels take before the next filter (default 2)");
  table.add("--min-size", TERAVOX_FIELD(least_size), syntax::counts(),
            "Drop detections under this many voxels along any axis (default 5,5,5)");
  table.include(TERAVOX_FIELD(noise), noise_options());
  table.add("--as", TERAVOX_FIELD(keep_as), syntax::cube_name(),
            "Keep the mask of the sources in the service, as @NAME");
  table.include(TERAVOX_FIELD(cube), cube_options());
}

const OptionsRegistration query_options("query", add_query);
const OptionsRegistration isosurface_options("isosurface", add_isosurface);
const OptionsRegistration find_options("find", add_find);

}  // namespace
}  // namespace teravox
