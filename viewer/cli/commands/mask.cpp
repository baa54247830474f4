// teravox mask

#include "common/protocol/operations/mask.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Mask final : public DerivedCubeCommand<wire::MaskRequest, wire::MaskReply> {
  [[nodiscard]] Stored stored() const override { return Stored::as_integers; }

  void describe(const wire::MaskReply& mask, Report& report) const override {
    report.set("count", mask.count());
    report.set("voxels", mask.voxels());
    report.line("labels",
                count_text(mask.count()) + ", on " + count_text(mask.voxels()) + " voxels");
  }
};

const CommandRegistration<Mask> mask_command(
    {145, "mask", "Label the emission that passes a high level, out to a low one",
     "teravox mask cube.fits --high 4 --low 2 -o mask.fits"});

}  // namespace
}  // namespace teravox
