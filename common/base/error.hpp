// The one exception that Teravox throws, and its passage across threads and ranks as a value.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace teravox {

enum class Fault : std::uint8_t {
  refused,      ///< The input or the request cannot be served.
  usage,        ///< An option is malformed.
  unreachable,  ///< No service, no access, or the service was lost.
  cancelled,
};

/// The message names the file or option, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Fault fault = Fault::refused)
      : std::runtime_error(message), fault_(fault) {}

  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

inline Error cancellation() { return Error("the request was cancelled", Fault::cancelled); }

/// The exception being handled, whatever its type, as an Error. Call inside a catch block.
Error current_error();

/// The words for errno, as in "No such file or directory".
std::string errno_text();

/// The exit status that a program ends with after this fault.
int exit_status(Fault fault);

}  // namespace teravox
