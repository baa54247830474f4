// The CPU back end: Highway vector code, chosen at run time, on a pool of threads.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "common/host/thread_pool.hpp"
#include "kernels/api/device.hpp"

namespace teravox {

/// The pool must outlive the device. If it `reuses_cubes`, the memory of a cube that is freed stays
/// mapped for a few seconds, in case the next cube fits it.
std::unique_ptr<Device> make_cpu_device(ThreadPool& pool, bool reuses_cubes = false);

/// Returns the instruction sets that both this build and this processor support, the best first.
std::vector<std::string> vector_targets();

/// Makes the whole process use one of vector_targets(). Call it only while no kernel runs.
void use_vector_target(const std::string& name);

namespace cpu {
/// Returns Highway's bit for the target that kernels are dispatched to.
std::int64_t vector_target_in_use();
}  // namespace cpu

}  // namespace teravox
