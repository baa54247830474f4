#include "server/network/greeting.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <sys/random.h>

#include <array>

#include "common/base/secrets.hpp"
#include "common/protocol/framing.hpp"

namespace teravox {

std::string make_token() {
  std::array<std::uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof bits) != 0)
    throw Error("cannot make a token: " + errno_text());
  const std::string token = fmt::format("{:016x}{:016x}", bits[0], bits[1]);
  keep_secret(token);
  return token;
}

bool is_same_secret(const std::string& given, const std::string& secret) {
  return given.size() == secret.size() &&
         CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

std::string failure_frame(std::uint64_t id, const Error& error) {
  wire::ServiceMessage message;
  message.set_id(id);
  *message.mutable_failure() = to_failure(error);
  return framed(message);
}

}  // namespace teravox
