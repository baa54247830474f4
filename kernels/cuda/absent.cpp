// The CUDA back end of a build without nvcc.

#include "common/base/error.hpp"
#include "kernels/cuda/cuda_device.hpp"

namespace teravox {

GpuSurvey survey_gpus() {
  return {0, "this build is CPU-only (nvcc was not found, or TERAVOX_CUDA is off)"};
}

std::unique_ptr<Device> make_cuda_device(int /*ordinal*/) { throw Error(survey_gpus().why_none); }

}  // namespace teravox
