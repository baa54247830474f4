// The ray kernel, which is made of a sampler, a clip and a shader, and the choice among its forms.

#include "kernels/cuda/ray_cast.cuh"

#include "kernels/cuda/ray_sampler_in_place.cuh"
#include "kernels/cuda/ray_sampler_staged.cuh"
#include "kernels/cuda/ray_tables.cuh"

namespace teravox::gpu {
namespace {

/// Where the rays go. Blocks tile the strip row by row, from its first row and this column.
struct Target {
  CardFrame frame;
  Index first_column;
  int blocks_per_row;

  /// Calls `visit(ray, first, channel_stride)` for each of a thread's rays that the strip covers.
  template <int Count, class Visit>
  __device__ __forceinline__ void for_each_ray(RayNumber own, Visit visit) const {
    const Index column = first_column + own.column;
    TERAVOX_UNROLLED
    for (int ray = 0; ray < Count; ++ray) {
      const FrameRow row = frame.row(frame.rows.begin + own.row + ray);
      if (row.columns.contains(column))
        visit(ray, frame.values + row.index_of(0, column), row.columns.size());
    }
  }
};

template <class Sampler>
constexpr int block_rows = block_threads / Sampler::block_columns * Sampler::rays;

/// Blanks the samples that the part does not own, and clips the others.
template <int Count, class Clipper>
__device__ __forceinline__ void sift(const Scene& scene, const Leg& leg, RayNumber own, int sample,
                                     const Clipper& clip, float least_passing,
                                     Samples<Count>& samples) {
  const Position column = leg.across.position(scene.across, own.column_offset(scene), sample);
  const bool owns_column = scene.across.part.contains(column.owner());
  Position row = leg.down.position(scene.down, own.row_offset(scene), sample);
  TERAVOX_UNROLLED
  for (int ray = 0; ray < Count; ++ray, row.bits += scene.down.ray_step) {
    if (!owns_column || !scene.down.part.contains(row.owner())) samples[ray] = blank;
    if constexpr (Clipper::clips) {
      samples[ray] = samples[ray] >= least_passing
                         ? clip.of(samples[ray], scene.across.taps(column), scene.down.taps(row),
                                   scene.depths[leg.first + sample])
                         : blank;
    }
  }
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
/// The code for these cards needs a few more registers than four blocks would leave.
constexpr int resident_ray_blocks = 3;
#else
constexpr int resident_ray_blocks = resident_blocks;
#endif

template <class Shader, class Sampler, class Clipper>
__global__ void __launch_bounds__(block_threads, resident_ray_blocks)
    cast(const Scene scene, const Shader shader, const Clipper clip, const Target target) {
  const auto thread = static_cast<int>(threadIdx.x);
  const auto number = static_cast<int>(blockIdx.x);
  const RayNumber block{number % target.blocks_per_row * Sampler::block_columns,
                        number / target.blocks_per_row * block_rows<Sampler>};
  const RayNumber own{block.column + thread % Sampler::block_columns,
                      block.row + thread / Sampler::block_columns * Sampler::rays};
  // A thread without a ray of the strip still takes part in the block's copies and barriers.
  bool has_rays = false;
  target.for_each_ray<Sampler::rays>(
      own, [&](int /*ray*/, float* /*first*/, Index /*stride*/) { has_rays = true; });

  const Sampler sampler(scene, block, own);
  auto rays =
      shader.template rays<Sampler::rays>(shared_memory<std::byte>() + Sampler::shared_bytes);
  if (__syncthreads_or(has_rays ? 1 : 0) == 0) return;
  TERAVOX_NOT_UNROLLED
  for (int index = 0; index < scene.leg_count; ++index) {
    const Leg& leg = scene.legs[index];
    const Footprint footprint(scene, leg, own, Sampler::rays);
    ValueRange values = has_rays ? footprint.values(scene, leg) : ValueRange{};
    if constexpr (Clipper::clips) values = clip.kept(values);
    Plan wish = Plan::skip;
    if (rays.needs(values)) {
      wish = footprint.is_interior(scene) && rays.suits_interior_loop(values) ? Plan::interior
                                                                              : Plan::general;
    }
    const Plan plan = sampler.prepare(leg, wish);
    if (plan == Plan::skip) continue;
    using OwnSamples = Samples<Sampler::rays>;
    if (Sampler::has_interior_loop && !Clipper::clips && plan == Plan::interior) {
      sampler.template walk<Loop::interior>(leg, [&](int /*sample*/, const OwnSamples& samples) {
        rays.template add<Loop::interior>(samples);
      });
    } else {
      float least_passing = -infinity;
      if constexpr (Clipper::clips) least_passing = clip.least_passing(scene, leg, footprint);
      sampler.template walk<Loop::general>(leg, [&](int sample, OwnSamples samples) {
        sift(scene, leg, own, sample, clip, least_passing, samples);
        rays.template add<Loop::general>(samples);
      });
    }
    rays.end_leg();
  }

  target.for_each_ray<Sampler::rays>(
      {held(own.column), held(own.row)},
      [&](int ray, float* first, Index stride) { rays.store(ray, first, stride); });
}

/// A strip that is ready to be cast, by whichever kernel suits it.
struct Launcher {
  StripStream& strip;
  const Lattice& lattice;
  const Scene& scene;
  const CardFrame& frame;
  Range columns;

  template <class Shader, class Clipper>
  void start(const Shader& shader, const Clipper& clip) const {
    // The clip's own arithmetic takes the registers that more rays would need.
    constexpr int sharing_rays = Clipper::clips ? 2 : Shader::sharing_rays;
    if (Staged::suits(lattice, scene)) return start_with<Staged>(shader, clip);
    if (!scene.mixes_planes && lattice.rows.spacing == one_voxel)
      return start_with<InPlace<sharing_rays, Density::rows_a_voxel_apart>>(shader, clip);
    if constexpr (!Clipper::clips) {
      if (!scene.mixes_planes)
        return start_with<InPlace<Shader::separate_rays, Density::on_planes>>(shader, clip);
    }
    start_with<InPlace<2, Density::between_planes>>(shader, clip);
  }

  template <class Sampler, class Shader, class Clipper>
  void start_with(const Shader& shader, const Clipper& clip) const {
    const Index blocks_per_row = ceil_div(columns.size(), Sampler::block_columns);
    const Grid grid{blocks_per_row * ceil_div(frame.rows.size(), block_rows<Sampler>),
                    Sampler::shared_bytes + shader.shared_bytes()};
    launch(strip, cast<Shader, Sampler, Clipper>, grid, scene, shader, clip,
           Target{frame, columns.begin, static_cast<int>(blocks_per_row)});
  }
};

}  // namespace

CardFrame start_rays(StripStream& strip, const RayCast& request, const FrameLayout& layout,
                     float* values) {
  const StripScene uploaded = upload_scene(strip.tables, request, layout);
  const CardFrame frame{uploaded.layout, values, layout.rows()};
  const ColourRules& colours = uploaded.colours;
  const Launcher launcher{strip, request.lattice, uploaded.scene, frame,
                          layout.columns(layout.rows())};
  const bool is_maximum = layout.mode() == RenderMode::maximum;
  if (request.clip && is_maximum) {
    launcher.start(MaximumShader{}, uploaded.clip);
  } else if (request.clip) {
    launcher.start(ColourShader<true>{colours}, uploaded.clip);
  } else if (is_maximum) {
    launcher.start(MaximumShader{}, NoClip{});
  } else if (colours.ramp_count > ColourRules::least_ramps) {
    launcher.start(ColourShader<true>{colours}, NoClip{});
  } else {
    launcher.start(ColourShader<false>{colours}, NoClip{});
  }
  return frame;
}

}  // namespace teravox::gpu
