// Evaluates an expression of cubes, voxel by voxel.

#include <fmt/format.h>

#include <algorithm>

#include "common/astro/brightness.hpp"
#include "common/astro/common_beam.hpp"
#include "common/astro/lining_up.hpp"
#include "common/astro/new_grid.hpp"
#include "common/base/text.hpp"
#include "common/processing/expression.hpp"
#include "common/protocol/operations/calc.pb.h"
#include "common/steps/processing.hpp"
#include "server/cubes/alignment.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/cubes/on_demand.hpp"
#include "server/cubes/overrides.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

struct CalcInput {
  RequestedCube cube;
  VoxelMap map = {};
  std::shared_ptr<Placement> placed = nullptr;  ///< It is null if the expression does not use it.
};

std::vector<std::string> input_names(const wire::CalcRequest& request) {
  if (request.others_size() >= Expression::most_inputs)
    throw Error(
        fmt::format("an expression may have {} inputs at the most", Expression::most_inputs),
        Fault::usage);
  std::vector<std::string> names{request.name()};
  for (const auto& other : request.others()) names.push_back(other.name());
  for (const std::string& name : names) {
    if (!Expression::is_free_name(name))
      throw Error(
          fmt::format("'{}' cannot name an input; take a word such as co_21, which is not x, y, "
                      "z, nan or a function",
                      printable(name.substr(0, 40))),
          Fault::usage);
    if (std::ranges::count(names, name) > 1)
      throw Error("two inputs are called " + name.substr(0, 40), Fault::usage);
  }
  return names;
}

/// A file takes the first input's HDU and Stokes plane, if it has them.
RequestedCube other_input(Job& job, const wire::CubeRef& reference, const wire::CubeRef& of_first,
                          const RequestedCube& first) {
  wire::CubeRef alike = reference;
  if (alike.hdu().empty()) alike.set_hdu(of_first.hdu());
  if (alike.stokes().empty()) alike.set_stokes(of_first.stokes());
  if (reference.path().starts_with('@') || (of_first.hdu().empty() && of_first.stokes().empty()))
    return requested_beside(job, reference, first);
  try {
    return requested_beside(job, alike, first);
  } catch (const Error&) {
    RequestedCube plain = requested_beside(job, reference, first);
    job.warn(plain.metadata.name + " lacks that --hdu or --stokes, so its default image is used");
    return plain;
  }
}

CalcInput lined_up_input(Job& job, const RequestedCube& other, const RequestedCube& first) {
  warn_of_coordinates(job, other.metadata);
  LiningUp found = line_up(other.metadata, first.metadata);
  // An input may share the fault of the first one's header that an option corrects.
  if (!found.map) found.map = line_up(other.metadata, first.record->metadata).map;
  if (!found.map && first.metadata.box.shape().z == 1 && other.box.shape().z > 1)
    throw Error(fmt::format(
        "the first input gives the result its shape, so put the cube {} before the image {}",
        other.metadata.name, first.metadata.name));
  if (!found.map)
    throw Error(
        fmt::format("{} is not on the grid of {}: {}; resample it with `teravox regrid --like`",
                    other.metadata.name, first.metadata.name, found.obstacle));
  if (found.map->covered_by(other.box, first.box).empty())
    job.warn(fmt::format("{} lies wholly outside {}", other.metadata.name, first.metadata.name));
  return {other, *found.map};
}

CalcInput input_by_position(const RequestedCube& other, const RequestedCube& first) {
  VoxelMap map{other.box.begin - first.box.begin};
  for (const int axis : memory_order) {
    if (other.box.shape()[axis] == first.box.shape()[axis]) continue;
    if (other.box.shape()[axis] != 1)
      throw Error(fmt::format(
          "{} has {} voxels and {} has {}; to line up by position, each axis must be as long as "
          "the first input's, or have one plane",
          other.metadata.name, shape_text(other.box.shape()), first.metadata.name,
          shape_text(first.box.shape())));
    map.origin[axis] = other.box.begin[axis];
    map.step[axis] = 0;
  }
  return {other, map};
}

void warn_if_unlike(Job& job, const CubeMetadata& first, const CubeMetadata& other) {
  const std::optional<Unit> unit = parse_unit(first.unit);
  const bool is_same = first.unit == other.unit || first.unit.empty() || other.unit.empty() ||
                       (unit && std::abs(unit_size(other.unit, unit->name).value_or(0) - 1) < 1e-9);
  if (!is_same)
    job.warn(fmt::format("{} is in '{}' and {} in '{}'; values are taken as they are", first.name,
                         first.unit, other.name, other.unit));
  const std::optional<Beam>& own = first.beams.typical;
  const std::optional<Beam>& others = other.beams.typical;
  const auto nearly_encloses = [](Beam outer, const Beam& inner) {
    return encloses({1.02 * outer.major_deg, 1.02 * outer.minor_deg, outer.position_angle_deg},
                    inner);
  };
  if (own && others && !(nearly_encloses(*own, *others) && nearly_encloses(*others, *own)))
    job.warn(fmt::format("{} and {} have different beams; `teravox smooth --to-beam` matches them",
                         first.name, other.name));
}

/// A client whose inputs are all at hand takes one piece. Otherwise they share the room for loans.
std::vector<Box> calc_pieces(const Job& job, const std::vector<CalcInput>& inputs,
                             const EvaluateStep& step, const Box& share, int client) {
  Index most = share.volume();
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const std::shared_ptr<Placement>& placed = inputs[index].placed;
    if (placed &&
        !placed->partition().stored(client).contains(step.inputs[index].needed_for(share)))
      most = lesser(most, loan_limit(job, placed->lender(), client) / std::ssize(inputs));
  }
  return cut_into_pieces(share, greater<Index>(1, most));
}

void evaluate_in_rounds(Job& job, const std::vector<CalcInput>& inputs, const Program& program,
                        const CubeBuilder& result) {
  const Partition& partition = result.partition();
  EvaluateStep step{{}, {}, result.id(), {}, program};
  for (const CalcInput& input : inputs)
    step.inputs.push_back({input.map, input.placed
                                          ? input.map.covered_by(input.cube.box, partition.whole())
                                          : Box{}});
  std::vector<std::vector<Box>> pieces(static_cast<std::size_t>(partition.clients()));
  for (int client = 0; client < partition.clients(); ++client)
    pieces[client] = calc_pieces(job, inputs, step, partition.stored(client), client);
  for_each_round(job, "calculating", pieces, [&](const std::vector<Box>& round) {
    step.loans.clear();
    for (std::size_t index = 0; index < inputs.size(); ++index)
      step.loans.push_back(loans_for(
          inputs[index].placed ? inputs[index].placed->id() : 0,
          [&](const Box& piece) { return step.inputs[index].needed_for(piece); }, round));
    job.run_each([&](int client) {
      step.piece = round[client];
      return step;
    });
  });
}

std::shared_ptr<const Formula> formula_of(const Expression& expression,
                                          const std::vector<CalcInput>& inputs) {
  std::vector<Formula::Input> used;
  used.reserve(inputs.size());
  for (int index = 0; index < std::ssize(inputs); ++index) {
    const CalcInput& input = inputs[index];
    used.push_back(
        {expression.uses(index) ? input.cube.record : nullptr, input.cube.box, input.map});
  }
  return std::make_shared<Formula>(expression.compiled(), std::move(used));
}

/// Moves the result's box to voxel 0, 0, 0, with its coordinates and beams, and the inputs' maps.
void count_from_zero(RequestedCube& result, std::vector<CalcInput>& inputs) {
  CubeMetadata& cube = result.metadata;
  if (result.box == cube.grid) return;
  for (CalcInput& input : inputs) input.map.origin = input.map.source_of(result.box.begin);
  if (const auto each = cube.beams.per_channel.begin(); !cube.beams.per_channel.empty())
    cube.beams = {cube.beams.typical_of(result.box.along(z_axis)),
                  {each + result.box.begin.z, each + result.box.end.z}};
  NewGrid(*cube.wcs, result.box).apply_to(cube);
  result.box = cube.box;
}

wire::CalcReply calc(Job& job, const wire::CalcRequest& request) {
  CubeBuilder result(job, request, request.send_cube());
  result.require_wanted("calculated");
  const std::vector<std::string> names = input_names(request);
  const Expression expression = Expression::parse(request.expression(), names);
  for (const std::string& warning : expression.warnings) job.warn(warning);
  RequestedCube first = requested_cube(job, request.cube());
  warn_of_coordinates(job, first.metadata);
  std::vector<CalcInput> inputs{{first}};
  for (const auto& other : request.others()) {
    const int index = static_cast<int>(inputs.size());
    const RequestedCube cube = other_input(job, other.cube(), request.cube(), first);
    inputs.push_back(other.by_position() ? input_by_position(cube, first)
                                         : lined_up_input(job, cube, first));
    if (!expression.uses(index))
      job.warn("the expression does not use " + other.name().substr(0, 40));
    if (expression.uses(index) && expression.uses(0))
      warn_if_unlike(job, first.metadata, inputs.back().cube.metadata);
  }
  if (std::ranges::any_of(inputs, [](const CalcInput& input) { return input.cube.wants_mask; }))
    throw field_error("mask", " does not apply to calc; give the mask as an input, and use where()",
                      Fault::usage);
  if (request.counts_from_zero()) count_from_zero(first, inputs);
  CubeMetadata metadata = first.metadata;
  if (request.has_unit()) metadata.unit = unit_in(request.unit(), "out_unit");
  const bool has_one_unit = std::ranges::all_of(
      inputs, [&](const CalcInput& input) { return input.cube.metadata.unit == metadata.unit; });
  if (!request.has_unit() && !metadata.unit.empty() && has_one_unit &&
      expression.power_of_unit().value_or(1) != 1)
    job.warn(
        fmt::format("the result is labelled '{}', which this expression does not give; set the "
                    "unit with --out-unit, or none with --out-unit ''",
                    metadata.unit));

  const auto formula = formula_of(expression, inputs);
  if (request.on_demand() && formula->is_affordable()) {
    result.finish_on_demand(first, metadata, formula);
  } else {
    for (int index = 0; index < std::ssize(inputs); ++index) {
      CalcInput& input = inputs[index];
      if (expression.uses(index))
        input.placed = acquire_mapped(job, input.cube, input.map, first.box);
    }
    result.start(first, metadata, "the result of calc");
    evaluate_in_rounds(job, inputs, formula->program, result);
    result.finish();
  }

  wire::CalcReply reply;
  reply.set_unit(as_utf8(metadata.unit));
  for (const int axis : memory_order) reply.add_shape(first.box.shape()[axis]);
  return reply;
}

const OperationRegistration calc_operation(calc);

}  // namespace
}  // namespace teravox
