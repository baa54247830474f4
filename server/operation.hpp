// How a file under operations/ registers the handler of a request.
#pragma once

#include <functional>
#include <string>

#include "server/job.hpp"

namespace teravox {

/// A request that only watches the service does not postpone its --idle-timeout.
enum class Purpose : std::uint8_t { work, watching };

struct Operation {
  /// Takes the body of a request, and returns the body of its reply.
  std::function<std::string(Job& job, const std::string& body)> handle;
  Purpose purpose;
};

/// Throws if no file registered this message type.
const Operation& find_operation(const std::string& request_type);

/// Define one at namespace scope for each operation.
class OperationRegistration {
 public:
  template <class Request, class Reply>
  explicit OperationRegistration(Reply (*handle)(Job&, const Request&),
                                 Purpose purpose = Purpose::work) {
    const auto parse_and_handle = [handle](Job& job, const std::string& body) {
      Request request;
      const std::string type(request.GetTypeName());
      if (!request.ParseFromString(body)) throw Error("the " + type + " is malformed");
      job.derivation.request_type = type;
      job.derivation.request_body = body;
      return handle(job, request).SerializeAsString();
    };
    add(std::string(Request().GetTypeName()), {parse_and_handle, purpose});
  }

 private:
  static void add(const std::string& request_type, Operation operation);
};

}  // namespace teravox
