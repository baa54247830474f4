// A teravox-server that belongs to this process, and ends with it however that ends.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "common/host/descriptor.hpp"
#include "common/protocol/service_url.hpp"

namespace teravox {

class PrivateService {
 public:
  /// Returns once the service is ready. The program is TERAVOX_SERVER_PROGRAM, or else the one
  /// beside this one, or else the one on the PATH.
  explicit PrivateService(const std::vector<std::string>& options);
  PrivateService(const PrivateService&) = delete;
  PrivateService& operator=(const PrivateService&) = delete;
  ~PrivateService();

  [[nodiscard]] const ServiceUrl& url() const { return url_; }

 private:
  void end();

  Descriptor lifeline_;
  pid_t process_ = 0;
  ServiceUrl url_;
};

}  // namespace teravox
