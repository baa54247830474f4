// The one exception that Teravox throws, and its passage across threads and ranks as a value.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace teravox {

enum class Fault : std::uint8_t {
  refused,      ///< The input or the request cannot be served.
  usage,        ///< An option is malformed.
  unreachable,  ///< The service is absent, denies access or was lost.
  cancelled,
};

/// The message names the file or option, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  /// Any token is taken out of the message.
  explicit Error(const std::string& message, Fault fault = Fault::refused, std::string field = "");

  [[nodiscard]] Fault fault() const { return fault_; }
  /// Returns the option at fault, such as "rest_freq", or "" if no single option is.
  [[nodiscard]] const std::string& field() const { return field_; }
  /// Returns the message with its leading flag replaced by the caller's own name for the field.
  [[nodiscard]] std::string calling_field(const std::string& name) const;

 private:
  Fault fault_;
  std::string field_;
};

/// Spells a field as the command line does: "rest_freq" is "--rest-freq".
std::string flag_of(std::string field);

/// The message is the field's flag followed by `rest`, so it is complete for any caller.
inline Error field_error(const std::string& field, const std::string& rest,
                         Fault fault = Fault::refused) {
  return Error(flag_of(field) + rest, fault, field);
}

inline Error cancellation() { return Error("the request was cancelled", Fault::cancelled); }

/// Converts the exception being handled, of any type, to an Error. Call it inside a catch block.
Error current_error();

/// Returns the message for errno, such as "No such file or directory".
std::string errno_text();

int exit_status(Fault fault);

}  // namespace teravox
