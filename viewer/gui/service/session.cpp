#include "viewer/gui/service/session.hpp"

#include <QFileInfo>
#include <algorithm>
#include <ranges>

#include <map>
#include "common/base/text.hpp"
#include "common/geometry/coarsening.hpp"
#include "common/protocol/boxes.hpp"
#include "common/protocol/machine_figures.hpp"
#include "common/protocol/operations/status.pb.h"

namespace teravox::gui {

Session::Session() {
  connect(&client_, &ServiceClient::connected, this, &Session::begin_opening);
  connect(&client_, &ServiceClient::lost, this, [this] {
    if (std::exchange(is_described_, false)) Q_EMIT changed();
  });
}

void Session::connect_to(const ServiceTarget& target) {
  client_.connect_to(target);
  held_.clear();
  open({});
}

void Session::open(ViewState state, const std::vector<wire::Bounds>& box) {
  state_ = std::move(state);
  first_box_ = box;
  facts_.reset();
  warnings_.clear();
  as_last_shown_.clear();
  Q_EMIT opened();
  Q_EMIT cube_replaced();
  begin_opening();
}

void Session::open_cube(const std::string& path) {
  ViewState fresh;
  fresh.file.path = path;
  fresh.colour_map = state_.colour_map;
  open(fresh);
}

void Session::show(const std::string& derived_name) {
  if (derived_name == state_.shown) return;
  std::map<std::string, ViewState> earlier = as_last_shown_;
  earlier[state_.shown] = state_;
  ViewState next = state_;
  next.shown = derived_name;
  // Smoothing changes the noise, so each cube has levels of its own.
  next.in_values = earlier[derived_name].in_values;
  next.slice_scale = earlier[derived_name].slice_scale;
  open(next);
  as_last_shown_ = std::move(earlier);
}

void Session::smooth(const Recipe& recipe) {
  ask<wire::SmoothReply>(smooth_request(state_, recipe), this,
                         [this, recipe, file = state_.file](const wire::SmoothReply& /*reply*/) {
                           if (state_.file != file) return;
                           state_.recipes.push_back(recipe);
                           show(recipe.name);
                         });
}

void Session::use_function(const TransferFunction& function) {
  edit([&](ViewState& state) {
    state.mode = RenderMode::colour;
    state.look() = {std::nullopt, function};
  });
}

void Session::reload() { open(state_); }

void Session::edit(const std::function<void(ViewState&)>& change, Pace pace) {
  change(state_);
  load();
  pace_ = pace;
  Q_EMIT changed();
  pace_ = Pace::settled;
}

std::optional<View> Session::view() const {
  return facts_ ? std::optional<View>(std::in_place, state_, *facts_) : std::nullopt;
}

std::optional<View> Session::loaded_view() const {
  std::optional<View> now = view();
  return now && is_described_ && loaded_.contains(now->box) ? now : std::nullopt;
}

std::optional<View> Session::early_view() const {
  std::optional<View> now = view();
  return now && is_described_ && now->box.volume() > large_cube_voxels ? now : loaded_view();
}

QString Session::cube_name() const {
  return state_.shown.empty() ? QFileInfo(shown(state_.file.path)).fileName() : shown(state_.shown);
}

std::string Session::server_option() const {
  const std::string& server = client_.target().server;
  if (server.empty() && state_.shown.empty()) return "";
  return " --server " + shell_word(server.empty() ? client_.url() : server);
}

void Session::report(const Error& error) {
  // The fields that a control sets are called by its name. The others are flags of `teravox view`.
  static const std::map<std::string, std::string> controls{{"cell", "The cell size"},
                                                           {"circle", "The aperture"},
                                                           {"fwhm_xy", "The smoothing on the sky"},
                                                           {"sigma_clip", "The sigma clip"},
                                                           {"threshold", "The threshold"},
                                                           {"width", "The line's width"},
                                                           {"width_z", "The smoothing along z"}};
  const auto control = controls.find(error.field());
  if (error.fault() != Fault::cancelled && error.fault() != Fault::unreachable)
    Q_EMIT failed(
        shown(control == controls.end() ? error.what() : error.calling_field(control->second)),
        error.fault());
}

void Session::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    report(current_error());
  }
}

void Session::pass_on_warnings(const wire::Reply& reply) {
  for (const std::string& warning : reply.warnings()) {
    if (std::ranges::count(warnings_, warning) > 0) continue;
    warnings_.push_back(warning);
    Q_EMIT warned(shown(warning));
  }
}

/// Opening is a chain of requests, of which only the newest counts.
template <class Reply>
void Session::open_with(const google::protobuf::MessageLite& request,
                        const std::function<void(const Reply&)>& take) {
  client_.cancel(opening_call_);
  opening_call_ = ask<Reply>(request, this, take);
}

void Session::begin_opening() {
  is_described_ = false;
  loaded_ = loading_ = {};
  Q_EMIT changed();
  if (!client_.is_connected()) return;
  open_with<wire::StatusReply>(wire::StatusRequest(), [this](const wire::StatusReply& status) {
    held_.clear();
    machine_ = machine_in(status.machine());
    machine_.clients = status.clients_size();
    std::map<std::string, std::string> lineages;
    for (const wire::StatusReply::Cube& cube : status.cubes()) {
      // No request of the viewer could name these.
      if (cube.name().starts_with("@~") || cube.name().ends_with(" (closed)")) continue;
      held_.push_back(cube.name());
      lineages[cube.name()] = cube.lineage();
    }
    avoid_namesakes(lineages);
    Q_EMIT changed();
    if (!state_.file.path.empty()) rebuild(0);
  });
}

/// A cube that has a recipe's name but was made otherwise must not pass for it, so the recipe takes
/// another.
void Session::avoid_namesakes(const std::map<std::string, std::string>& lineages) {
  for (Recipe& recipe : state_.recipes) {
    const std::string old = recipe.name;
    // The file may itself be a derived cube, with a lineage before the view's.
    const auto is_taken = [&] {
      const auto held = lineages.find(recipe.name);
      return std::ranges::count(state_.recipes, recipe.name, &Recipe::name) > 1 ||
             (held != lineages.end() && !held->second.ends_with(lineage_of(state_, recipe.name)));
    };
    for (int number = 2; is_taken(); ++number)
      recipe.name = old.substr(0, 56) + '-' + std::to_string(number);
    for (Recipe& later : state_.recipes)
      later.source = later.source == old ? recipe.name : later.source;
    if (state_.shown == old) state_.shown = recipe.name;
  }
}

void Session::rebuild(std::size_t first_recipe) {
  std::vector<std::string> needed{state_.shown};
  for (const Recipe& recipe : state_.recipes | std::views::reverse) {
    if (recipe.name == needed.back() && std::ranges::count(held_, recipe.name) == 0)
      needed.push_back(recipe.source);
  }
  needed.pop_back();
  for (std::size_t index = first_recipe; index < state_.recipes.size(); ++index) {
    if (std::ranges::count(needed, state_.recipes[index].name) == 0) continue;
    open_with<wire::SmoothReply>(
        smooth_request(state_, state_.recipes[index]),
        [this, index](const wire::SmoothReply& /*reply*/) { rebuild(index + 1); });
    return;
  }
  describe();
}

void Session::describe() {
  wire::HeaderRequest request;
  *request.mutable_cube() = cube_reference(state_, state_.shown);
  request.mutable_cube()->mutable_box()->Add(first_box_.begin(), first_box_.end());
  open_with<wire::HeaderReply>(request, [this](const wire::HeaderReply& header) {
    if (!std::exchange(first_box_, {}).empty()) state_.crop = box_in(header.selected());
    // Results are drawn with the facts, so after a lost connection these stay unless they differ.
    if (!facts_ || facts_->header().SerializeAsString() != header.SerializeAsString()) {
      facts_.reset();
      Q_EMIT cube_replaced();
      facts_ = std::make_shared<CubeFacts>(header);
    }
    is_described_ = true;
    edit([](ViewState& /*state*/) {});
  });
}

void Session::load() {
  const std::optional<View> now = view();
  if (!now || !is_described_ || loaded_.contains(now->box) || loading_ == now->box) return;
  loading_ = now->box;
  open_with<wire::StatsReply>(now->request<wire::StatsRequest>(),
                              [this, box = now->box](const wire::StatsReply& /*reply*/) {
                                loaded_ = box;
                                Q_EMIT changed();
                              });
}

}  // namespace teravox::gui
