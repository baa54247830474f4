// What the users' port and the join port share: tokens, and the way to say no.
#pragma once

#include <cstdint>
#include <string>

#include "common/base/error.hpp"

namespace teravox {

/// Returns 128 random bits in hexadecimal. From then on they are kept out of messages and results.
std::string make_token();
/// Takes the same time wherever the two differ.
bool is_same_secret(const std::string& given, const std::string& secret);

/// `id` is that of the request, or 0 if the connection itself has failed.
std::string failure_frame(std::uint64_t id, const Error& error);

}  // namespace teravox
