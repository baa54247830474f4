#include "server/cubes/selection.hpp"

#include <cmath>

#include "common/steps/statistics.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

std::shared_ptr<const CubeSource> open_source(Service& service, const wire::CubeRef& reference) {
  const std::string& path = reference.path();
  if (!path.starts_with('@'))
    return service.cubes.open(
        {service.roots.resolve(path), path, reference.hdu(), reference.stokes()});
  if (!reference.hdu().empty() || !reference.stokes().empty())
    throw Error("--hdu and --stokes choose within a file; leave them out for a derived cube",
                Fault::usage);
  return service.cubes.open_derived(path);
}

void apply_overrides(const wire::CubeRef& reference, Subject& subject) {
  SpectralOverrides& overrides = subject.overrides = subject.source->overrides;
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
  if (subject.source->choice.path.empty())
    throw Error(subject.description.name + " has no spectral axis, so there is none to override");
  if (subject.source->is_derived() &&
      identity_of(subject.source->choice.path) != subject.source->identity) {
    throw Error(subject.description.name +
                ": the file that it was made from has changed, so its header cannot be overridden; "
                "give --rest-freq and --native-velocity when making it");
  }

  CubeFile file(subject.source->choice);
  const CubeDescription overridden = describe_cube(file, overrides);
  subject.description.wcs = overridden.wcs;
  subject.description.coordinate_warnings = overridden.coordinate_warnings;
}

}  // namespace

Subject find_subject(Job& job, const wire::CubeRef& reference, const std::string& spectral_type) {
  Subject subject;
  subject.source = open_source(job.service(), reference);
  subject.wants_mask = !reference.mask().empty() || reference.has_source();
  subject.description = subject.source->description;
  apply_overrides(reference, subject);
  for (const std::string& warning : subject.description.warnings) job.warn(warning);
  subject.box = Coordinates(job, subject.description, spectral_type).box(reference);
  subject.no_cache = reference.no_cache();
  return subject;
}

CubeSource derived_from(const Subject& subject, const std::string& name) {
  CubeSource source = *subject.source;
  source.derived_name = '@' + name;
  source.overrides = subject.overrides;
  source.description = subject.description;
  source.description.name = source.derived_name;
  source.description.box = subject.box;
  source.description.warnings.clear();
  return source;
}

Selection select(Job& job, Subject subject) {
  if (subject.wants_mask)
    throw Error("--mask is for stats, histogram, median, spectrum and moment; leave it out here",
                Fault::usage);
  auto cube = job.service().cubes.acquire(job, subject.source, subject.box);
  return {std::move(subject), std::move(cube), {}};
}

Moments moments_of(Job& job, const Selection& selection) {
  return selection.remembered("moments", [&] {
    job.begin("summing");
    return job.merged(MomentsStep{selection.region()});
  });
}

}  // namespace teravox
