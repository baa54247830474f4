#include "viewer/gui/model/view_file.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <limits>

#include "common/base/error.hpp"
#include "common/formats/settings/json_file.hpp"
#include "common/formats/settings/transfer_function_file.hpp"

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
}
void fields(Box& box, auto field) {
  field("begin", box.begin, voxel_range);
  field("end", box.end, voxel_range);
}
void fields(Recipe& recipe, auto field) {
  field("name", recipe.name);
  field("source", recipe.source);
  field("box", recipe.box);
  field("fwhm_xy", recipe.fwhm_pixels, Within{0});
  field("width_z", recipe.width_channels, Within{1});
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
void fields(ViewState& state, auto field) {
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
}

std::vector<std::string> words_for(Stretch /*kind*/) {
  return {stretch_names.begin(), stretch_names.end()};
}
std::vector<std::string> words_for(RenderMode /*kind*/) { return {"mip", "tf"}; }
std::vector<std::string> words_for(Estimator /*kind*/) { return {"mad", "std"}; }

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
  } else if constexpr (requires { value.has_value(); }) {
    if (value) tree = written(*value);
  } else if constexpr (requires { value.x; }) {
    tree = {value.x, value.y, value.z};
  } else if constexpr (requires { value.size(); }) {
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
  } else if constexpr (requires { value.has_value(); }) {
    if (!tree.is_null()) read(tree, value.emplace(), key, range);
  } else if constexpr (requires { value.x; }) {
    require(tree.is_array() && tree.size() == 3, key, "a list of three numbers");
    for (const int axis : memory_order) read(tree[axis], value[axis], key, range);
  } else if constexpr (requires { value.size(); }) {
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

void check_names(const ViewState& state) {
  require(!state.file.path.empty(), "cube.path", "the name of a cube");
  const std::string& velocity = state.file.native_velocity;
  require(velocity.empty() || velocity == "vrad" || velocity == "vopt", "cube.native_velocity",
          "vrad, vopt or empty");
  const std::vector<std::string> maps = ColourMap::names();
  require(std::ranges::count(maps, state.colour_map) > 0, "colormap",
          fmt::format("one of {}", fmt::join(maps, ", ")));
  for (const std::optional<Scale>& scale :
       {state.in_values.scale, state.in_sigma.scale, state.slice_scale})
    require(!scale || scale->high > scale->low, "high", "above \"low\"");
  std::vector<std::string> names{""};
  for (const Recipe& recipe : state.recipes) {
    require(recipe.name.starts_with('@') && std::ranges::count(names, recipe.name) == 0,
            "derived.name", "a new name that starts with @");
    require(std::ranges::count(names, recipe.source) > 0, "derived.source",
            "empty, or the name of an earlier entry");
    names.push_back(recipe.name);
  }
  require(std::ranges::count(names, state.shown) > 0, "shown", "empty, or a name in \"derived\"");
}

ViewState view_in(const JsonTree& tree) {
  if (!tree.contains("format") || tree["format"] != format_name)
    throw Error("not a view that Teravox saved; choose one made with File > Save view");
  require(tree.contains("version") && tree["version"].is_number() && tree["version"] >= 1,
          "version", "a number from 1");
  if (tree["version"] > view_file_version) {
    throw Error(fmt::format("the view has version {}, and this Teravox reads up to {}; upgrade it",
                            tree["version"].dump(), view_file_version));
  }
  ViewState state;
  read(tree, state, "", {});
  check_names(state);
  return state;
}

}  // namespace

std::string view_text(const ViewState& state) {
  ViewState copy = state;
  JsonTree tree{{"format", format_name}, {"version", view_file_version}};
  tree.update(written(copy));
  return json_text(tree);
}

ViewState view_from_text(const std::string& text) { return view_in(parse_json(text, "a view")); }

ViewState read_view(const std::string& path) {
  try {
    return view_in(read_json(path, "a view"));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace teravox::gui
