#include "common/base/error.hpp"
#include "common/base/secrets.hpp"

#include <algorithm>
#include <cerrno>
#include <new>
#include <system_error>

namespace teravox {

Error::Error(const std::string& message, Fault fault, std::string field)
    : std::runtime_error(without_secrets(message)), fault_(fault), field_(std::move(field)) {}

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
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::resource_unavailable_try_again)
      return Error(std::string("internal error: ") + error.what());
    return Error(
        "cannot start another thread; raise the limit on processes (ulimit -u, or the job's), "
        "or use fewer --clients and --threads");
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
