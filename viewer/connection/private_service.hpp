// A teravox-server that belongs to this process. It ends when this process does, even by a crash.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "common/host/descriptor.hpp"
#include "common/protocol/service_url.hpp"

namespace teravox {

class PrivateService {
 public:
  /// Returns once the service is ready. It runs the program that TERAVOX_SERVER_PROGRAM names, or
  /// else the teravox-server beside this program, or else the one on the PATH.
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
