// The CUDA back end, as code without the toolkit sees it.
#pragma once

#include <memory>
#include <string>

#include "kernels/api/device.hpp"

namespace teravox {

struct GpuSurvey {
  int count = 0;
  std::string why_none;
  bool is_driver_at_fault = false;  ///< A driver is installed, and cannot serve this program.
};

GpuSurvey survey_gpus();

/// `ordinal` is below the survey's count.
std::unique_ptr<Device> make_cuda_device(int ordinal);

}  // namespace teravox
