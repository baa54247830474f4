#include "server/operation.hpp"

#include <map>

#include "common/base/text.hpp"

namespace teravox {
namespace {

std::map<std::string, Operation>& operations() {
  static std::map<std::string, Operation> registered;
  return registered;
}

}  // namespace

const Operation& find_operation(const std::string& request_type) {
  const auto found = operations().find(request_type);
  if (found == operations().end()) {
    throw Error("this service does not know " + printable(request_type.substr(0, 80)) +
                "; it may be older than the program that asks");
  }
  return found->second;
}

void OperationRegistration::add(const std::string& request_type, Operation operation) {
  operations().emplace(request_type, std::move(operation));
}

}  // namespace teravox
