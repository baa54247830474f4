// A service with a sample cube. Tests hand it messages directly, as a guest's connection would.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/protocol/envelope.pb.h"

namespace teravox {

class ProbedService {
 public:
  ProbedService();
  ProbedService(const ProbedService&) = delete;
  ProbedService& operator=(const ProbedService&) = delete;
  ~ProbedService();

  /// Sends a hello and then `bytes` to a new session, and returns the reply or failure. A request
  /// gets the parts that it asks for, and is cancelled once it has taken `patience`. Returns
  /// nothing if the bytes held no request and were not refused.
  std::optional<wire::ServiceMessage> answer(
      const std::string& bytes,
      std::chrono::milliseconds patience = std::chrono::milliseconds(200));

  /// Returns serialised CallerMessages: sample_requests(), and requests that change the service.
  static std::vector<std::string> seeds();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Returns whether the answer is an internal error, or a failure too short to explain anything.
bool is_bad_answer(const wire::ServiceMessage& answer);

}  // namespace teravox
