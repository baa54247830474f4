#include "gpu_client/runtime/local_step.hpp"

#include <map>

namespace teravox {
namespace {

std::map<std::string, StepKind>& kinds() {
  static std::map<std::string, StepKind> registered;
  return registered;
}

}  // namespace

const StepKind* find_step(const std::string& name) {
  const auto found = kinds().find(name);
  return found == kinds().end() ? nullptr : &found->second;
}

void StepRegistration::add(const std::string& name, StepKind kind) {
  if (!kinds().emplace(name, std::move(kind)).second) throw Error("two steps are named " + name);
}

}  // namespace teravox
