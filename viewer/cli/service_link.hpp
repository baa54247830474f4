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
  /// Declares only --server, for a command that would be pointless on a private service.
  void declare_running_only(Options& options);
  void declare(Options& options);

  using PartReader = std::function<void(const std::string& part)>;

  [[nodiscard]] bool is_private() const { return server_.empty(); }
  /// Connects on the first call, and starts a private service then if one is needed.
  Connection& connection(Report& report);

  /// Runs a request, and shows its progress. The report gains the warnings, the back end, the
  /// number of clients and the total time of all calls so far.
  template <class Reply>
  Reply call(const google::protobuf::MessageLite& request, Report& report,
             const PartReader& read_part = nullptr) {
    Reply reply;
    call(request, reply, report, read_part);
    return reply;
  }

  /// Adds a line to the text report that says how long the calls took.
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
  Index bytes_read_ = 0;
  bool is_streamed_ = false;
  std::string workers_;
};

}  // namespace teravox
