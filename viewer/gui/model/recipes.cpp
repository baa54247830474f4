#include "viewer/gui/model/recipes.hpp"

#include <fmt/format.h>

#include <ranges>

#include "common/protocol/operations/calc.pb.h"
#include "common/protocol/operations/contsub.pb.h"
#include "common/protocol/operations/convert.pb.h"
#include "common/protocol/operations/find.pb.h"
#include "common/protocol/operations/fit.pb.h"
#include "common/protocol/operations/mask.pb.h"
#include "common/protocol/operations/moment.pb.h"
#include "common/protocol/operations/pv.pb.h"
#include "common/protocol/operations/regrid.pb.h"
#include "common/protocol/operations/smooth.pb.h"

namespace teravox::gui {
namespace {

/// The lite runtime has no reflection, so this hands `use` the request as its own type.
template <class... Requests>
void as_one_of(google::protobuf::MessageLite& request, auto use) {
  const auto is = [&]<class Request>(Request* typed) {
    if (typed != nullptr) use(*typed);
    return typed != nullptr;
  };
  if (!(is(dynamic_cast<Requests*>(&request)) || ...))
    throw Error("internal error: the viewer cannot run " + std::string(request.GetTypeName()));
}

void as_own_type(google::protobuf::MessageLite& request, auto use) {
  as_one_of<wire::SmoothRequest, wire::ContsubRequest, wire::RegridRequest, wire::ConvertRequest,
            wire::CalcRequest, wire::MaskRequest, wire::FitRequest, wire::MomentRequest,
            wire::PvRequest, wire::FindRequest>(request, use);
}

/// Returns where an option's value names a derived cube, as "@a" and "b=@a" do.
std::size_t derived_name_start(const GivenOption& option) {
  const std::size_t start = option.name == "inputs" ? option.value.find('=') + 1 : 0;
  return option.value.substr(start).starts_with('@') ? start : std::string::npos;
}

}  // namespace

wire::CubeRef cube_reference(const ViewState& state, const std::string& derived_name,
                             const std::optional<Box>& box) {
  wire::CubeRef cube;
  const CubeName& file = state.file;
  cube.set_path(derived_name.empty() ? file.path : derived_name);
  if (derived_name.empty()) {
    cube.set_hdu(file.hdu);
    cube.set_stokes(file.stokes);
    cube.set_time(file.time);
    if (file.rest_frequency_hz) cube.set_rest_frequency_hz(*file.rest_frequency_hz);
    if (file.rest_wavelength_m) cube.set_rest_wavelength_m(*file.rest_wavelength_m);
    for (int index = 0; index < 3 && file.beam_deg; ++index) cube.add_beam((*file.beam_deg)[index]);
    cube.set_unit(file.unit);
    cube.set_spectral_unit(file.spectral_unit);
    if (!file.native_velocity.empty())
      cube.set_native_velocity(file.native_velocity == "vrad" ? wire::CubeRef::RADIO
                                                              : wire::CubeRef::OPTICAL);
  }
  for (int axis = 0; axis < 3 && box; ++axis) {
    wire::Bounds& bounds = *cube.add_box();
    bounds.mutable_low()->set_value(to_point(box->begin)[axis]);
    bounds.mutable_high()->set_value(to_point(box->end)[axis]);
  }
  return cube;
}

void adopt_choices(CubeName& file, const wire::CubeRef& cube) {
  if (!cube.hdu().empty()) file.hdu = cube.hdu();
  if (!cube.stokes().empty()) file.stokes = cube.stokes();
  if (cube.time() != 0) file.time = cube.time();
  if (cube.has_rest_frequency_hz() || cube.has_rest_wavelength_m())
    file.rest_frequency_hz = file.rest_wavelength_m = std::nullopt;
  if (cube.has_rest_frequency_hz()) file.rest_frequency_hz = cube.rest_frequency_hz();
  if (cube.has_rest_wavelength_m()) file.rest_wavelength_m = cube.rest_wavelength_m();
  if (cube.beam_size() == 3) file.beam_deg = Point{cube.beam(0), cube.beam(1), cube.beam(2)};
  if (!cube.unit().empty()) file.unit = cube.unit();
  if (!cube.spectral_unit().empty()) file.spectral_unit = cube.spectral_unit();
  if (cube.native_velocity() != wire::CubeRef::AS_IN_HEADER)
    file.native_velocity = cube.native_velocity() == wire::CubeRef::RADIO ? "vrad" : "vopt";
}

const OptionList& option_table_named(const std::string& command) {
  const auto table = std::ranges::find(option_tables(), command, &OptionList::command);
  if (table == option_tables().end()) throw Error("there is no command " + command);
  return *table;
}

AnyRequest command_request(const std::string& command, const wire::CubeRef& cube,
                           const std::vector<GivenOption>& options) {
  const OptionList& table = option_table_named(command);
  AnyRequest request(table.defaults->New());
  request->CheckTypeAndMergeFrom(*table.defaults);
  as_own_type(*request, [&](auto& typed) {
    *typed.mutable_cube() = cube;
    if constexpr (requires { typed.others(); }) typed.set_name("a");
  });
  GivenOptions given{"cube", "inputs"};
  for (const auto& [name, value] : options) {
    const auto option = std::ranges::find(table.options, name, &Option::name);
    if (option == table.options.end())
      throw usage_error(fmt::format("{} has no option {}", command, name));
    try {
      option->parse(*request, value);
    } catch (const Error& error) {
      throw usage_error(fmt::format("{}: {}", name, error.what()));
    }
    given.insert(name);
  }
  table.check(given);
  return request;
}

AnyRequest recipe_request(const ViewState& state, const Recipe& recipe) {
  ViewState of_file;
  of_file.file = recipe.file.value_or(state.file);
  const wire::CubeRef source = cube_reference(of_file, recipe.source, recipe.box);
  AnyRequest request =
      command_request(recipe.command.empty() ? "smooth" : recipe.command, source, recipe.options);
  as_own_type(*request, [&](auto& typed) {
    if constexpr (requires { typed.width_z(); }) {
      if (recipe.command.empty()) {
        typed.mutable_fwhm_xy()->set_value(recipe.fwhm_pixels);
        typed.mutable_width_z()->set_value(static_cast<double>(recipe.width_channels));
      }
    }
    if constexpr (requires { typed.keep_as(); }) {
      typed.set_keep_as(recipe.name.substr(1));
      typed.set_history(command_line(typed));
    }
  });
  return request;
}

std::vector<std::string> ingredients_of(const Recipe& recipe) {
  std::vector<std::string> names;
  if (!recipe.source.empty()) names.push_back(recipe.source);
  for (const GivenOption& option : recipe.options) {
    if (const std::size_t start = derived_name_start(option); start != std::string::npos)
      names.push_back(option.value.substr(start));
  }
  return names;
}

std::vector<Recipe> recipes_for(const ViewState& state, const std::string& derived_name,
                                const std::vector<std::string>& held) {
  std::set<std::string> wanted{derived_name};
  std::vector<Recipe> needed;
  for (const Recipe& recipe : state.recipes | std::views::reverse) {
    if (!wanted.contains(recipe.name) || std::ranges::count(held, recipe.name) > 0) continue;
    needed.push_back(recipe);
    for (const std::string& name : ingredients_of(recipe)) wanted.insert(name);
  }
  std::ranges::reverse(needed);
  return needed;
}

bool is_lineage_of(const std::string& lineage, const ViewState& state, const Recipe& recipe) {
  const auto line_of = [&](const Recipe& step) {
    return command_line(*recipe_request(state, step)) + '\n';
  };
  // The file may itself be a derived cube, with a lineage before the view's.
  return lineage.ends_with(line_of(recipe)) &&
         std::ranges::all_of(recipes_for(state, recipe.name), [&](const Recipe& step) {
           return lineage.find(line_of(step)) != std::string::npos;
         });
}

void rename_recipe(ViewState& state, const std::string& old_name, const std::string& new_name) {
  const auto rename = [&](std::string& text, std::size_t start = 0) {
    if (start != std::string::npos && text.substr(start) == old_name)
      text.replace(start, std::string::npos, new_name);
  };
  rename(state.shown);
  for (Recipe& recipe : state.recipes) {
    rename(recipe.name);
    rename(recipe.source);
    for (GivenOption& option : recipe.options) rename(option.value, derived_name_start(option));
  }
}

}  // namespace teravox::gui
