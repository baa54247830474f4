// teravox calc

#include "common/protocol/operations/calc.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Calc final : public DerivedCubeCommand<wire::CalcRequest, wire::CalcReply> {};

const CommandRegistration<Calc> calc_command(
    {117, "calc", "Arithmetic on cubes, voxel by voxel",
     "teravox calc 'where(b > 0.1, a / b, nan)' a=co21.fits b=co10.fits --out-unit '' -o "
     "ratio.fits"});

}  // namespace
}  // namespace teravox
