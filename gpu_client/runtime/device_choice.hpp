// Which device a client gets.
#pragma once

#include <string>

#include "gpu_client/runtime/processing_client.hpp"

namespace teravox {

/// `backend` is auto, cpu or cuda. The clients of a node take its GPUs in turn, and each checks its
/// GPU before use. A GPU that gives wrong answers is an error, and so is one that was asked for and
/// cannot be opened. `auto` takes the CPU in that second case, with a warning.
DeviceFactory choose_device(const std::string& backend, int index_on_node);

/// One for each GPU that would be used, or else one.
int default_client_count(const std::string& backend);

/// Obeys TERAVOX_VECTOR_TARGET. Call before any kernel runs.
void apply_vector_target_setting();

}  // namespace teravox
