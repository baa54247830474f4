#include "common/base/error.hpp"

#include <cerrno>
#include <new>
#include <system_error>

namespace teravox {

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
