// The local half of a cross-match.
#include "common/steps/xmatch.hpp"

#include "gpu_client/runtime/local_step.hpp"
#include "kernels/api/zones.hpp"

namespace teravox {
namespace {

Matches match_segments(const StepContext& context, const MatchSegmentsStep& step) {
  return kernel::match_zones(
      context.device, {step.a, step.b, step.rule, step.done, step.most_pairs, context.checkpoint});
}

const StepRegistration xmatch_step(match_segments);

}  // namespace
}  // namespace teravox
