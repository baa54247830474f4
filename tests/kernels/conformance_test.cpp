// Runs the conformance suite on each vector target of this processor, and on emulated CUDA.

#include "kernels/conformance/conformance.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cuda/cuda_device.hpp"

namespace teravox {
namespace {

std::vector<std::string> back_ends() {
  std::vector<std::string> names = vector_targets();
  names.emplace_back("emulated");
  return names;
}

class Conformance : public testing::TestWithParam<std::string> {};

TEST_P(Conformance, AgreesWithTheReference) {
  ThreadTeam team(2);
  const bool emulated = GetParam() == "emulated";
  if (!emulated) use_vector_target(GetParam());
  const std::unique_ptr<Device> device = emulated ? make_cuda_device(0) : make_cpu_device(team);
  ASSERT_NE(device->description().find(GetParam()), std::string::npos);
  for (const conformance::Check& check : conformance::all_checks()) {
    EXPECT_NO_THROW(check.run(*device)) << check.name;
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
