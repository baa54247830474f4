#include "viewer/cli/service_link.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/commands/shared_options.hpp"
#include "viewer/cli/progress_bar.hpp"

namespace teravox {

void ServiceLink::declare_running_only(Options& options) { declare_server(options, server_); }

void ServiceLink::declare(Options& options) {
  declare_running_only(options);
  options.heading("Private service, started when there is no --server");
  shape_.declare(options);
  may_be_private_ = true;
}

Connection& ServiceLink::connection(Report& report) {
  if (connection_) return *connection_;
  if (!server_.empty()) {
    for (const std::string& option : shape_.as_given) {
      if (!option.starts_with("--backend"))
        report.warn(option + " is ignored, since the service is already running");
    }
    if (connection_.emplace(locate_service(server_)).is_service_older())
      report.warn(
          "the service is from an earlier release, and ignores any option that is newer than it");
    return *connection_;
  }
  if (!may_be_private_)
    throw usage_error(
        "this command is for a running service; give --server, or set TERAVOX_SERVER");
  return connection_.emplace(private_.emplace(shape_.as_given).url());
}

void ServiceLink::add_timing(Report& report) const {
  report.line("time", fmt::format("{:.3g} ms on {}{}", 1e3 * seconds_, workers_,
                                  is_streamed_
                                      ? ", streaming " + size_text(static_cast<double>(bytes_read_))
                                      : ""));
}

void ServiceLink::call(const google::protobuf::MessageLite& request,
                       google::protobuf::MessageLite& reply, Report& report,
                       const PartReader& read_part) {
  wire::Reply envelope;
  {
    Connection& service = connection(report);
    ProgressBar bar;
    envelope = service.call(request, reply, [&](const wire::ServiceMessage& message) {
      if (message.has_part() && read_part) read_part(message.part());
      if (message.has_progress())
        bar.show(message.progress().activity(), message.progress().fraction());
    });
  }
  if (shape_.backend != "auto" && envelope.clients() > 0 && shape_.backend != envelope.backend()) {
    throw Error(
        fmt::format("--backend {} was asked for, but the running service uses {}; leave it out, or "
                    "start the service with it",
                    shape_.backend, envelope.backend()));
  }
  for (const std::string& warning : envelope.warnings()) report.warn(warning);
  seconds_ += envelope.seconds();
  workers_ = fmt::format("{} {} client{}", envelope.clients(), envelope.backend(),
                         envelope.clients() == 1 ? "" : "s");
  report.set("seconds", seconds_);
  report.set("backend", envelope.backend());
  report.set("clients", envelope.clients());
  if (envelope.storage().empty()) return;
  bytes_read_ += envelope.bytes_read();
  is_streamed_ = envelope.storage() == "streamed";
  report.set("storage", envelope.storage());
  report.set("bytes_read", bytes_read_);
}

}  // namespace teravox
