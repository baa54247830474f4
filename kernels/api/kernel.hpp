// A kernel is a name and a signature. Each back end registers its implementation, called a form.
#pragma once

#include <string>

#include "common/base/error.hpp"
#include "kernels/api/device_buffer.hpp"

namespace teravox {

template <class Signature>
class Kernel;

/// Declare a kernel as an inline variable, and call it with a device. In every kernel the chunk
/// must lie within the view, pointers refer to the device's memory, and blanks are ignored.
template <class Result, class... Arguments>
class Kernel<Result(Arguments...)> {
 public:
  constexpr explicit Kernel(const char* name) : name_(name) {}

  Result operator()(Device& device, Arguments... arguments) const {
    const Device::Resources resources = device.enter();
    if (resources.pool != nullptr && on_cpu_ != nullptr)
      return on_cpu_(*resources.pool, arguments...);
    if (resources.workspace != nullptr && on_cuda_ != nullptr)
      return on_cuda_(*resources.workspace, arguments...);
    throw Error("internal error: the kernel '" + std::string(name_) + "' has no form for " +
                device.backend());
  }

  void set_form(Result (*form)(ThreadPool&, Arguments...)) { on_cpu_ = form; }
  void set_form(Result (*form)(gpu::Workspace&, Arguments...)) { on_cuda_ = form; }

 private:
  const char* name_;
  Result (*on_cpu_)(ThreadPool&, Arguments...) = nullptr;
  Result (*on_cuda_)(gpu::Workspace&, Arguments...) = nullptr;
};

/// Define one at namespace scope beside each form.
struct KernelRegistration {
  template <class Signature, class Form>
  KernelRegistration(Kernel<Signature>& kernel, Form form) {
    kernel.set_form(form);
  }
};

}  // namespace teravox
