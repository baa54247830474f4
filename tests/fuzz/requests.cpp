// Fuzzes the decoding and handling of requests.

#include "tests/fuzz/target.hpp"
#include "tests/server/probed_service.hpp"

namespace teravox::fuzz {

std::vector<std::string> seeds() { return ProbedService::seeds(); }

void try_input(const std::string& bytes) {
  // It is never destroyed, because libFuzzer exits while the registries of steps are still in use.
  static auto* const service = new ProbedService;
  if (const auto answer = service->answer(bytes))
    require(!is_bad_answer(*answer), answer->failure().message());
}

}  // namespace teravox::fuzz
