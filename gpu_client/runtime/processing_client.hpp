// A processing client: a CPU thread that handles messages, and a device thread that runs kernels.
#pragma once

#include <functional>
#include <memory>

#include "common/host/thread_pool.hpp"
#include "common/transport/transport.hpp"
#include "kernels/api/device.hpp"

namespace teravox {

struct ChosenDevice {
  std::unique_ptr<Device> device;
  std::string warning = {};  ///< This says why the CPU is used, if this machine has a GPU.
};

/// The device thread calls this for the first step. If it throws, that step fails with the cause.
using DeviceFactory = std::function<ChosenDevice(ThreadPool& pool)>;

/// The calling thread becomes the client's CPU thread, until the server ends the job.
void run_processing_client(Transport& transport, int threads, const DeviceFactory& make_device);

}  // namespace teravox
