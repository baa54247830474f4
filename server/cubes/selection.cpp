#include "server/cubes/selection.hpp"

#include <cmath>

#include "common/steps/statistics.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

void apply_overrides(const wire::CubeRef& reference, Subject& subject) {
  SpectralOverrides overrides;
  if (reference.has_rest_frequency_hz()) {
    if (reference.rest_frequency_hz() <= 0 || !std::isfinite(reference.rest_frequency_hz())) {
      throw Error("--rest-freq must be a frequency above 0", Fault::usage);
    }
    overrides.rest_frequency_hz = reference.rest_frequency_hz();
  }
  if (reference.native_velocity() == wire::CubeRef::RADIO) overrides.native_velocity = "VRAD";
  if (reference.native_velocity() == wire::CubeRef::OPTICAL) overrides.native_velocity = "VOPT";
  if (!overrides.rest_frequency_hz && overrides.native_velocity.empty()) return;

  CubeFile file(subject.source->choice);
  const CubeDescription overridden = describe_cube(file, overrides);
  subject.description.wcs = overridden.wcs;
  subject.description.coordinate_warnings = overridden.coordinate_warnings;
}

}  // namespace

Subject find_subject(Job& job, const wire::CubeRef& reference, const std::string& spectral_type) {
  Service& service = job.service();
  Subject subject;
  subject.source = service.cubes.open({service.roots.resolve(reference.path()), reference.path(),
                                       reference.hdu(), reference.stokes()});
  subject.description = subject.source->description;
  apply_overrides(reference, subject);
  for (const std::string& warning : subject.description.warnings) job.warn(warning);
  subject.box = Coordinates(job, subject.description, spectral_type).box(reference);
  subject.no_cache = reference.no_cache();
  return subject;
}

Selection select(Job& job, Subject subject) {
  auto cube = job.service().cubes.acquire(job, subject.source, subject.box);
  return {std::move(subject), std::move(cube)};
}

Moments moments_of(Job& job, const Selection& selection) {
  return selection.remembered("moments", [&] {
    job.begin("summing");
    return job.merged(MomentsStep{selection.region()});
  });
}

}  // namespace teravox
