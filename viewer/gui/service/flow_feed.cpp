#include "viewer/gui/service/flow_feed.hpp"

#include <algorithm>

#include "common/protocol/boxes.hpp"
#include "viewer/files/line_file.hpp"

namespace teravox::gui {
namespace {

/// More could not be drawn while the view turns.
constexpr Index most_drawn_points = 1'000'000;

wire::CubeRef velocity_reference(const ViewState& state, int axis) {
  const VelocityName& own = state.flow.along(axis);
  wire::CubeRef reference;
  reference.set_path(own.path.empty() ? state.file.path : own.path);
  reference.set_hdu(own.hdu);
  return reference;
}

bool has_velocities(const FlowSettings& flow) {
  return std::ranges::all_of(memory_order,
                             [&](int axis) { return flow.along(axis) != VelocityName{}; });
}

QString endings_text(const wire::TraceReply& reply) {
  constexpr std::array endings{"ran for the whole time", "left the cube", "met a blank",
                               "stood still"};
  QStringList parts;
  for (int stop = 0; stop < std::ssize(endings); ++stop) {
    if (const Index count = std::ranges::count(reply.stopped(), stop); count > 0)
      parts << count_label(count) + ' ' + endings.at(stop);
  }
  return "Of the lines, " + parts.join(", ") + '.';
}

}  // namespace

FlowFeed::FlowFeed(Session& session)
    : session_(session), header_(session, [this] { refresh(); }, Manner::is_silent) {
  connect(&session, &Session::changed, this, &FlowFeed::refresh);
  connect(&session, &Session::cube_replaced, this, [this] {
    asked_.clear();
    set(nullptr, "");
  });
}

void FlowFeed::set(std::shared_ptr<const FlowLines> lines, const QString& remark) {
  if (!lines && !lines_ && remark == remark_) return;
  lines_ = std::move(lines);
  remark_ = remark;
  Q_EMIT arrived();
}

void FlowFeed::refresh() {
  const std::optional<View> view = session_.loaded_view();
  const FlowSettings& flow = session_.state().flow;
  std::optional<wire::HeaderRequest> of_grid;
  if (view && has_velocities(flow) && !flow.seeds.empty())
    *of_grid.emplace().mutable_cube() = velocity_reference(view->state, x_axis);
  header_.want(of_grid);
  const wire::HeaderReply* const grid = header_.current();
  if (!view || grid == nullptr || box_in(grid->box()) != view->facts.box()) {
    request_.reset();
    asked_.clear();
    session_.client().cancel(call_);
    return set(nullptr, grid != nullptr ? "The velocities do not have this cube's shape."
                                        : header_.refusal());
  }
  wire::TraceRequest& request = request_.emplace();
  *request.mutable_cube() = of_grid->cube();
  *request.mutable_cube()->mutable_box() = view->cube().box();
  if (!grid->times().empty()) request.mutable_cube()->set_time(view->state.file.time);
  *request.mutable_along_y() = velocity_reference(view->state, y_axis);
  *request.mutable_along_z() = velocity_reference(view->state, z_axis);
  for (const Point seed : flow.seeds) {
    for (const int axis : memory_order) request.add_seeds(seed[axis]);
  }
  request.set_duration(flow.duration);
  request.set_pathlines(flow.follows_time);
  const std::string now = request.SerializeAsString();
  if (std::exchange(asked_, now) != now) trace();
}

void FlowFeed::trace() {
  wire::TraceRequest request = request_.value_or(wire::TraceRequest());
  request.set_send_points(true);
  request.set_most_points(most_drawn_points);
  session_.client().cancel(call_);
  const auto lines = std::make_shared<FlowLines>();
  const auto done = [this, lines, asked = asked_](const wire::Reply& reply) {
    session_.pass_on_warnings(reply);
    if (asked_ == asked) set(lines, endings_text(parsed<wire::TraceReply>(reply)));
  };
  const auto failed = [this, asked = asked_](const Error& error) {
    if (asked_ != asked) return;
    set(nullptr, error.field() == "max_points"
                     ? "The lines are too long to draw. Use fewer seeds, or a shorter duration."
                     : in_viewer_words(error));
  };
  const auto take = [lines, count = request.seeds_size() / 3](const std::string& part) {
    lines->add(parse_line_part(part, count));
  };
  call_ = session_.client().call(request, this, {done, failed, take});
}

}  // namespace teravox::gui
