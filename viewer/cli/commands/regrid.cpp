// teravox regrid

#include "common/protocol/operations/regrid.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Regrid final : public DerivedCubeCommand<wire::RegridRequest, wire::RegridReply> {
  void describe(const wire::RegridReply& regridded, Report& report) const override {
    report.line("grid", shape_text({regridded.shape(0), regridded.shape(1), regridded.shape(2)}));
    report_frame(regridded.frame(), report);
  }
};

const CommandRegistration<Regrid> regrid_command(
    {112, "regrid", "Bin a cube, change its channels, or put it on another's grid",
     "teravox regrid co21.fits --like co10.fits -o matched.fits"});

}  // namespace
}  // namespace teravox
