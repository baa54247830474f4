#include "common/protocol/framing.hpp"

#include <endian.h>

#include <limits>

#include "common/base/text.hpp"

namespace teravox {

std::uint32_t length_in(const LengthPrefix& prefix) {
  return be32toh(same_bits<std::uint32_t>(prefix));
}

std::string framed(const google::protobuf::MessageLite& message) {
  const std::size_t length = message.ByteSizeLong();
  if (length > std::numeric_limits<int>::max())
    throw Error("the message is over 2 GB; ask for a smaller --box or --size");
  const auto prefix = same_bits<LengthPrefix>(htobe32(static_cast<std::uint32_t>(length)));
  std::string frame(prefix.begin(), prefix.end());
  if (!message.AppendToString(&frame)) throw Error("internal error: a message cannot be encoded");
  return frame;
}

wire::Failure to_failure(const Error& error) {
  wire::Failure failure;
  failure.set_message(error.what());
  failure.set_field(error.field());
  if (error.fault() == Fault::usage) failure.set_code(wire::Failure::USAGE);
  if (error.fault() == Fault::unreachable) failure.set_code(wire::Failure::DENIED);
  if (error.fault() == Fault::cancelled) failure.set_code(wire::Failure::CANCELLED);
  return failure;
}

Error to_error(const wire::Failure& failure) {
  Fault fault = Fault::refused;
  if (failure.code() == wire::Failure::USAGE) fault = Fault::usage;
  if (failure.code() == wire::Failure::DENIED) fault = Fault::unreachable;
  if (failure.code() == wire::Failure::CANCELLED) fault = Fault::cancelled;
  return Error(printable(failure.message()), fault, printable(failure.field()));
}

std::string software_version() { return "teravox " TERAVOX_VERSION; }

}  // namespace teravox
