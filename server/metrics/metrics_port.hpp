// Answers GET /metrics over HTTP, on a thread of its own.
#pragma once

#include <functional>
#include <memory>

#include "common/protocol/service_url.hpp"

namespace teravox {

class MetricsPort {
 public:
  /// Throws if it cannot listen there.
  MetricsPort(const Address& address, std::function<std::string()> page);
  MetricsPort(const MetricsPort&) = delete;
  MetricsPort& operator=(const MetricsPort&) = delete;
  ~MetricsPort();

  /// Returns the address with the chosen port.
  [[nodiscard]] const Address& address() const { return address_; }

 private:
  struct Loop;
  Address address_;
  std::unique_ptr<Loop> loop_;
};

}  // namespace teravox
