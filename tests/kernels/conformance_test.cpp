// Runs the conformance suite on each vector target of this processor, and on emulated CUDA.

#include "kernels/conformance/conformance.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/api/noise.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cuda/cuda_device.hpp"
#include "kernels/image/blend.hpp"

namespace teravox {
namespace {

std::vector<std::string> back_ends() {
  std::vector<std::string> names = vector_targets();
  names.emplace_back("emulated");
  return names;
}

class Conformance : public testing::TestWithParam<std::string> {};

TEST_P(Conformance, AgreesWithTheReference) {
  ThreadPool pool(2);
  const bool emulated = GetParam() == "emulated";
  if (!emulated) use_vector_target(GetParam());
  const std::unique_ptr<Device> device = emulated ? make_cuda_device(0) : make_cpu_device(pool);
  ASSERT_NE(device->description().find(GetParam()), std::string::npos);
  for (const conformance::Check& check : conformance::all_checks()) {
    EXPECT_NO_THROW(check.run(*device)) << check.name;
  }
}

/// The layers of other clients are in the host's memory, so they are blended there.
TEST(Blending, AgreesWithPlainCodeOnEveryVectorTarget) {
  ThreadPool pool(2);
  for (const std::string& target : vector_targets()) {
    use_vector_target(target);
    for (const RenderMode mode : {RenderMode::maximum, RenderMode::colour}) {
      const std::vector layers{SubFrame({mode, 1, {{3, 40}, {0, 77}, {}, {9, 10}}}),
                               SubFrame({mode, 0, {{5, 6}, {20, 70}, {11, 44}, {2, 35}}})};
      Index seed = 0;
      for (const SubFrame& layer : layers)
        std::ranges::generate(layer.values(), [&] { return std::abs(noise_at(seed++)) / 4; });
      const SubFrame blended = blend_sub_frames(pool, layers);
      const Box places{{}, {80, 6, channel_count(mode)}};
      for (Index offset = 0; offset < places.volume(); ++offset) {
        const Voxel place = places.voxel_at(offset);
        const auto at = [&](const SubFrame& frame, Index channel) {
          return frame.at(place.y, place.x, static_cast<int>(channel));
        };
        const float front = at(layers[0], place.z);
        const float back = at(layers[1], place.z);
        float wanted = std::max(front, back);
        if (mode == RenderMode::colour)
          wanted = (place.z == 3 ? 0 : front) + at(layers[0], 3) * back;
        ASSERT_EQ(at(blended, place.z), wanted) << target << ' ' << offset;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(BackEnds, Conformance, testing::ValuesIn(back_ends()),
                         [](const auto& test) {
                           std::string name = test.param;
                           std::erase(name, '-');
                           return name;
                         });

}  // namespace
}  // namespace teravox
