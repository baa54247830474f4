// Where a service is, and how to get in: teravox://HOST:PORT/?token=TOKEN[&sha256=HEX].
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace teravox {

struct Address {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;

  /// Parses HOST:PORT. An IPv6 host goes in brackets.
  static std::optional<Address> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

struct ServiceUrl {
  static constexpr std::string_view scheme = "teravox://";

  Address address;
  std::string token;
  /// This identifies the service's certificate, as sha256=HEX in the URL. It is empty without TLS.
  std::string fingerprint = {};

  static std::optional<ServiceUrl> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

/// Takes a URL, or the name of a file that holds one. `flag` is the option that gave it.
ServiceUrl locate_service(const std::string& url_or_file, const std::string& flag = "--server");

/// A private service sends its parent its URL, or else this word, an exit status and a message.
inline constexpr std::string_view private_service_failure = "failed ";

}  // namespace teravox
