#include "server/teams/digest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/base/text.hpp"
#include "server/teams/team.hpp"

namespace teravox {
namespace {

constexpr Index coarse_voxel_bytes = 2 * sizeof(float);

/// Returns the memory for the summaries of a cube's bricks, and for their index.
Index brick_bytes(const Placement& cube) { return cube.loaded().volume() / 4096 * 48; }

std::shared_ptr<Digest> digest_of(Job& job, Placement& cube) {
  // Two requests must not give one cube two reduced copies.
  static std::mutex starting;
  const std::scoped_lock lock(starting);
  if (auto known = cube.digest.get()) return known;
  Coarsening coarsening = Coarsening::of(cube.loaded());
  if (cube.storage().is_streamed()) {
    const Index room = job.team().residency.room_for_a_digest(
        job, coarsening.coarse().volume() * coarse_voxel_bytes);
    coarsening = Coarsening::of(cube.loaded(), room / coarse_voxel_bytes);
  }
  cube.digest_bytes = coarsening.coarse().volume() * coarse_voxel_bytes + brick_bytes(cube);
  cube.digest.set(std::make_shared<Digest>(job.cluster(), cube, coarsening));
  return cube.digest.get();
}

/// A derived cube or a masked copy has no file, and so no key.
std::string cache_key_of(const Placement& cube) {
  const CubeRecord& record = *cube.record();
  if (record.is_derived() || record.origin.path.empty()) return "";
  const FileIdentity& file = record.identity.file;
  return fmt::format("{} of {} bytes, inode {}, times {} {}, dataset {}{} at {}",
                     record.origin.path, file.bytes, file.inode, file.modified_ns, file.changed_ns,
                     record.identity.dataset, record.identity.dataset_path,
                     fmt::join(record.identity.planes, ","));
}

}  // namespace

Summary Digest::Findings::summary() const {
  Summary all;
  for (const Summary& channel : channels) all.merge(channel);
  return all;
}

Digest::Digest(Cluster& cluster, const Placement& cube, const Coarsening& how)
    : coarsening(how),
      peaks(cluster, cube.record(), cube.partition().coarsened(how)),
      middles(cluster, cube.record(), peaks.partition()) {}

std::shared_ptr<const Digest::Findings> gather_digest(Job& job, Placement& cube,
                                                      FirstPassStep::Extent extent) {
  const std::shared_ptr<Digest> digest = digest_of(job, cube);
  if (auto known = digest->complete.get()) return known;
  const std::string key = cache_key_of(cube);
  const FirstPassStep step{cube.id(),
                           extent,
                           digest->coarsening,
                           {digest->peaks.id(), digest->middles.id()},
                           key.empty() ? "" : job.team().residency.storage_options().summary_cache,
                           key};
  job.begin("reading");
  const auto found = std::make_shared<Digest::Findings>();
  found->channels.resize(static_cast<std::size_t>(cube.loaded().shape().z));
  found->fraction = 1;
  for (const PartDigest& part : job.run(step)) {
    found->fraction = lesser(found->fraction, part.fraction);
    Index channel = part.summaries.first_channel - cube.loaded().begin.z;
    for (const Summary& summary : part.summaries.channels)
      found->channels[channel++].merge(summary);
    found->sample.insert(found->sample.end(), part.sample.begin(), part.sample.end());
  }
  if (found->fraction == 1) {
    digest->complete.set(found);
    cube.is_digested = true;
  }
  return found;
}

}  // namespace teravox
