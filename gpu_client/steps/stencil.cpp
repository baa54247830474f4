// The local half of giving out a stencil.

#include "common/steps/stencil.hpp"
#include "gpu_client/runtime/local_step.hpp"

namespace teravox {
namespace {

Nothing keep_stencil(const StepContext& context, const KeepStencilStep& step) {
  context.holdings.keep(step.id, std::make_shared<Stencil>(step.stencil));
  return {};
}

const StepRegistration keep_stencil_step(keep_stencil, Priority::interactive);

}  // namespace
}  // namespace teravox
