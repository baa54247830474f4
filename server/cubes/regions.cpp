#include "server/cubes/regions.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include "common/regions/region_stencil.hpp"
#include "common/steps/stencil.hpp"
#include "server/cubes/coordinates.hpp"

namespace teravox {

void with_region(Job& job, const RequestedCube& requested, const std::string& text,
                 const std::function<void(const Region&, const RegionTarget&)>& use) {
  try {
    const Region region = parse_region(text);
    if (std::ranges::any_of(region.shapes, [](const RegionShape& shape) {
          return !shape.points.front().x.is_pixel() || shape.planes.range;
        })) {
      for (const std::string& warning : requested.metadata.coordinate_warnings) job.warn(warning);
    }
    use(region, {requested.metadata, requested.box, job.typed_frame,
                 [&](const std::string& warning) { job.warn("--region: " + warning); }});
  } catch (const Error& error) {
    throw field_error("region", std::string(": ") + error.what(), error.fault());
  }
}

std::optional<Stencil> take_region(Job& job, RequestedCube& requested,
                                   const wire::CubeRef& reference) {
  if (!std::exchange(requested.wants_region, false)) return std::nullopt;
  Stencil stencil;
  with_region(job, requested, reference.region(),
              [&](const Region& region, const RegionTarget& target) {
                stencil = stencil_of(region, target);
              });
  if (stencil.empty())
    throw field_error(
        "region",
        fmt::format(" holds the centre of no voxel of {}, in {}; check its frame, its sizes and "
                    "any range against `teravox info`",
                    requested.metadata.name, box_text(requested.box)));
  return stencil;
}

std::shared_ptr<Holding> hold_stencil(Job& job, const Stencil& stencil, const Placement& cube) {
  // The server has the stencil, its parts and their messages, and the clients have theirs.
  job.charge("this region", 4 * stencil.bytes(), "use fewer shapes, or a smaller --box");
  auto holding = std::make_shared<Holding>(job.cluster());
  job.run_each([&](int client) {
    return KeepStencilStep{holding->id(), stencil.within(cube.partition().owned(client))};
  });
  return holding;
}

std::string stencil_key(const Stencil& stencil) {
  const Bytes bytes = pack(stencil);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return "stencil " + std::string(digest.begin(), digest.end());
}

}  // namespace teravox
