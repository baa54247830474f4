#include "server/analysis/noise_sampling.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "common/steps/channel_noise.hpp"
#include "server/analysis/beam_correlation.hpp"
#include "server/teams/team.hpp"

namespace teravox {
namespace {

/// A block is long enough for a baseline to take little noise, and short enough for it to be
/// straight.
constexpr Index noise_block_channels = 96;

/// The step is half the beam's width along x, at which the curvature still holds much of the noise.
Index curvature_step(const CubeMetadata& cube) {
  const Range channels = cube.box.along(z_axis);
  std::vector<double> widths;
  for (const SkyCorrelation& beam : beam_correlations(cube, channels))
    widths.push_back(std::sqrt(std::numbers::ln2 / beam.xx));
  const double width = has_beam_in_pixels(cube) ? quantile_of(widths, 0.5) : 1;
  return clamped<Index>(std::lround(lesser(64.0, width)), 1,
                        greater<Index>(1, cube.box.shape().x / 6));
}

/// Parts of rows are quick to read from a file. They are spread evenly over the sky.
std::vector<Box> strips_over(const Box& cube, Index step) {
  const Voxel shape = cube.shape();
  const Index pixels = clamped<Index>((Index{1} << 23) / shape.z, 4096, 16384) *
                       clamped<Index>(ceil_div(step, 2), 1, 4);
  const Index width = shape.x * shape.y <= pixels ? shape.x : lesser<Index>(shape.x, 512);
  const Index count = lesser(shape.y, ceil_div(pixels, width));
  std::vector<Box> strips;
  for (Index index = 0; index < count; ++index) {
    const double across = std::fmod((static_cast<double>(index) + 0.5) * std::numbers::phi, 1.0);
    const Voxel first =
        cube.begin + Voxel{std::lround(across * static_cast<double>(shape.x - width)),
                           (2 * index + 1) * shape.y / (2 * count), 0};
    strips.push_back({first, first + Voxel{width, 1, 1}});
  }
  return strips;
}

std::vector<Range> blocks_holding(Range all, Range wanted) {
  const Index count = greater<Index>(1, all.size() / noise_block_channels);
  std::vector<Range> blocks;
  for (Index index = 0; index < count; ++index) {
    if (!overlap(all.share(index, count), wanted).empty())
      blocks.push_back(all.share(index, count));
  }
  return blocks;
}

SampledNoise measure_blocks(Job& job, SampleNoiseStep step, const std::vector<Range>& blocks,
                            Index cube_bytes) {
  const Index clients = job.cluster().clients();
  const Index block_bytes = std::ssize(step.strips) * step.strips.front().shape().x *
                            (blocks.front().size() + 1) * sample_noise_bytes;
  // Small rounds bound the memory, and the time between chances to cancel.
  const Index affordable =
      clamped<Index>(working_bytes(cube_bytes) / block_bytes, 2, greater<Index>(4, clients));
  const Index round_blocks = lesser(std::ssize(blocks), affordable);
  const Charge charge = job.team().residency.charge_if_room(round_blocks * block_bytes);
  const Index at_once = charge ? round_blocks : 1;
  const Charge least = charge ? nullptr
                              : job.team().residency.charge("measuring the noise", block_bytes,
                                                            "raise the limit, or free some memory");
  SampledNoise sampled{step.step, {}};
  for (Index first = 0; first < std::ssize(blocks); first += at_once) {
    const Range round{first, lesser(first + at_once, std::ssize(blocks))};
    step.blocks.clear();
    for (Index client = 0; client < clients; ++client) {
      const Range own = round.share(client, clients);
      step.blocks.emplace_back(blocks.begin() + own.begin, blocks.begin() + own.end);
    }
    job.begin("measuring the noise", round, std::ssize(blocks));
    for (std::vector<SampleNoise>& results : job.run(step)) {
      for (SampleNoise& noise : results)
        sampled.blocks.push_back({blocks[sampled.blocks.size()], std::move(noise)});
    }
  }
  return sampled;
}

}  // namespace

std::shared_ptr<const SampledNoise> sample_noise(Job& job, const RequestedCube& requested) {
  const Box& whole = requested.metadata.box;
  const std::vector<Range> blocks =
      blocks_holding(whole.along(z_axis), requested.box.along(z_axis));
  const Box box = whole.with(z_axis, hull(blocks.front(), blocks.back()));
  // A large cube is not loaded for the sake of a sample.
  const std::shared_ptr<Placement> cube = acquire(job, requested.record, box, Want::glance);
  const Index step = curvature_step(requested.metadata);
  return cube->remembered(
      fmt::format("channel noise {} at steps of {}", box_text(box), step), requested.no_cache, [&] {
        return std::make_shared<const SampledNoise>(measure_blocks(
            job, {cube->id(), strips_over(whole, step), step, {}}, blocks, cube->bytes()));
      });
}

}  // namespace teravox
