#include "server/cubes/placed_cube.hpp"

#include <cmath>

#include "common/steps/statistics.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

std::shared_ptr<const CubeRecord> open_source(Service& service, const wire::CubeRef& reference) {
  const std::string& path = reference.path();
  if (!path.starts_with('@'))
    return service.cubes.open(
        {service.roots.resolve(path), path, reference.hdu(), reference.stokes()});
  if (!reference.hdu().empty() || !reference.stokes().empty())
    throw Error("--hdu and --stokes choose within a file; leave them out for a derived cube",
                Fault::usage);
  return service.cubes.open_derived(path);
}

void apply_overrides(const wire::CubeRef& reference, RequestedCube& requested) {
  SpectralOverrides& overrides = requested.overrides = requested.source->overrides;
  if (!reference.has_rest_frequency_hz() &&
      reference.native_velocity() == wire::CubeRef::AS_IN_HEADER)
    return;
  if (reference.has_rest_frequency_hz()) {
    if (reference.rest_frequency_hz() <= 0 || !std::isfinite(reference.rest_frequency_hz())) {
      throw Error("--rest-freq must be a frequency above 0", Fault::usage);
    }
    overrides.rest_frequency_hz = reference.rest_frequency_hz();
  }
  if (reference.native_velocity() == wire::CubeRef::RADIO) overrides.native_velocity = "VRAD";
  if (reference.native_velocity() == wire::CubeRef::OPTICAL) overrides.native_velocity = "VOPT";
  if (requested.source->choice.path.empty())
    throw Error(requested.metadata.name + " has no spectral axis, so there is none to override");
  if (requested.source->is_derived() &&
      identity_of(requested.source->choice.path) != requested.source->identity) {
    throw Error(requested.metadata.name +
                ": the file that it was made from has changed, so its header cannot be overridden; "
                "give --rest-freq and --native-velocity when making it");
  }

  FitsFile file(requested.source->choice);
  const CubeMetadata overridden = describe_cube(file, overrides);
  requested.metadata.wcs = overridden.wcs;
  requested.metadata.coordinate_warnings = overridden.coordinate_warnings;
}

}  // namespace

RequestedCube requested_cube(Job& job, const wire::CubeRef& reference, const std::string& spectral_type) {
  RequestedCube requested;
  requested.source = open_source(job.service(), reference);
  requested.wants_mask = !reference.mask().empty() || reference.has_source();
  requested.metadata = requested.source->description;
  apply_overrides(reference, requested);
  for (const std::string& warning : requested.metadata.warnings) job.warn(warning);
  requested.box = Coordinates(job, requested.metadata, spectral_type).box(reference);
  requested.no_cache = reference.no_cache();
  return requested;
}

CubeRecord derived_from(const RequestedCube& requested, const std::string& name) {
  CubeRecord source = *requested.source;
  source.derived_name = '@' + name;
  source.overrides = requested.overrides;
  source.description = requested.metadata;
  source.description.name = source.derived_name;
  source.description.box = requested.box;
  source.description.warnings.clear();
  return source;
}

PlacedCube place(Job& job, RequestedCube requested) {
  if (requested.wants_mask)
    throw Error("--mask is for stats, histogram, median, spectrum and moment; leave it out here",
                Fault::usage);
  auto cube = job.service().cubes.acquire(job, requested.source, requested.box);
  return {std::move(requested), std::move(cube), {}};
}

Summary summary_of(Job& job, const PlacedCube& placed) {
  return placed.remembered("moments", [&] {
    job.begin("summing");
    return job.merged(SummaryStep{placed.cube_box()});
  });
}

}  // namespace teravox
