// The service that a command talks to: a running one, or a private one started for it.
#pragma once

#include <optional>

#include "common/options/service_shape.hpp"
#include "viewer/cli/report.hpp"
#include "viewer/connection/connection.hpp"
#include "viewer/connection/private_service.hpp"

namespace teravox {

class ServiceLink {
 public:
  /// For a command that means nothing to a private service.
  void declare_running_only(Options& options);
  void declare(Options& options);

  using PartReader = std::function<void(const std::string& part)>;

  [[nodiscard]] bool is_private() const { return server_.empty(); }
  /// Connects when first called.
  Connection& connection(Report& report);

  /// Shows progress while it waits. Adds the warnings, the back end, the clients and the seconds of
  /// all calls so far to the report.
  template <class Reply>
  Reply call(const google::protobuf::MessageLite& request, Report& report,
             const PartReader& read_part = nullptr) {
    Reply reply;
    call(request, reply, report, read_part);
    return reply;
  }

  /// A line for people about the time taken.
  void add_timing(Report& report) const;

 private:
  void call(const google::protobuf::MessageLite& request, google::protobuf::MessageLite& reply,
            Report& report, const PartReader& read_part);

  std::string server_;
  ServiceShape shape_;
  bool may_be_private_ = false;
  std::optional<PrivateService> private_;
  std::optional<Connection> connection_;
  double seconds_ = 0;
  std::string workers_;
};

}  // namespace teravox
