#include "common/base/error.hpp"

#include <algorithm>
#include <cerrno>
#include <new>
#include <system_error>

namespace teravox {

std::string flag_of(std::string field) {
  std::ranges::replace(field, '_', '-');
  return "--" + field;
}

std::string Error::calling_field(const std::string& name) const {
  const std::string message = what();
  const std::string flag = flag_of(field_);
  return !field_.empty() && message.starts_with(flag) ? name + message.substr(flag.size())
                                                      : message;
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error("out of memory; close other cubes, or use more clients or a smaller --box");
  } catch (const std::exception& error) {
    return Error(std::string("internal error: ") + error.what());
  } catch (...) {
    return Error("internal error of an unknown kind");
  }
}

std::string errno_text() { return std::generic_category().message(errno); }

int exit_status(Fault fault) {
  if (fault == Fault::usage) return 2;
  return fault == Fault::unreachable ? 3 : 1;
}

}  // namespace teravox
