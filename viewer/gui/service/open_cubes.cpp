#include "viewer/gui/service/open_cubes.hpp"

#include <fmt/format.h>

#include <set>

#include "common/protocol/operations/close.pb.h"
#include "viewer/gui/model/region_shapes.hpp"

namespace teravox::gui {
namespace {

void forget_cube(ViewState& state, Index id) {
  std::erase(state.compared, id);
  if (state.contours && state.contours->cube == id) state.contours.reset();
  if (state.surface_cube != id) return;
  state.surface_cube.reset();
  state.surface_level.reset();
}

/// Returns the settings for a cube that is made from another, or that another was made from.
ViewState settings_for_relative(ViewState state, const std::string& derived_name, bool same_grid) {
  if (!same_grid) {
    ViewState fresh;
    fresh.file = state.file;
    fresh.recipes = state.recipes;
    fresh.colour_map = state.colour_map;
    fresh.spectral_type = state.spectral_type;
    fresh.main_view = state.main_view;
    state = fresh;
  }
  state.shown = derived_name;
  // Processing changes the noise or the unit, so each cube has levels of its own.
  state.in_values = {};
  state.slice_scale.reset();
  state.moment_settings.scale.reset();
  if (!state.surface_cube) state.surface_level.reset();

  return state;
}

/// Passes on the shapes that are on the sky, and with them the choice of one. An exclusion applies
/// to the shapes before it, so a cube that has shapes of its own remembers their places among
/// those.
void pass_on_regions(ViewState& from, ViewState& to) {
  const SharedShape chosen = from.chosen_region >= 0 ? from.regions[*from.chosen_region] : nullptr;
  const auto passes = [](const SharedShape& shape) { return is_on_sky(*shape); };
  std::vector<SharedShape> passed;
  std::ranges::copy_if(from.regions, std::back_inserter(passed), passes);
  const std::set<SharedShape> remembered(to.regions.begin(), to.regions.end());
  auto next = passed.begin();
  for (const SharedShape& old : std::exchange(to.regions, {})) {
    if (!passes(old)) {
      to.regions.push_back(old);
    } else if (next != passed.end() && (*next == old || !remembered.contains(*next))) {
      to.regions.push_back(*next++);
    }
  }
  to.regions.insert(to.regions.end(), next, passed.end());
  if (passed.size() == from.regions.size()) from.regions.clear();
  const auto place = std::ranges::find(to.regions, chosen);
  to.chosen_region =
      place == to.regions.end() ? std::nullopt : std::optional(place - to.regions.begin());
  from.chosen_region.reset();
}

}  // namespace

OpenCubes::OpenCubes(Session& session, const Levels& levels) : session_(session), levels_(levels) {
  connect(&session, &Session::changed, this, &OpenCubes::open_companions);
  connect(&session, &Session::opened, this, [this] { companions_.clear(); });
  connect(&session, &Session::service_replaced, this, [this] { others_.clear(); });
  // After a lost connection, companions open again one at a time.
  connect(&session.client(), &ServiceClient::lost, this, [this] { companions_.clear(); });
}

std::vector<const ViewState*> OpenCubes::all() const {
  std::vector<const ViewState*> cubes;
  if (!session_.state().file.path.empty()) cubes.push_back(&session_.state());
  for (const ViewState& other : others_) cubes.push_back(&other);
  std::ranges::sort(cubes, {}, &ViewState::id);
  return cubes;
}

Index OpenCubes::next_id() const {
  Index last = session_.state().id;
  for (const ViewState& other : others_) last = greater(last, other.id);
  return last + 1;
}

const ViewState* OpenCubes::find(const CubeName& file, const std::string& derived_name) const {
  for (const ViewState* cube : all()) {
    if (cube->file == file && cube->shown == derived_name) return cube;
  }
  return nullptr;
}

void OpenCubes::require_room() const {
  if (others_.size() + 1 >= limits::most_cubes)
    throw Error(fmt::format("{} cubes are open. Close one first.", limits::most_cubes));
}

void OpenCubes::open(const WholeView& view, const std::vector<wire::Bounds>& box) {
  others_ = view.others;
  session_.open(view.current, box);
  Q_EMIT changed();
}

void OpenCubes::restore(const WholeView& view, Pace pace) {
  const ViewState& now = session_.state();
  const ViewState& next = view.current;
  CubeName at_this_step = next.file;
  if (next.recipes.empty()) at_this_step.time = now.file.time;
  if (at_this_step != now.file || next.shown != now.shown || next.recipes != now.recipes)
    return open(view);
  others_ = view.others;
  session_.edit([&](ViewState& state) { state = next; }, pace);
  Q_EMIT changed();
}

void OpenCubes::switch_to(ViewState next, bool keeps_shown) {
  ViewState last = session_.state();
  std::erase_if(others_, [&](const ViewState& other) { return other.id == next.id; });
  pass_on_regions(last, next);
  // Showing a cube that is being compared makes the two change places.
  if (keeps_shown && std::ranges::count(last.compared, next.id) > 0) {
    next.compared = last.compared;
    std::ranges::replace(next.compared, next.id, last.id);
    next.comparison = last.comparison;
    next.main_view = MainView::channel_map;
  }
  if (keeps_shown && !last.file.path.empty()) others_.push_back(last);
  session_.open(next);
  Q_EMIT changed();
}

void OpenCubes::show(Index id) {
  const auto other = std::ranges::find(others_, id, &ViewState::id);
  if (other != others_.end()) switch_to(*other);
}

void OpenCubes::open_aside(const std::string& path, const std::function<void(Index)>& then) {
  wire::HeaderRequest request;
  request.mutable_cube()->set_path(path);
  const auto done = [this, path, then](const wire::Reply& /*reply*/) {
    Q_EMIT file_opened(path);
    for (const ViewState* known : all()) {
      if (known->shown.empty() && known->file == CubeName{.path = path, .time = known->file.time})
        return then(known->id);
    }
    require_room();
    ViewState fresh;
    fresh.id = next_id();
    fresh.file.path = path;
    fresh.colour_map = session_.state().colour_map;
    others_.insert(others_.begin(), fresh);
    then(fresh.id);
    Q_EMIT changed();
  };
  session_.client().call(request, this,
                         {done, [this](const Error& error) { session_.report(error); }});
}

void OpenCubes::open_file(const std::string& path) {
  // A file that is shown already may have been written again.
  const auto bring = [this](Index id) { id == session_.state().id ? session_.reload() : show(id); };
  if (session_.client().is_connected()) return open_aside(path, bring);
  ViewState fresh;
  fresh.id = next_id();
  fresh.file.path = path;
  switch_to(fresh);
}

void OpenCubes::show_relative(const std::string& derived_name) {
  const ViewState& now = session_.state();
  if (const ViewState* known = find(now.file, derived_name)) return show(known->id);
  require_room();
  const bool same_grid = std::ranges::count(now.recipes, "regrid", &Recipe::command) == 0;
  ViewState next = settings_for_relative(now, derived_name, same_grid);
  next.id = next_id();
  switch_to(next);
}

void OpenCubes::close_shown() {
  const ViewState closed = session_.state();
  for (ViewState& other : others_) forget_cube(other, closed.id);
  if (others_.empty()) return open({});
  switch_to(others_.back(), false);
  // Other users of a shared service may be working with the cube.
  if (closed.shown.empty() || !session_.client().target().server.empty()) return;
  for (const ViewState* cube : all()) {
    if (std::ranges::count(cube->recipes, closed.shown, &Recipe::name) > 0) return;
  }
  wire::CloseRequest request;
  request.set_path(closed.shown);
  session_.ask<AnyReply>(request, this, [](const AnyReply& /*reply*/) {});
}

bool OpenCubes::is_taken(const std::string& derived_name) const {
  return std::ranges::count(session_.held_cubes(), derived_name) > 0 ||
         std::ranges::any_of(all(), [&](const ViewState* cube) {
           return std::ranges::count(cube->recipes, derived_name, &Recipe::name) > 0;
         });
}

std::string OpenCubes::free_name(const std::string& stem) const {
  for (int number = 1;; ++number) {
    if (std::string name = fmt::format("@{}{}", stem, number); !is_taken(name)) return name;
  }
}

std::uint64_t OpenCubes::derive(const Recipe& recipe,
                                const std::function<void(const std::optional<Error>&)>& ended) {
  require_room();
  if (is_taken(recipe.name))
    throw Error("There is already a cube called " + recipe.name + "; choose another name.");
  ViewState next = settings_for_relative(session_.state(), recipe.name, recipe.command != "regrid");
  // The view must be able to make the other open cubes that the recipe names, too.
  for (const std::string& ingredient : ingredients_of(recipe)) {
    for (const ViewState& other : others_) {
      for (Recipe step : recipes_for(other, ingredient)) {
        if (!step.file && other.file != next.file) step.file = other.file;
        if (std::ranges::count(next.recipes, step.name, &Recipe::name) == 0)
          next.recipes.push_back(step);
      }
    }
  }
  next.recipes.push_back(recipe);
  if (next.recipes.size() > limits::most_recipes)
    throw Error("This cube is made by too many steps. Export it, and open the file.");
  const auto done = [this, next, ended](const wire::Reply& reply) mutable {
    next.id = next_id();
    switch_to(next);
    session_.pass_on_warnings(reply);
    if (ended) ended(std::nullopt);
  };
  const auto failed = [this, ended](const Error& error) {
    ended ? ended(error) : session_.report(error);
  };
  return session_.client().call(*recipe_request(next, recipe), this, {done, failed});
}

std::optional<OpenCubes::Described> OpenCubes::described(Index id) const {
  const auto companion = companions_.find(id);
  const bool is_shown = id == session_.state().id;
  if (!is_shown && companion == companions_.end()) return std::nullopt;
  const Session& session = is_shown ? session_ : companion->second->session;
  const std::optional<View> view = session.loaded_view();
  if (!view) return std::nullopt;
  return Described{*view, session.facts(), is_shown ? levels_ : companion->second->levels};
}

void OpenCubes::open_companions() {
  const ViewState& state = session_.state();
  std::set<Index> wanted(state.compared.begin(), state.compared.end());
  if (state.contours) wanted.insert(state.contours->cube);
  if (state.surface_cube) wanted.insert(*state.surface_cube);
  std::erase_if(companions_, [&](const auto& entry) {
    return !wanted.contains(entry.first) ||
           std::ranges::count(others_, entry.second->as_opened) == 0;
  });
  // One opens at a time, since two may need the same derived cube to be made.
  const auto is_opening = [](const auto& entry) { return entry.second->session.is_opening(); };
  if (!session_.early_view() || std::ranges::any_of(companions_, is_opening)) return;
  const auto next = std::ranges::find_if(others_, [&](const ViewState& other) {
    return wanted.contains(other.id) && !companions_.contains(other.id);
  });
  if (next == others_.end()) return;
  Companion& companion = *(companions_[next->id] = std::make_unique<Companion>(session_.client()));
  companion.as_opened = *next;
  connect(&companion.session, &Session::failed, &session_, &Session::failed);
  connect(&companion.session, &Session::changed, this, &OpenCubes::changed);
  connect(&companion.levels, &Levels::arrived, this, &OpenCubes::changed);
  connect(&companion.session, &Session::changed, this, &OpenCubes::open_companions,
          Qt::QueuedConnection);
  companion.session.open(*next);
}

}  // namespace teravox::gui
