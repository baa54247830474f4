#include "common/protocol/service_url.hpp"

#include <fmt/format.h>

#include <fstream>
#include "common/base/error.hpp"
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

ServiceUrl locate_service(const std::string& url_or_file, const std::string& flag) {
  const auto unreachable = [](const std::string& cause) {
    return Error(cause, Fault::unreachable);
  };
  if (url_or_file.find("://") != std::string::npos) {
    // The text is not repeated, because it may hold the token.
    if (const auto url = ServiceUrl::parse(url_or_file)) return *url;
    throw Error(flag + ": a URL looks like teravox://HOST:PORT/?token=TOKEN", Fault::usage);
  }
  std::ifstream file(url_or_file);
  if (!file) {
    throw unreachable(url_or_file + ": cannot read the service's URL file: " + errno_text() +
                      "; the service writes it when it is ready, and removes it when it ends");
  }
  std::string line(512, '\0');
  line.resize(static_cast<std::size_t>(file.read(line.data(), std::ssize(line)).gcount()));
  if (const auto url = ServiceUrl::parse(line)) return *url;
  throw unreachable(url_or_file + ": the file holds no teravox:// URL; name the one given to " +
                    (flag == "--join" ? "--join-file" : "--url-file"));
}

}  // namespace teravox
