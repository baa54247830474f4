#include "viewer/gui/service/sources.hpp"

#include <cmath>

#include "common/commands/option_table.hpp"
#include "common/protocol/boxes.hpp"
#include "common/protocol/operations/xmatch.pb.h"
#include "common/protocol/tables.hpp"

namespace teravox::gui {

Sources::Sources(Session& session) : session_(session) {
  readers_.setMaxThreadCount(1);
  connect(&session, &Session::cube_replaced, this, &Sources::put_aside);
  connect(&session, &Session::changed, this, &Sources::take_up);
}

void Sources::put_aside() {
  for (const std::uint64_t call : {search_call_, match_call_}) session_.client().cancel(call);
  if (cube_) of_other_cubes_[*cube_] = std::move(found_);
  cube_.reset();
  found_ = {};
  ++edition_;
  announce();
}

void Sources::take_up() {
  if (cube_ || !session_.facts()) return;
  cube_ = session_.state().id;
  const std::string header = session_.facts()->header().SerializeAsString();
  if (auto kept = of_other_cubes_.extract(*cube_); kept && kept.mapped().header == header)
    found_ = std::move(kept.mapped());
  found_.header = header;
  announce();
}

void Sources::mark() {
  Marks marks{table().empty() ? std::vector<Mark>() : marks_of_sources(table()),
              found_.catalogue.marks};
  for (const Index row : chosen_sources_) marks.sources.at(row).is_chosen = true;
  for (const Index row : chosen_rows_) marks.catalogue.at(row).is_chosen = true;
  marks_ = std::make_shared<Marks>(std::move(marks));
  Q_EMIT choice_changed();
}

void Sources::announce() {
  chosen_sources_.clear();
  chosen_rows_.clear();
  Q_EMIT changed();
  mark();
}

QString Sources::search_summary() const {
  const std::optional<View> view = session_.view();
  if (table().empty() || !view || view->box == found_.box) return found_.search_summary;
  return found_.search_summary + " That search was of another crop: " + shown(box_text(found_.box));
}

void Sources::find(std::optional<double> threshold) {
  const std::optional<View> view = session_.loaded_view();
  if (!view) return;
  auto request = view->request<wire::FindRequest>();
  request.set_all_columns(true);
  request.set_automatic(!threshold);
  if (threshold) {
    request.set_threshold(*threshold);
    *request.mutable_noise() = view->mini_map().noise();
  }
  find(request, [this](const std::optional<Error>& refusal) {
    if (refusal) session_.report(*refusal);
  });
}

std::uint64_t Sources::find(const wire::FindRequest& request,
                            const std::function<void(const std::optional<Error>&)>& ended) {
  const auto done = [this, request, ended](const wire::Reply& envelope) {
    session_.pass_on_warnings(envelope);
    const auto reply = parsed<wire::FindReply>(envelope);
    found_.table = table_in(reply.sources());
    found_.command = command_line(request);
    found_.box = box_in(reply.box());
    found_.search_summary =
        QString(request.automatic()
                    ? "%1 found. Their reliability rests on %2 negative detections."
                    : "%1 found. %2 negative detections suggest as many false ones.")
            .arg(table().front().size())
            .arg(reply.negative());
    drop_counterparts();
    found_.search_number = edition_;
    announce();
    ended(std::nullopt);
  };
  session_.client().cancel(search_call_);
  return search_call_ = session_.client().call(request, this, {done, ended});
}

void Sources::load_catalogue(const std::string& path, const std::string& convention,
                             const std::string& name) {
  if (!session_.facts()) return;
  readers_.start([=, this, facts = session_.facts(), busy = session_.hold_busy()] {
    PlacedCatalogue placed;
    std::optional<Error> failure;
    try {
      placed = place_catalogue(path, name.empty() ? path : name, convention, *facts);
    } catch (...) {
      failure = current_error();
    }
    QMetaObject::invokeMethod(
        this,
        [this, facts, busy, placed, failure, path] {
          if (failure) return session_.report(*failure);
          if (facts != session_.facts()) return;
          found_.catalogue = placed;
          found_.catalogue_path = path;
          for (const std::string& warning : placed.warnings) Q_EMIT session_.warned(shown(warning));
          drop_counterparts();
          announce();
        },
        Qt::QueuedConnection);
  });
}

void Sources::drop_counterparts() {
  std::erase_if(found_.table, [](const Column& column) {
    return column.name == "counterpart" || column.name == "separation_arcsec";
  });
  found_.match_summary.clear();
  ++edition_;
}

void Sources::add_counterparts(const Table& pairs) {
  const auto count = static_cast<std::size_t>(found_.table.front().size());
  Column names{"counterpart", "", {}, Column::Type::text, "", std::vector<std::string>(count)};
  Column separations{"separation_arcsec", "arcsec", std::vector<double>(count, blank),
                     Column::Type::float64, "pos.angDistance"};
  for (Index pair = 0; pair < pairs.front().size(); ++pair) {
    const auto row = static_cast<std::size_t>(pairs.at(0).values.at(pair));
    names.texts.at(row) =
        found_.catalogue.marks.at(static_cast<std::size_t>(pairs.at(1).values.at(pair)))
            .label.toStdString();
    separations.values.at(row) = pairs.at(2).values.at(pair);
  }
  found_.table.insert(found_.table.end(), {names, separations});
}

void Sources::match(double radius_arcsec) {
  if (found_.table.empty() || found_.catalogue.positions.empty())
    return session_.report(Error("Find sources and load a catalogue first."));
  Table own = table();
  std::erase_if(own,
                [](const Column& column) { return column.name != "ra" && column.name != "dec"; });
  wire::CrossMatchRequest request;
  *request.mutable_a()->mutable_table() = to_wire(own);
  *request.mutable_b()->mutable_table() = to_wire(found_.catalogue.positions);
  for (wire::CatalogueRef* side : {request.mutable_a(), request.mutable_b()})
    side->set_carried(wire::CatalogueRef::LISTED);
  request.set_radius_deg(radius_arcsec / 3600);
  request.set_best(true);
  request.set_send_pairs(true);

  const auto pairs = std::make_shared<Table>(3);
  const auto take_part = [pairs](const std::string& bytes) {
    wire::Table message;
    if (!message.ParseFromString(bytes)) throw Error("the service sent a damaged table");
    const Table part = table_in(message);
    for (std::size_t column = 0; column < pairs->size(); ++column)
      std::ranges::copy(part.at(column).values, std::back_inserter((*pairs)[column].values));
  };
  const auto take = [this, pairs, edition = edition_](const wire::CrossMatchReply& reply) {
    if (edition != edition_) return;
    drop_counterparts();
    add_counterparts(*pairs);
    found_.match_summary = QString(" %1 sources have a counterpart, and about %2 would by chance.")
                               .arg(reply.pairs())
                               .arg(reply.chance_matches(), 0, 'f', 1);
    announce();
  };
  session_.client().cancel(match_call_);
  match_call_ = session_.ask<wire::CrossMatchReply>(request, this, take, take_part);
}

void Sources::visit(Index row) {
  const std::optional<View> view = session_.view();
  if (!view || row < 0 || row >= std::ssize(marks_->sources)) return;
  const Mark source = marks_->sources[row];
  choose_sources({row});
  const Index side = greater(source.extent.shape().x, source.extent.shape().y);
  session_.edit([&](ViewState& state) {
    state.crosshair = view->nearest(source.place);
    state.viewpoint.center = source.place;
    state.sight.reset();
    state.chosen_region.reset();
    state.line_channels = source.extent.along(z_axis);
    state.aperture_radius = lesser(limits::most_pixels, static_cast<double>(side) / 2);
    state.moment = state.moment.value_or(0);
    state.moment_box = source.extent.grown(4 + side / 2).with(z_axis, source.extent.along(z_axis));
  });
}

void Sources::choose_sources(const std::vector<Index>& rows) {
  std::vector<Index> known = rows;
  std::erase_if(known, [this](Index row) { return row < 0 || row >= std::ssize(marks_->sources); });
  if (std::exchange(chosen_sources_, known) != known) mark();
}

void Sources::choose_catalogue_rows(const std::vector<Index>& rows) {
  const std::vector<Index>& placed = found_.catalogue.rows;
  chosen_rows_.clear();
  for (const Index row : rows) {
    const auto place = std::ranges::lower_bound(placed, row);
    if (place != placed.end() && *place == row) chosen_rows_.push_back(place - placed.begin());
  }
  mark();
  const std::optional<View> view = session_.view();
  if (!view || rows.size() != 1) return;
  Point place = chosen_rows_.empty() ? Point{-1e9, 0, 0} : marks_->catalogue[chosen_rows_[0]].place;
  if (!view->contains(place, 2)) return Q_EMIT session_.remarked("That row is outside the cube.");
  if (std::isnan(place.z) || !view->contains(place)) place.z = to_point(view->crosshair).z;
  session_.edit([&](ViewState& state) {
    state.crosshair = view->nearest(place);
    state.sight.reset();
  });
}

}  // namespace teravox::gui
