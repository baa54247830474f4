#include "common/protocol/service_url.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"

namespace teravox {

std::optional<Address> Address::parse(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const Index port = parse_integer(text.substr(colon + 1)).value_or(-1);
  if (host.empty() || port < 0 || port > 65535) return std::nullopt;
  return Address{std::string(host), static_cast<std::uint16_t>(port)};
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

std::optional<ServiceUrl> ServiceUrl::parse(std::string_view text) {
  text = trimmed(text);
  if (!text.starts_with(scheme)) return std::nullopt;
  text.remove_prefix(scheme.size());
  const auto address = Address::parse(text.substr(0, text.find_first_of("/?")));
  if (!address) return std::nullopt;
  ServiceUrl url{*address, ""};
  const auto query = text.find('?');
  if (query == std::string_view::npos) return url;
  for (const std::string_view parameter : split(text.substr(query + 1), '&')) {
    if (parameter.starts_with("token=")) url.token = parameter.substr(6);
    if (parameter.starts_with("sha256=")) url.fingerprint = parameter.substr(7);
  }
  return url;
}

std::string ServiceUrl::text() const {
  return fmt::format("{}{}/?token={}{}{}", scheme, address.text(), token,
                     fingerprint.empty() ? "" : "&sha256=", fingerprint);
}

}  // namespace teravox
