// Turns commands' options into requests, and recipes into the cubes that they make.
#pragma once

#include "common/commands/option_table.hpp"
#include "viewer/gui/model/view_state.hpp"

namespace teravox::gui {

using AnyRequest = std::shared_ptr<google::protobuf::MessageLite>;

/// Returns a reference to one of the view's derived cubes, or to its file if the name is empty.
wire::CubeRef cube_reference(const ViewState& state, const std::string& derived_name,
                             const std::optional<Box>& box = {});
/// Takes the HDU, the Stokes plane, the step and the corrections to the header that a reference
/// has.
void adopt_choices(CubeName& file, const wire::CubeRef& cube);

const OptionList& option_table_named(const std::string& command);
/// Returns the request of a command on a cube, which calc calls `a`. Errors name the option.
AnyRequest command_request(const std::string& command, const wire::CubeRef& cube,
                           const std::vector<GivenOption>& options);
/// Returns the request that keeps a recipe's cube. Its history is its command line.
AnyRequest recipe_request(const ViewState& state, const Recipe& recipe);

/// Returns the names of the derived cubes from which a recipe makes its own.
std::vector<std::string> ingredients_of(const Recipe& recipe);
/// Returns the recipes that lead to a derived cube, in order. It passes over those in `held`, and
/// what only they need.
std::vector<Recipe> recipes_for(const ViewState& state, const std::string& derived_name,
                                const std::vector<std::string>& held = {});
/// Says whether the commands that a service lists for a cube are those of the view's recipe.
bool is_lineage_of(const std::string& lineage, const ViewState& state, const Recipe& recipe);
/// Gives a recipe another name, there and wherever the view uses it.
void rename_recipe(ViewState& state, const std::string& old_name, const std::string& new_name);

}  // namespace teravox::gui
