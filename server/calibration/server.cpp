#include "common/base/timing.hpp"
#include "common/performance/fit.hpp"
#include "common/performance/work.hpp"
#include "common/protocol/compression.hpp"
#include "kernels/image/blend.hpp"
#include "kernels/image/sample_image.hpp"
#include "kernels/image/tiles.hpp"
#include "kernels/image/warp.hpp"
#include "server/calibration/measurements.hpp"
#include "server/service.hpp"

namespace teravox {

namespace {

/// Noise over the lower quarter of the range, as most of a picture is.
Tile noisy_cells(const FramePlan& plan, RenderMode mode) {
  Tile tile = empty_frame(plan, mode);
  std::uint64_t seed = 0;
  const auto level = [&seed] { return static_cast<std::uint16_t>(scrambled(++seed) >> 50U); };
  std::ranges::generate(tile.maxima, level);
  std::ranges::generate(tile.colours, [&] { return ScreenColour{level(), level(), level(), 0}; });
  return tile;
}

FramePlan sample_plan(Index side, int pixels, double scale) {
  const Box box{{}, {side, side, side}};
  return plan_frame({20, 10, middle_of(box), pixels, pixels, scale}, box);
}

std::string finish(ThreadPool& pool, const FramePlan& plan, RenderMode mode, const Tile& tile) {
  Tile cells = empty_frame(plan, mode);
  add_tile(pool, cells, tile);
  std::string rgb(std::size_t{3} * plan.width * plan.height, '\0');
  auto* const pixels = reinterpret_cast<std::uint8_t*>(rgb.data());
  if (mode == RenderMode::colour) {
    warp_colours(pool, plan, cells, pixels);
  } else {
    paint_maxima(pool, plan, cells, Palette(ColourMap("inferno"), Stretch::linear, 0, 65535),
                 pixels);
  }
  return rgb;
}

FinishTerms measure_finishing(ThreadPool& pool, RenderMode mode) {
  std::vector<TimedWork<finish_terms.size()>> runs;
  for (const FramePlan& plan : {sample_plan(400, 900, 1.3), sample_plan(200, 1200, 1.2),
                                sample_plan(900, 900, 0.6), sample_plan(600, 700, 1.5)}) {
    const Tile tile = noisy_cells(plan, mode);
    runs.push_back(
        {finish_work(plan), typical_seconds(7, [&] { finish(pool, plan, mode, tile); })});
  }
  return fit_costs(runs);
}

}  // namespace

void measure_server(Job& job, Machine& machine) {
  job.begin("timing the server");
  ThreadPool& pool = job.service().pool;
  machine.maximum.finish = measure_finishing(pool, RenderMode::maximum);
  machine.colour.finish = measure_finishing(pool, RenderMode::colour);

  const std::vector<SubFrame> images{sample_image().bundles, sample_image().bundles};
  machine.server_blend_bytes_per_s =
      2 * static_cast<double>(images.front().values().size_bytes()) /
      typical_seconds(9, [&] { return blend_sub_frames(pool, images); });

  const FramePlan plan = sample_plan(400, 900, 1.3);
  const std::string rgb =
      finish(pool, plan, RenderMode::maximum, noisy_cells(plan, RenderMode::maximum));
  const auto measure = [&](const auto& encode, const auto& decode) {
    const double pixels = static_cast<double>(plan.width) * plan.height;
    return Codec{pixels / typical_seconds(5, [&] { decode(encode()); }),
                 static_cast<double>(encode().size()) / pixels};
  };
  machine.zstd = measure([&] { return compress(rgb); },
                         [&](const std::string& bytes) { decompress(bytes, rgb.size()); });
  machine.jpeg =
      measure([&] { return encode_jpeg(rgb, plan.width, plan.height); },
              [&](const std::string& bytes) { decode_jpeg(bytes, plan.width, plan.height); });
}

}  // namespace teravox
