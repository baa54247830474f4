#include "viewer/gui/model/view_file.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/formats/settings/json_file.hpp"
#include "common/formats/settings/transfer_function_file.hpp"
#include "viewer/files/region_writer.hpp"

namespace teravox::gui {
namespace {

constexpr const char* format_name = "teravox-view";

struct Within {
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();
};
constexpr Within voxel_range{-1e9, 1e12};

// One list of each type's fields serves reading and writing: `field(key, member[, range])`.
void fields(CubeName& cube, auto field) {
  field("path", cube.path);
  field("hdu", cube.hdu);
  field("stokes", cube.stokes);
  field("rest_freq", cube.rest_frequency_hz, Within{1e-300});
  field("native_velocity", cube.native_velocity);
  field("rest_wavelength", cube.rest_wavelength_m, Within{1e-300});
  field("beam", cube.beam_deg, Within{-360, 360});
  field("unit", cube.unit);
  field("spectral_unit", cube.spectral_unit);
  field("time", cube.time, Within{0, 1e9});
}
void fields(Box& box, auto field) {
  field("begin", box.begin, voxel_range);
  field("end", box.end, voxel_range);
}
void fields(Range& range, auto field) {
  field("begin", range.begin, voxel_range);
  field("end", range.end, voxel_range);
}
void fields(GivenOption& option, auto field) {
  field("name", option.name);
  field("value", option.value);
}
void fields(Recipe& recipe, auto field) {
  field("name", recipe.name);
  field("source", recipe.source);
  field("box", recipe.box);
  field("fwhm_xy", recipe.fwhm_pixels, Within{0});
  field("width_z", recipe.width_channels, Within{1});
  field("command", recipe.command);
  field("options", recipe.options);
  field("cube", recipe.file);
}
void fields(Scale& scale, auto field) {
  field("low", scale.low);
  field("high", scale.high);
  field("stretch", scale.stretch);
}
void fields(Look& look, auto field) {
  field("scale", look.scale);
  field("points", look.function);
}
void fields(Viewpoint& view, auto field) {
  field("azimuth", view.azimuth_deg, Within{-1e6, 1e6});
  field("elevation", view.elevation_deg, Within{-90, 90});
  field("zoom", view.zoom, Within{limits::least_zoom, limits::most_zoom});
  field("z_stretch", view.z_stretch, Within{limits::least_z_stretch, limits::most_z_stretch});
  field("center", view.center, voxel_range);
}
void fields(Clip& clip, auto field) {
  field("on", clip.is_on);
  field("threshold", clip.threshold, Within{-limits::most_threshold, limits::most_threshold});
  field("cell", clip.cell, Within{1, limits::most_cell});
  field("estimator", clip.estimator);
  field("show_grid", clip.shows_grid);
  field("show_clients", clip.shows_clients);
}
void fields(Segment& segment, auto field) {
  field("from", segment.start, voxel_range);
  field("to", segment.end, voxel_range);
  field("samples", segment.samples, Within{2});
}
void fields(MomentSettings& moment, auto field) {
  field("voxels", moment.voxels);
  field("sigmas", moment.sigmas, Within{-limits::most_threshold, limits::most_threshold});
  field("value", moment.value);
  field("colormap", moment.colour_map);
  field("scale", moment.scale);
}
void fields(ContourSettings& contours, auto field) {
  field("cube", contours.cube, Within{0});
  field("levels", contours.levels);
  field("moment_levels", contours.moment_levels);
}
void fields(VelocityName& velocity, auto field) {
  field("path", velocity.path);
  field("hdu", velocity.hdu);
}
void fields(FlowSettings& flow, auto field) {
  field("vx", flow.x);
  field("vy", flow.y);
  field("vz", flow.z);
  field("seeds", flow.seeds, voxel_range);
  field("duration", flow.duration, Within{-1e30, 1e30});
  field("pathlines", flow.follows_time);
}
void fields(ViewState& state, auto field) {
  field("id", state.id, Within{0, 1e9});
  field("cube", state.file);
  field("derived", state.recipes);
  field("shown", state.shown);
  field("crop", state.crop);
  field("camera", state.viewpoint);
  field("mode", state.mode);
  field("colormap", state.colour_map);
  field("look", state.in_values);
  field("clipped_look", state.in_sigma);
  field("slice_scale", state.slice_scale);
  field("sigma_clip", state.clip);
  field("crosshair", state.crosshair, voxel_range);
  field("aperture_radius", state.aperture_radius, Within{0, limits::most_pixels});
  field("line_of_sight", state.sight);
  field("spectral_type", state.spectral_type);
  field("pv_path", state.pv_path);
  field("pv_width", state.pv_width, Within{1, limits::most_pixels});
  field("moment", state.moment, Within{0, 3});
  field("moment_box", state.moment_box);
  field("channel_noise", state.shows_channel_noise);
  field("isosurface", state.surface_level);
  field("isosurface_cube", state.surface_cube, Within{0});
  field("moment_settings", state.moment_settings);
  field("line_channels", state.line_channels);
  field("gaussians", state.gaussians, Within{0, limits::most_gaussians});
  field("line_labels", state.shows_lines);
  field("redshift", state.redshift, Within{limits::least_redshift, limits::most_redshift});
  field("flow", state.flow);
  field("main_view", state.main_view);
  field("sky_grid", state.shows_sky_grid);
  field("compass", state.shows_compass);
  field("marks", state.shows_marks);
  field("ruler", state.ruler);
  field("contours", state.contours);
  field("compared", state.compared, Within{0});
  field("comparison", state.comparison);
  field("regions", state.regions);
  field("chosen_region", state.chosen_region, Within{all_regions});
}
void fields(WholeView& view, auto field) {
  fields(view.current, field);
  field("other_cubes", view.others);
}

std::vector<std::string> words_for(Stretch /*kind*/) {
  return {stretch_names.begin(), stretch_names.end()};
}
std::vector<std::string> words_for(RenderMode /*kind*/) { return {"mip", "tf"}; }
std::vector<std::string> words_for(Estimator /*kind*/) { return {"mad", "std"}; }
std::vector<std::string> words_for(MainView /*kind*/) { return {"3d", "channel", "moment"}; }
std::vector<std::string> words_for(Comparison /*kind*/) { return {"side_by_side", "blink"}; }
std::vector<std::string> words_for(MomentVoxels /*kind*/) {
  return {"as_in_3d", "all", "above_sigma", "above_value"};
}

template <class T>
constexpr bool is_plain = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

template <class T>
JsonTree written(T& value) {
  JsonTree tree;
  if constexpr (is_plain<T>) {
    tree = value;
  } else if constexpr (std::is_enum_v<T>) {
    tree = words_for(value)[static_cast<std::size_t>(value)];
  } else if constexpr (std::is_same_v<T, TransferFunction>) {
    tree = tree_of_points(value);
  } else if constexpr (std::is_same_v<T, SharedShape>) {
    const std::string text = region_text({value.get(), 1});
    tree = trimmed(std::string_view(text).substr(text.find('\n')));
  } else if constexpr (requires { value.has_value(); }) {
    if (value) tree = written(*value);
  } else if constexpr (requires { value.x + value.y; }) {
    tree = {value.x, value.y, value.z};
  } else if constexpr (requires { value.emplace_back(); }) {
    tree = JsonTree::array();
    for (auto& element : value) tree.push_back(written(element));
  } else {
    fields(value, [&tree](const char* key, auto& member, Within /*range*/ = {}) {
      tree[key] = written(member);
    });
  }
  return tree;
}

void require(bool holds, const std::string& key, const std::string& wanted) {
  if (!holds) throw Error(fmt::format("\"{}\" must be {}", key, wanted));
}

template <class T>
void read_plain(const JsonTree& tree, T& value, const std::string& key, Within range) {
  if constexpr (std::is_same_v<T, std::string>) {
    require(tree.is_string(), key, "text in quotes");
  } else if constexpr (std::is_same_v<T, bool>) {
    require(tree.is_boolean(), key, "true or false");
  } else {
    require(tree.is_number(), key, "a number, without quotes");
    const auto number = tree.get<double>();
    require(number >= range.least, key, fmt::format("at least {:g}", range.least));
    require(number <= range.most, key, fmt::format("at most {:g}", range.most));
    require(std::is_floating_point_v<T> || (number == std::floor(number) && number < 1e15), key,
            "a whole number");
  }
  value = tree.get<T>();
}

SharedShape read_shape(const JsonTree& tree, const std::string& key) {
  require(tree.is_string(), key, "a list of texts in quotes");
  Region region;
  try {
    region = parse_region(tree.get<std::string>());
    static_cast<void>(region_text(region.shapes));
  } catch (const Error& error) {
    throw Error(fmt::format("a shape in \"{}\": {}", key, error.what()));
  }
  require(region.shapes.size() == 1, key, "a list with one shape in each text");
  return std::make_shared<RegionShape>(region.shapes.front());
}

template <class T>
void read(const JsonTree& tree, T& value, const std::string& key, Within range) {
  if constexpr (is_plain<T>) {
    read_plain(tree, value, key, range);
  } else if constexpr (std::is_enum_v<T>) {
    const std::vector<std::string> words = words_for(value);
    const auto word = std::ranges::find(words, tree.is_string() ? tree.get<std::string>() : "");
    require(word != words.end(), key, fmt::format("one of {}", fmt::join(words, ", ")));
    value = static_cast<T>(word - words.begin());
  } else if constexpr (std::is_same_v<T, TransferFunction>) {
    require(tree.is_array(), key, "a list");
    if (!tree.empty()) value = points_in_tree(tree);
  } else if constexpr (std::is_same_v<T, SharedShape>) {
    value = read_shape(tree, key);
  } else if constexpr (requires { value.has_value(); }) {
    if (!tree.is_null()) read(tree, value.emplace(), key, range);
  } else if constexpr (requires { value.x + value.y; }) {
    require(tree.is_array() && tree.size() == 3, key, "a list of three numbers");
    for (const int axis : memory_order) read(tree[axis], value[axis], key, range);
  } else if constexpr (requires { value.emplace_back(); }) {
    require(tree.is_array(), key, "a list");
    for (const JsonTree& element : tree) read(element, value.emplace_back(), key, range);
  } else {
    require(tree.is_object(), key, "an object in braces");
    fields(value, [&](const char* name, auto& member, Within within = {}) {
      if (tree.contains(name))
        read(tree[name], member, key.empty() ? name : key + '.' + name, within);
    });
  }
}

void check_file(const CubeName& file) {
  require(!file.path.empty(), "cube.path", "the name of a cube");
  require(is_among(file.native_velocity, {"", "vrad", "vopt"}), "cube.native_velocity",
          "vrad, vopt or empty");
}

void check_recipes(const ViewState& state) {
  require(state.recipes.size() <= limits::most_recipes, "derived",
          fmt::format("a list of at most {}", limits::most_recipes));
  std::set<std::string> names{""};
  for (const Recipe& recipe : state.recipes) {
    require(names.contains(recipe.source), "derived.source",
            "empty, or the name of an earlier entry");
    require(recipe.name.starts_with('@') && names.insert(recipe.name).second, "derived.name",
            "a new name that starts with @");
    require(recipe.command.empty() || std::ranges::count(deriving_commands, recipe.command) > 0,
            "derived.command", fmt::format("one of {}", fmt::join(deriving_commands, ", ")));
    if (recipe.file) check_file(*recipe.file);
  }
  require(names.contains(state.shown), "shown", "empty, or a name in \"derived\"");
}

void check_settings(const ViewState& state) {
  check_file(state.file);
  check_recipes(state);
  const std::vector<std::string> maps = ColourMap::names();
  const std::string& of_moment = state.moment_settings.colour_map;
  for (const std::string& map : {state.colour_map, of_moment.empty() ? maps[0] : of_moment})
    require(std::ranges::count(maps, map) > 0, "colormap",
            fmt::format("one of {}", fmt::join(maps, ", ")));
  for (const std::optional<Scale>& scale : {state.in_values.scale, state.in_sigma.scale,
                                            state.slice_scale, state.moment_settings.scale})
    require(!scale || scale->high > scale->low, "high", "above \"low\"");
  require(state.regions.size() <= limits::most_shapes, "regions",
          fmt::format("a list of at most {}", limits::most_shapes));
  require(state.chosen_region.value_or(all_regions) < std::ssize(state.regions), "chosen_region",
          "a place in \"regions\", counted from 0");
  require(!state.contours ||
              std::max(state.contours->levels.size(), state.contours->moment_levels.size()) <=
                  limits::most_contour_levels,
          "contours.levels", fmt::format("a list of at most {}", limits::most_contour_levels));
  require(state.flow.seeds.size() <= limits::most_placed_seeds, "flow.seeds",
          fmt::format("a list of at most {}", limits::most_placed_seeds));
  require(state.compared.size() < limits::most_cubes, "compared", "a list of open cubes");
}

void check_cubes(const WholeView& view) {
  require(view.others.size() < limits::most_cubes, "other_cubes",
          fmt::format("a list of fewer than {}", limits::most_cubes));
  check_settings(view.current);
  std::set<Index> ids{view.current.id};
  for (const ViewState& other : view.others) {
    check_settings(other);
    require(ids.insert(other.id).second, "other_cubes.id", "a number that no other cube has");
  }
}

WholeView view_in(const JsonTree& tree) {
  if (!tree.contains("format") || tree["format"] != format_name)
    throw Error("not a view that Teravox saved; choose one made with File > Save view");
  require(tree.contains("version") && tree["version"].is_number() && tree["version"] >= 1,
          "version", "a number from 1");
  if (tree["version"] > view_file_version) {
    throw Error(fmt::format("the view has version {}, and this Teravox reads up to {}; upgrade it",
                            tree["version"].dump(), view_file_version));
  }
  WholeView view;
  read(tree, view, "", {});
  check_cubes(view);
  return view;
}

/// A reader of version 1 would show other voxels than such a view means.
bool needs_version_2(const ViewState& state) {
  return state.file.time != 0 || std::ranges::any_of(state.recipes, [](const Recipe& recipe) {
           return !recipe.command.empty() || recipe.file.has_value();
         });
}

}  // namespace

std::string view_text(const WholeView& view) {
  check_cubes(view);
  WholeView copy = view;
  const bool is_newer =
      needs_version_2(view.current) || std::ranges::any_of(view.others, needs_version_2);
  JsonTree tree{{"format", format_name}, {"version", is_newer ? view_file_version : 1}};
  tree.update(written(copy));
  std::string text = json_text(tree);
  if (text.size() >= largest_json_bytes)
    throw Error("the view is too large to be read again; export some regions, and remove them");
  return text;
}

WholeView view_from_text(const std::string& text) { return view_in(parse_json(text, "a view")); }

WholeView read_view(const std::string& path) {
  try {
    return view_in(read_json(path, "a view"));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace teravox::gui
