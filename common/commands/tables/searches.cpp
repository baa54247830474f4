// The options of query and isosurface.

#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/isosurface.pb.h"
#include "common/protocol/operations/query.pb.h"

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

const OptionsRegistration query_options("query", add_query);
const OptionsRegistration isosurface_options("isosurface", add_isosurface);

}  // namespace
}  // namespace teravox
