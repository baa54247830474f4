// The interface of the CUDA back end, for code that is compiled without the CUDA toolkit.
#pragma once

#include <memory>
#include <string>

#include "kernels/api/device.hpp"

namespace teravox {

struct GpuSurvey {
  int count = 0;
  std::string why_none;
  bool is_driver_at_fault = false;  ///< A driver is installed, but cannot serve this program.
};

GpuSurvey survey_gpus();

/// `ordinal` must be below the survey's count.
std::unique_ptr<Device> make_cuda_device(int ordinal);

}  // namespace teravox
