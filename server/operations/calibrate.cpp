// Measures the service, and lets a caller measure its link.

#include <filesystem>

#include "common/base/text.hpp"
#include "common/protocol/machine_figures.hpp"
#include "common/protocol/operations/calibrate.pb.h"
#include "server/calibration/measurements.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {

namespace {

wire::CalibrateReply calibrate(Job& job, const wire::CalibrateRequest& request) {
  job.require_owner("calibrate the service");
  Service& service = job.service();
  const std::string disk_file =
      request.disk_file().empty() ? "" : service.roots.resolve(request.disk_file());
  if (disk_file.empty()) {
    job.warn(
        "the disk's rate is that of the temporary folder; give --disk-file with a large cube to "
        "measure the one that holds your data");
  } else if (!std::filesystem::is_regular_file(disk_file)) {
    throw field_error("disk_file",
                      ": " + printable(request.disk_file()) + " is not a file; name a large cube");
  }
  const std::vector<int>& nodes = job.cluster().nodes();
  Machine machine{job.team().backend(), job.team().clients.front().device,
                  static_cast<double>(nodes.size()),
                  static_cast<double>(std::ranges::count(nodes, nodes.front()))};
  measure_links(job, machine);
  measure_clients(job, disk_file, machine);
  measure_server(job, machine);
  job.team().machine.set(machine);
  wire::CalibrateReply reply;
  *reply.mutable_machine() = to_wire(machine);
  return reply;
}

wire::EchoReply echo(Job& /*job*/, const wire::EchoRequest& request) {
  if (request.bytes() > 16U << 20U) throw Error("an echo has 16 MiB at the most");
  wire::EchoReply reply;
  reply.mutable_filler()->resize(request.bytes());
  return reply;
}

const OperationRegistration calibrate_registration(calibrate);
const OperationRegistration echo_registration(echo, Purpose::watching);

}  // namespace

}  // namespace teravox
