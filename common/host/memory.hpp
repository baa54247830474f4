// How much memory this machine can still give.
#pragma once

#include <string>

#include "common/base/host_device.hpp"

namespace teravox {

/// The least of the kernel's estimate and the room under every enclosing cgroup limit (version 1
/// or 2), in bytes. File cache counts as free. `root` stands for / in the paths read.
Index available_memory(const std::string& root = "");

/// Makes the allocator keep what is freed, within bounds. By default every buffer of every frame
/// would be mapped, faulted in and unmapped again. Call before starting any thread.
void keep_freed_memory();

std::string host_name();

}  // namespace teravox
