#include "server/cubes/placed_cube.hpp"

#include <fmt/format.h>

#include "common/astro/times.hpp"
#include "common/base/text.hpp"
#include "common/steps/files.hpp"
#include "common/steps/statistics.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/cubes/on_demand.hpp"
#include "server/cubes/overrides.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

std::shared_ptr<const CubeRecord> open_record(Job& job, const wire::CubeRef& reference) {
  Service& service = job.service();
  const std::string& path = reference.path();
  if (!path.starts_with('@'))
    return service.files.open(job,
                              {"", path, reference.hdu(), reference.stokes(), reference.time()});
  if (!reference.hdu().empty() || !reference.stokes().empty())
    throw Error("--hdu and --stokes choose within a file; leave them out for a derived cube",
                Fault::usage);
  if (reference.time() != 0)
    throw field_error("time", " chooses within a series; leave it out for a derived cube",
                      Fault::usage);
  return service.cubes.open_derived(job, path);
}

/// A recipe that is run again finds its inputs among the job's already.
std::shared_ptr<const CubeRecord> input_record(Job& job, const wire::CubeRef& reference) {
  std::string words = reference.path() + '\0' + reference.hdu() + '\0' + reference.stokes();
  if (reference.time() != 0) words += '\0' + std::to_string(reference.time());
  auto& inputs = job.derivation.inputs;
  if (inputs.contains(words)) return inputs.at(words);
  // What could not be opened the first time must not be found now.
  if (job.derivation.remaking)
    throw Error(fmt::format("{} was not made from {}", job.derivation.remaking->metadata.name,
                            printable(reference.path())));
  return inputs.emplace(words, open_record(job, reference)).first->second;
}

RequestedCube requested_of(Job& job, const std::shared_ptr<const CubeRecord>& input,
                           const wire::CubeRef& reference, const std::string& spectral_type) {
  RequestedCube requested;
  requested.record = input;
  requested.wants_region = !reference.region().empty();
  requested.wants_mask =
      !reference.mask().empty() || reference.has_source() || requested.wants_region;
  requested.metadata = input->metadata;
  apply_overrides(reference, requested.metadata);
  for (const std::string& warning : requested.metadata.warnings) job.warn(warning);
  if (input->series) {
    for (const std::string& warning : input->series->warnings) job.warn(warning);
  }
  if (!reference.sky_frame().empty()) {
    job.typed_frame = SkyFrame::parse(reference.sky_frame());
    if (!job.typed_frame)
      throw field_error("sky_frame", " must be icrs, fk5, fk4 or galactic", Fault::usage);
  }
  requested.box = Coordinates(job, requested.metadata, spectral_type).box(reference);
  requested.no_cache = reference.no_cache();
  return requested;
}

/// Has the clients fetch the step after this one from the disk, unless they hold it. After the last
/// comes the first, as it does when a viewer plays the series.
void read_next_step_ahead(Job& job, const CubeRecord& record, const Box& box) {
  Team& team = job.team();
  const Index next = (record.step + 1) % record.series->steps();
  const std::string wanted =
      fmt::format("{} {} {}", record.series->origin.path, next, box_text(box));
  if (team.read_ahead.exchange(wanted) == wanted) return;
  try {
    const auto step = FileCubes::open_step(job, record.series, next);
    const auto held = team.residency.find(*step, box, Want::glance);
    if ((held && !held->is_left_in_its_file()) || !step->allows_seeking) return;
    team.cluster.post(
        {ReadAheadStep::name,
         pack(ReadAheadStep{{team.read_ahead_id, box}, step->origin, step->identity})});
  } catch (const Error& error) {
    // The request for that step will report the fault.
    if (error.fault() == Fault::cancelled) throw;
  }
}

}  // namespace

std::uint64_t edition_of(const CubeRecord& record) {
  if (record.is_derived()) return record.serial;
  const FileIdentity& file = record.identity.file;
  return std::hash<std::string>()(
      fmt::format("{} {} {} {}", file.bytes, file.modified_ns, file.inode, file.changed_ns));
}

RequestedCube requested_cube(Job& job, const wire::CubeRef& reference,
                             const std::string& spectral_type) {
  const std::shared_ptr<const CubeRecord> input = input_record(job, reference);
  if (reference.has_edition() && reference.edition() != edition_of(*input))
    throw Error(input->metadata.name + " has changed since it was opened; open it again");
  return requested_of(job, input, reference, spectral_type);
}

RequestedCube requested_beside(Job& job, wire::CubeRef reference, const RequestedCube& other) {
  if (reference.time() == 0 && other.record->series && input_record(job, reference)->series)
    reference.set_time(other.record->step);
  RequestedCube cube = requested_cube(job, reference);
  if (cube.record->series && other.record->series && cube.record->step == other.record->step) {
    const std::optional<double> own = stated_times(*cube.record->metadata.axes).back();
    const std::optional<double> of_other = stated_times(*other.record->metadata.axes).back();
    if (own && of_other && std::abs(*own - *of_other) > 0.01)
      job.warn(fmt::format(
          "the steps of {} and {} are paired by their numbers, though their dates differ",
          printable(other.record->series->origin.name),
          printable(cube.record->series->origin.name)));
  }
  return cube;
}

RequestedCube requested_step(Job& job, const RequestedCube& any_step,
                             const wire::CubeRef& reference, Index step) {
  const auto& series = any_step.record->series;
  if (!series || step == any_step.record->step) return any_step;
  return requested_of(job, FileCubes::open_step(job, series, step), reference, "");
}

std::shared_ptr<Placement> acquire(Job& job, const std::shared_ptr<const CubeRecord>& record,
                                   const Box& box, Want want) {
  if (job.derivation.remaking && !record->is_derived() && record->has_changed())
    throw Error(
        fmt::format("{} was lost with its clients, and {}, which it was made from, has changed or "
                    "gone since then; make it again",
                    job.derivation.remaking->metadata.name, record->metadata.name));
  Residency& residency = job.team().residency;
  std::shared_ptr<Placement> placement = record->formula ? acquire_on_demand(job, record, box, want)
                                                         : residency.find(*record, box, want);
  if (!placement) {
    const Stopwatch waiting;
    placement = record->is_derived() ? remake(job, record) : residency.load(job, record, box, want);
    job.discount(waiting.seconds());
  }
  if (!record->is_derived() && want != Want::once) job.service().cubes.note_use(job, record);
  if (record->series && want != Want::glance) read_next_step_ahead(job, *record, box);
  job.is_streamed = job.is_streamed.value_or(false) || placement->source_tier() != Tier::device;
  return placement;
}

PlacedCube place(Job& job, RequestedCube requested) {
  if (requested.wants_mask || requested.wants_region)
    throw field_error(
        requested.wants_region ? "region" : "mask",
        " does not apply to this command; leave it out, or mask the cube with `teravox export`",
        Fault::usage);
  auto cube = acquire(job, requested.record, requested.box, requested.want);
  return {std::move(requested), std::move(cube), {}};
}

std::shared_ptr<const Digest::Findings> findings_for(Job& job, const PlacedCube& placed) {
  Placement& cube = *placed.cube;
  if (placed.mask.cube || placed.box != cube.loaded()) return nullptr;
  // An on-demand cube is often asked only one thing, which a plain pass answers sooner.
  const bool is_useful =
      cube.is_digested ? !placed.no_cache : cube.storage().is_streamed() && !cube.sources;
  return is_useful ? gather_digest(job, cube) : nullptr;
}

Summary summary_of(Job& job, const PlacedCube& placed) {
  return placed.remembered("summary", [&] {
    if (const auto found = findings_for(job, placed)) return found->summary();
    job.begin("summing");
    return job.merged(SummaryStep{placed.cube_box()});
  });
}

}  // namespace teravox
