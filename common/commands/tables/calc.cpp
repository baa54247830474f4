// The options of calc.

#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/calc.pb.h"

namespace teravox {
namespace {

void read_calc_input(wire::CalcRequest& request, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size())
    throw usage_error("'" + text +
                      "' is not an input such as a=cube.fits; put the expression first, in quotes");
  if (request.name().empty()) {
    request.set_name(text.substr(0, equals));
    return request.mutable_cube()->set_path(text.substr(equals + 1));
  }
  wire::CalcRequest::Input& input = *request.add_others();
  input.set_name(text.substr(0, equals));
  input.mutable_cube()->set_path(text.substr(equals + 1));
}

std::string written_calc_inputs(const wire::CalcRequest& request) {
  std::string words = request.name() + '=' + request.cube().path();
  for (const auto& input : request.others())
    words += '\0' + input.name() + '=' + input.cube().path();
  return words;
}

void add_calc(OptionTable<wire::CalcRequest>& table) {
  // The space keeps a leading minus from passing for an option.
  const auto read = [](const std::string& text) {
    return text.substr(text.starts_with(" -") ? 1 : 0);
  };
  const auto written = [](const std::string& text) {
    return (text.starts_with('-') ? " " : "") + text;
  };
  table
      .add("expression", TERAVOX_FIELD(expression),
           Syntax<std::string>{"EXPRESSION", read, written},
           "As in Python: + - * / ** < <= > >= == != & | ~, where abs sqrt exp log log10 hypot "
           "atan2 "
           "minimum maximum isnan, nan, and the voxel's x, y and z")
      .always_printed();
  Option& inputs = table.add("inputs", "NAME=CUBE",
                             "The first gives the header, and takes the options under Cube",
                             read_calc_input, written_calc_inputs);
  inputs.is_repeated = true;
  inputs.needed("as in a=cube.fits");
  table.add("--out-unit", TERAVOX_FIELD(unit), syntax::text("UNIT"),
            "The unit of the result (default: the first input's)");
  table.add("--on-demand", TERAVOX_FIELD(on_demand), syntax::flag(),
            "Keep no voxels, and work each out from the inputs whenever it is read");
  OptionList of_first = cube_options();
  std::erase_if(of_first.options, [](const Option& option) { return option.name == "cube"; });
  add_derived_cube_options(table, of_first);
}

const OptionsRegistration calc_options("calc", add_calc);

}  // namespace
}  // namespace teravox
