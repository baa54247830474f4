// Which device a client gets.
#pragma once

#include <string>

#include "gpu_client/runtime/processing_client.hpp"

namespace teravox {

/// `backend` is auto, cpu or cuda. The clients of a node take its GPUs in turn, and each checks its
/// GPU before use. A GPU that gives wrong answers is always an error. One that cannot be opened is
/// an error with `cuda`, while `auto` then takes the CPU with a warning. Under a memory limit, a
/// CPU gives a cube's memory back at once.
DeviceFactory choose_device(const std::string& backend, int index_on_node,
                            bool has_memory_limit = false);

/// Returns the number of GPUs that would be used, or 1 if there are none.
int default_client_count(const std::string& backend);

/// Applies the environment variable TERAVOX_VECTOR_TARGET. Call this before any kernel runs.
void apply_vector_target_setting();

}  // namespace teravox
