// Keeps tokens out of results, messages and logs.
#pragma once

#include <string>
#include <string_view>

namespace teravox {

/// From now on, this process knows the token even where no URL surrounds it.
void keep_secret(const std::string& token);

/// A secret is no longer than this, so a stream is checked whole if its pieces overlap this much.
inline constexpr std::size_t longest_secret_bytes = 512;

/// Says whether text holds a known token, the URL of any service with its token, or a private key.
bool holds_a_secret(std::string_view text);

/// Replaces each known token, and each token that follows "token=", by three dots.
std::string without_secrets(std::string text);

}  // namespace teravox
