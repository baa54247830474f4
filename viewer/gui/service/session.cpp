#include "viewer/gui/service/session.hpp"

#include <QFileInfo>
#include <QRegularExpression>
#include <algorithm>
#include <map>

#include "common/base/text.hpp"
#include "common/geometry/coarsening.hpp"
#include "common/protocol/boxes.hpp"
#include "common/protocol/machine_figures.hpp"
#include "common/protocol/operations/status.pb.h"

namespace teravox::gui {
namespace {

QString naming_controls(QString message) {
  return message.replace("--beam", "a beam under Header")
      .replace("--rest-freq", "a rest frequency under Header")
      .replace("--unit", "a unit under Header")
      .replace(QRegularExpression("--native-velocity( vopt| vrad)?"), "Velocities, under Header,")
      .replace("with --above, --sigma-clip or --mask", "by a threshold");
}

}  // namespace

QString in_viewer_words(const Error& error) {
  static const std::map<std::string, std::string> controls{
      {"cell", "The size over which noise is measured"},
      {"circle", "The aperture"},
      {"duration", "The duration"},
      {"errors", "The error"},
      {"fwhm_xy", "The smoothing on the sky"},
      {"pathlines", "Following time"},
      {"region", "The region"},
      {"sigma_clip", "The sigma clip"},
      {"threshold", "The threshold"},
      {"width", "The line's width"},
      {"width_z", "The smoothing along z"}};
  const auto control = controls.find(error.field());
  return naming_controls(
      shown(control == controls.end() ? error.what() : error.calling_field(control->second)));
}

QString name_of(const ViewState& state) {
  if (!state.shown.empty()) return shown(state.shown);
  QStringList details{shown(state.file.hdu), shown(state.file.stokes)};
  details.removeAll("");
  return QFileInfo(shown(state.file.path)).fileName() +
         (details.empty() ? "" : " [" + details.join(", ") + ']');
}

Session::Session(ServiceClient& client) : client_(client) {
  connect(&client_, &ServiceClient::connected, this, &Session::begin_opening);
  connect(&client_, &ServiceClient::lost, this, [this] {
    if (std::exchange(is_described_, false)) Q_EMIT changed();
  });
}

void Session::connect_to(const ServiceTarget& target) {
  client_.connect_to(target);
  held_.clear();
  Q_EMIT service_replaced();
  open({});
}

void Session::open(ViewState state, const std::vector<wire::Bounds>& box) {
  state_ = std::move(state);
  first_box_ = box;
  facts_.reset();

  Q_EMIT opened();
  Q_EMIT cube_replaced();
  begin_opening();
}

void Session::use_function(const TransferFunction& function) {
  edit([&](ViewState& state) {
    state.mode = RenderMode::colour;
    state.look() = {std::nullopt, function};
  });
}

void Session::reload() {
  warnings_.clear();
  open(state_);
}

void Session::edit(const std::function<void(ViewState&)>& change, Pace pace) {
  change(state_);
  load();
  describe_step();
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

std::string Session::server_option() const {
  const std::string& server = client_.target().server;
  if (server.empty() && state_.shown.empty()) return "";
  return " --server " + shell_word(server.empty() ? client_.url() : server);
}

void Session::report(const Error& error) {
  if (error.fault() != Fault::cancelled && error.fault() != Fault::unreachable)
    Q_EMIT failed(in_viewer_words(error), error.fault());
}

void Session::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    report(current_error());
  }
}

QStringList Session::new_warnings(const wire::Reply& reply) const {
  QStringList fresh;
  for (const std::string& warning : reply.warnings()) {
    const QString text = naming_controls(shown(warning));
    if (!warnings_.contains({state_.file.path, text})) fresh << text;
  }
  return fresh;
}

void Session::pass_on_warnings(const wire::Reply& reply) {
  for (const QString& warning : new_warnings(reply)) {
    if (warnings_.emplace(state_.file.path, warning).second) Q_EMIT warned(warning);
  }
}

/// Opening is a chain of requests, of which only the newest counts.
template <class Reply>
void Session::open_with(const google::protobuf::MessageLite& request,
                        const std::function<void(const Reply&)>& take) {
  client_.cancel(opening_call_);
  const auto call = std::make_shared<std::uint64_t>();
  const auto failed = [this, call](const Error& error) {
    if (*call != opening_call_) return;
    report(error);
    if (std::exchange(is_opening_, false)) Q_EMIT changed();
  };
  opening_call_ = *call = client_.call(request, this, {taking(take), failed});
}

void Session::begin_opening() {
  is_described_ = false;
  client_.cancel(step_call_);
  is_opening_ = client_.is_connected() && !state_.file.path.empty();
  loaded_ = loading_ = {};
  Q_EMIT changed();
  if (!client_.is_connected()) return;
  open_with<wire::StatusReply>(wire::StatusRequest(), [this](const wire::StatusReply& status) {
    held_.clear();
    machine_ = machine_in(status.machine());
    machine_.clients = greater(1, status.clients_size());
    std::map<std::string, std::string> lineages;
    for (const wire::StatusReply::Cube& cube : status.cubes()) {
      // No request of the viewer could name these.
      if (cube.name().starts_with("@~") || cube.name().ends_with(" (closed)")) continue;
      held_.push_back(cube.name());
      lineages[cube.name()] = cube.lineage();
    }
    avoid_namesakes(lineages);
    Q_EMIT changed();
    if (!state_.file.path.empty()) rebuild();
  });
}

/// A cube that has a recipe's name but was made otherwise must not pass for it, so the recipe takes
/// another.
void Session::avoid_namesakes(const std::map<std::string, std::string>& lineages) {
  for (const Recipe& recipe : state_.recipes) {
    const std::string stem = recipe.name.substr(0, 56) + '-';
    const auto is_taken = [&] {
      const auto held = lineages.find(recipe.name);
      return held != lineages.end() && !is_lineage_of(held->second, state_, recipe);
    };
    for (int number = 2; is_taken(); ++number) {
      const std::string next = stem + std::to_string(number);
      if (std::ranges::count(state_.recipes, next, &Recipe::name) == 0)
        rename_recipe(state_, std::string(recipe.name), next);
    }
  }
}

void Session::rebuild() {
  const std::vector<Recipe> lacking = recipes_for(state_, state_.shown, held_);
  if (lacking.empty()) return describe();
  open_with<AnyReply>(*recipe_request(state_, lacking.front()),
                      [this, name = lacking.front().name](const AnyReply& /*reply*/) {
                        held_.push_back(name);
                        rebuild();
                      });
}

void Session::describe() {
  wire::HeaderRequest request;
  *request.mutable_cube() = cube_reference(state_, state_.shown);
  described_step_ = state_.file.time;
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
    is_opening_ = false;
    edit([](ViewState& /*state*/) {});
  });
}

/// The steps of a series share their grid, so the results stay while its header and beam follow.
void Session::describe_step() {
  if (!is_described_ || std::exchange(described_step_, state_.file.time) == state_.file.time)
    return;
  wire::HeaderRequest request;
  *request.mutable_cube() = cube_reference(state_, state_.shown);
  client_.cancel(step_call_);
  step_call_ = ask<wire::HeaderReply>(request, this, [this](const wire::HeaderReply& header) {
    if (!facts_ || box_in(header.box()) != facts_->box()) return reload();
    facts_ = std::make_shared<CubeFacts>(header);
    Q_EMIT changed();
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
