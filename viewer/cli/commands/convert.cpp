// teravox convert

#include "common/protocol/operations/convert.pb.h"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

class Convert final : public DerivedCubeCommand<wire::ConvertRequest, wire::ConvertReply> {
  void describe(const wire::ConvertReply& converted, Report& report) const override {
    const auto& factors = converted.factor_range();
    report.set("factor_range", Json::list(factors));
    report.line("factor", number_text(factors[0]) +
                              (factors[0] == factors[1] ? "" : " to " + number_text(factors[1])));
  }
};

const CommandRegistration<Convert> convert_command(
    {115, "convert", "Convert between kelvins and janskys",
     "teravox convert cube.fits --to K -o kelvin.fits"});

}  // namespace
}  // namespace teravox
