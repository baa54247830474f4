// The protocol's version, its length prefix, and errors as they cross it.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "common/base/error.hpp"
#include "common/protocol/envelope.pb.h"

namespace teravox {

/// New operations and fields need no new version. Only a change of meaning would.
inline constexpr std::uint32_t protocol_version = 1;
/// This rises with each release whose requests have new fields.
inline constexpr std::uint32_t protocol_revision = 2;

/// This is the activity in a request's progress while the service has no team.
inline constexpr const char* waiting_for_clients = "waiting for clients";

/// The server accepts messages up to these sizes, before and after the handshake.
inline constexpr std::uint32_t max_hello_bytes = 1024;
inline constexpr std::uint32_t max_request_bytes = 16U << 20U;

using LengthPrefix = std::array<unsigned char, 4>;
std::uint32_t length_in(const LengthPrefix& prefix);

/// Returns the length prefix, followed by the serialised message.
std::string framed(const google::protobuf::MessageLite& message);

wire::Failure to_failure(const Error& error);
Error to_error(const wire::Failure& failure);

/// Returns text such as "teravox 1.2.3".
std::string software_version();

}  // namespace teravox
