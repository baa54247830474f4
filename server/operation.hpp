// How a file under operations/ registers the handler of a request.
#pragma once

#include <functional>
#include <string>

#include "server/job.hpp"

namespace teravox {

/// From the body of a request to the body of its reply.
using Operation = std::function<std::string(Job& job, const std::string& body)>;

/// Throws if no file registered this message type.
const Operation& find_operation(const std::string& request_type);

/// Define one at namespace scope for each operation.
class OperationRegistration {
 public:
  template <class Request, class Reply>
  explicit OperationRegistration(Reply (*handle)(Job&, const Request&)) {
    add(Request().GetTypeName(), [handle](Job& job, const std::string& body) {
      Request request;
      if (!request.ParseFromString(body))
        throw Error("the " + request.GetTypeName() + " is malformed");
      return handle(job, request).SerializeAsString();
    });
  }

 private:
  static void add(const std::string& request_type, Operation operation);
};

}  // namespace teravox
