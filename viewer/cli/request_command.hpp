// A command that makes one kind of request. The request's options come from its option table.
#pragma once

#include "common/commands/option_table.hpp"
#include "viewer/cli/image_result.hpp"

namespace teravox {

template <class Request>
class RequestCommand : public Command {
 public:
  void declare(Options& options) final {
    option_table_for(request_).declare(options, request_, &given_);
    options.heading("Options");
    declare_own(options);
    if (needs_a_running_service()) return service_.declare_running_only(options);
    service_.declare(options);
  }

  void run(const Invocation& invocation) final {
    option_table_for(request_).check(given_);
    answer(invocation, invocation.report);
  }

 protected:
  /// Declares the options that concern only the caller, such as -o.
  virtual void declare_own(Options& /*options*/) {}
  [[nodiscard]] virtual bool needs_a_running_service() const { return false; }
  virtual void answer(const Invocation& invocation, Report& report) = 0;

  // NOLINTBEGIN(*-non-private-member-variables-in-classes)
  Request request_;
  GivenOptions given_;
  OutputOptions output_;
  ServiceLink service_;
  // NOLINTEND(*-non-private-member-variables-in-classes)
};

/// A command whose result is a derived cube, which is kept by --as or written by -o.
template <class Request, class Reply>
class DerivedCubeCommand : public RequestCommand<Request> {
 protected:
  /// Reports what the reply has beside its shape and unit.
  virtual void describe(const Reply& /*reply*/, Report& /*report*/) const {}
  [[nodiscard]] virtual Stored stored() const { return Stored::as_floats; }

  void declare_own(Options& options) override {
    this->output_.declare(options, {Format::fits}, "Write the result to this .fits file");
  }

  void answer(const Invocation& invocation, Report& report) override {
    Request& request = this->request_;
    ServiceLink& service = this->service_;
    request.set_overwrite(this->output_.overwrite);
    request.set_send_cube(!this->output_.path.empty());
    request.set_history(invocation.command_line);
    if (!request.keep_as().empty() && service.is_private()) {
      if (!request.send_cube())
        throw usage_error(
            "--as keeps a cube in a running service; give --server, or -o to write a file");
      report.warn("--as has no use without --server, since this service ends with the command");
    }
    const Reply reply = request.send_cube() ? fetch_image<Reply>(service, request, this->output_,
                                                                 invocation, stored())
                                            : service.call<Reply>(request, report);
    report.set("shape", Json::list(reply.shape()));
    report.set("unit", reply.unit());
    describe(reply, report);
    report_kept(request.keep_as(), report);
    service.add_timing(report);
  }
};

}  // namespace teravox
