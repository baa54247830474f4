#include "common/base/secrets.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

namespace teravox {
namespace {

struct KnownTokens {
  std::mutex mutex;
  std::vector<std::string> tokens;
};

KnownTokens& known_tokens() {
  static KnownTokens known;
  return known;
}

std::vector<std::string> copy_of_tokens() {
  const std::scoped_lock lock(known_tokens().mutex);
  return known_tokens().tokens;
}

/// Whole catalogues pass through this, and memmem() is several times quicker than find().
std::string_view from_first(std::string_view text, std::string_view word) {
  const void* const found =
      text.empty() ? nullptr : ::memmem(text.data(), text.size(), word.data(), word.size());
  return found == nullptr ? "" : text.substr(static_cast<const char*>(found) - text.begin());
}

}  // namespace

void keep_secret(const std::string& token) {
  const std::scoped_lock lock(known_tokens().mutex);
  known_tokens().tokens.push_back(token);
}

bool holds_a_secret(std::string_view text) {
  constexpr std::string_view scheme = "teravox://";
  for (auto url = from_first(text, scheme); !url.empty(); url = from_first(url.substr(1), scheme)) {
    if (!from_first(url.substr(0, longest_secret_bytes), "token=").empty()) return true;
  }
  return !from_first(text, "PRIVATE KEY-----").empty() ||
         std::ranges::any_of(copy_of_tokens(), [text](const std::string& token) {
           return !from_first(text, token).empty();
         });
}

std::string without_secrets(std::string text) {
  for (const std::string& token : copy_of_tokens()) {
    for (auto at = text.find(token); at != std::string::npos; at = text.find(token, at))
      text.replace(at, token.size(), "...");
  }
  constexpr std::string_view key = "token=";
  for (auto at = text.find(key); at != std::string::npos; at = text.find(key, at)) {
    at += key.size();
    const std::size_t digits =
        std::min(text.size(), text.find_first_not_of("0123456789abcdefABCDEF", at)) - at;
    if (digits >= 4) text.replace(at, digits, "...");
  }
  return text;
}

}  // namespace teravox
