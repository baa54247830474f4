#include "viewer/gui/service/sources.hpp"

#include <cmath>

#include "common/commands/option_table.hpp"
#include "common/protocol/operations/find.pb.h"
#include "common/protocol/operations/xmatch.pb.h"
#include "common/protocol/tables.hpp"

namespace teravox::gui {

Sources::Sources(Session& session) : session_(session) {
  readers_.setMaxThreadCount(1);
  connect(&session, &Session::cube_replaced, this, &Sources::forget);
}

void Sources::forget() {
  for (const std::uint64_t call : {search_call_, match_call_}) session_.client().cancel(call);
  table_.clear();
  catalogue_ = {};
  search_summary_.clear();
  drop_counterparts();
  announce();
}

void Sources::announce() {
  marks_ = std::make_shared<Marks>(
      Marks{table_.empty() ? std::vector<Mark>() : marks_of_sources(table_), catalogue_.marks});
  Q_EMIT changed();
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
  session_.client().cancel(search_call_);
  search_call_ = session_.ask<wire::FindReply>(
      request, this, [this, request, facts = session_.facts()](const wire::FindReply& reply) {
        if (facts != session_.facts()) return;
        table_ = table_in(reply.sources());
        command_ = command_line(request);
        search_summary_ =
            QString(request.automatic()
                        ? "%1 found. Their reliability rests on %2 negative detections."
                        : "%1 found. %2 negative detections suggest as many false ones.")
                .arg(table_.front().size())
                .arg(reply.negative());
        drop_counterparts();
        announce();
      });
}

void Sources::load_catalogue(const std::string& path, const std::string& convention) {
  if (!session_.facts()) return;
  readers_.start([=, this, facts = session_.facts(), busy = session_.hold_busy()] {
    PlacedCatalogue placed;
    std::optional<Error> failure;
    try {
      placed = place_catalogue(path, convention, *facts);
    } catch (...) {
      failure = current_error();
    }
    QMetaObject::invokeMethod(
        this,
        [this, facts, busy, placed, failure] {
          if (failure) return session_.report(*failure);
          if (facts != session_.facts()) return;
          catalogue_ = placed;
          for (const std::string& warning : placed.warnings) Q_EMIT session_.warned(shown(warning));
          drop_counterparts();
          announce();
        },
        Qt::QueuedConnection);
  });
}

void Sources::drop_counterparts() {
  std::erase_if(table_, [](const Column& column) {
    return column.name == "counterpart" || column.name == "separation_arcsec";
  });
  match_summary_.clear();
  ++edition_;
}

void Sources::add_counterparts(const Table& pairs) {
  const auto count = static_cast<std::size_t>(table_.front().size());
  Column names{"counterpart", "", {}, Column::Type::text, "", std::vector<std::string>(count)};
  Column separations{"separation_arcsec", "arcsec", std::vector<double>(count, blank),
                     Column::Type::float64, "pos.angDistance"};
  for (Index pair = 0; pair < pairs.front().size(); ++pair) {
    const auto row = static_cast<std::size_t>(pairs.at(0).values.at(pair));
    names.texts.at(row) = catalogue_.marks.at(static_cast<std::size_t>(pairs.at(1).values.at(pair)))
                              .label.toStdString();
    separations.values.at(row) = pairs.at(2).values.at(pair);
  }
  table_.insert(table_.end(), {names, separations});
}

void Sources::match(double radius_arcsec) {
  if (table_.empty() || catalogue_.positions.empty())
    return session_.report(Error("Find sources and load a catalogue first."));
  Table own = table_;
  std::erase_if(own,
                [](const Column& column) { return column.name != "ra" && column.name != "dec"; });
  wire::CrossMatchRequest request;
  *request.mutable_a()->mutable_table() = to_wire(own);
  *request.mutable_b()->mutable_table() = to_wire(catalogue_.positions);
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
    match_summary_ = QString(" %1 sources have a counterpart, and about %2 would by chance.")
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
  const Index side = greater(source.extent.shape().x, source.extent.shape().y);
  session_.edit([&](ViewState& state) {
    state.crosshair = view->nearest(source.place);
    state.viewpoint.center = source.place;
    state.sight.reset();
    state.aperture_radius = lesser(limits::most_pixels, static_cast<double>(side) / 2);
    state.moment = state.moment.value_or(0);
    state.moment_box = source.extent.grown(4 + side / 2).with(z_axis, source.extent.along(z_axis));
  });
}

}  // namespace teravox::gui
