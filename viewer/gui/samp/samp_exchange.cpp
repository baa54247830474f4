#include "viewer/gui/samp/samp_exchange.hpp"

#include <QDir>
#include <QHostInfo>
#include <QNetworkInterface>
#include <QNetworkReply>
#include <QScopedValueRollback>
#include <QUuid>

#include "common/base/text.hpp"
#include "common/formats/tables/table_writer.hpp"
#include "common/protocol/operations/export.pb.h"
#include "viewer/gui/model/places.hpp"
#include "viewer/gui/output/saving.hpp"

namespace teravox::gui {
namespace {

constexpr int position_pause_ms = 150;
constexpr qint64 largest_download = 4'000'000'000;

bool is_this_computer(const QString& host) {
  const QHostAddress address(host);
  return host.isEmpty() || host == "localhost" || address.isLoopback() ||
         host.compare(QHostInfo::localHostName(), Qt::CaseInsensitive) == 0 ||
         QNetworkInterface::allAddresses().contains(address);
}

/// Returns nothing unless the cube's frame can be converted.
QVariantMap crosshair_position(const View& view) {
  const Wcs& wcs = *view.facts.wcs();
  const auto sky = wcs.sky_at({to_point(view.crosshair).x, to_point(view.crosshair).y});
  if (!sky || !wcs.known_frame()) return {};
  const SkyPosition icrs = FrameChange(*wcs.known_frame(), {})(*sky);
  return {{"ra", QString::number(icrs.longitude_deg, 'f', 9)},
          {"dec", QString::number(icrs.latitude_deg, 'f', 9)}};
}

}  // namespace

bool SampExchange::TableName::is_in(const QVariantMap& parameters) const {
  return (!id.isEmpty() && parameters["table-id"] == id) ||
         (!url.isEmpty() && parameters["url"] == url);
}

SampExchange::SampExchange(Workspace& workspace, QObject* parent)
    : QObject(parent), workspace_(workspace), session_(workspace.session), client_(handlers()) {
  setObjectName("samp");
  connect(&client_, &SampClient::failed, this,
          [this](const QString& message) { Q_EMIT session_.warned(shown(message.toStdString())); });
  connect(&workspace.sources, &Sources::choice_changed, this, &SampExchange::send_chosen_rows);
  position_pause_.setSingleShot(true);
  connect(&position_pause_, &QTimer::timeout, this, &SampExchange::send_position);
  connect(&session_, &Session::changed, this, [this] {
    if (!sends_positions_ || !session_.view()) return;
    if (is_receiving_) last_position_ = crosshair_position(*session_.view());
    if (!position_pause_.isActive()) position_pause_.start(position_pause_ms);
  });
}

SampClient::Handlers SampExchange::handlers() {
  const auto image = [this](const QVariantMap& given) {
    fetch(given, [this](const std::string& path) { workspace_.cubes.open_file(path); });
  };
  const auto table = [this](const QVariantMap& given) { take_table(given); };
  return {{"image.load.fits", image},
          {"table.load.votable", table},
          {"table.load.fits", table},
          {"table.highlight.row", [this](auto& given) { take_rows(given, {given["row"]}); }},
          {"table.select.rowList",
           [this](auto& given) { take_rows(given, given["row-list"].toList()); }},
          {"coord.pointAt.sky", [this](auto& given) { take_position(given); }}};
}

std::string SampExchange::scratch_path(const QString& name) {
  if (!folder_) folder_.emplace();
  const QDir own(folder_->filePath(QString::number(++files_)));
  if (!folder_->isValid() || !own.mkpath("."))
    throw Error("There is no folder for temporary files.");
  return QFile::encodeName(own.filePath(name)).toStdString();
}

void SampExchange::fetch(const QVariantMap& parameters,
                         const std::function<void(const std::string&)>& then) {
  const QUrl url(parameters["url"].toString());
  if ((url.scheme() != "file" && url.scheme() != "http") || !is_this_computer(url.host()))
    throw Error(url.toDisplayString().toStdString() +
                " is not on this computer. Download the file, and open it.");
  if (url.scheme() == "file") return then(QFile::encodeName(url.path()).toStdString());
  const std::string path = scratch_path(url.fileName().startsWith('.') || url.fileName().isEmpty()
                                            ? "received"
                                            : url.fileName().right(100));
  const auto file = std::make_shared<OutputFile>(path, false);
  QNetworkRequest request(url);
  request.setTransferTimeout(QNetworkRequest::DefaultTransferTimeoutConstant);
  QNetworkReply* reply = client_.network().get(request);
  const auto failure = std::make_shared<std::string>();
  connect(reply, &QNetworkReply::readyRead, this, [=, bytes = qint64{0}]() mutable {
    try {
      const QByteArray part = reply->readAll();
      bytes += part.size();
      if (bytes > largest_download) throw Error("it has over 4 GB; open the file itself");
      file->write(part.toStdString());
    } catch (const Error& error) {
      *failure = error.what();
      reply->abort();
    }
  });
  connect(reply, &QNetworkReply::finished, this, [=, this, busy = session_.hold_busy()] {
    session_.attempt([&] {
      if (reply->error() != QNetworkReply::NoError)
        throw Error(url.toDisplayString().toStdString() + " was not received: " +
                    (failure->empty() ? reply->errorString().toStdString() : *failure));
      file->commit();
      then(path);
    });
  });
}

void SampExchange::take_table(const QVariantMap& parameters) {
  if (!session_.facts()) throw Error("Open a cube before you send it a table.");
  fetch(parameters, [this, parameters](const std::string& path) {
    received_ = {parameters["table-id"].toString(), parameters["url"].toString()};
    received_path_ = path;
    workspace_.sources.load_catalogue(path, "", parameters["name"].toString().toStdString());
  });
}

bool SampExchange::has_sent_these_sources() const {
  return !workspace_.sources.table().empty() && workspace_.sources.search_number() == sent_search_;
}

void SampExchange::take_rows(const QVariantMap& parameters, const QVariantList& rows) {
  std::vector<Index> numbers;
  for (const QVariant& row : rows) {
    const std::optional<Index> number = parse_integer(row.toString().toStdString());
    if (!number) throw Error("A row is not a whole number.");
    numbers.push_back(*number);
  }
  const QScopedValueRollback receiving(is_receiving_, true);
  Sources& sources = workspace_.sources;
  if (sent_.is_in(parameters) && has_sent_these_sources())
    numbers.size() == 1 ? sources.visit(numbers[0]) : sources.choose_sources(numbers);
  if (received_.is_in(parameters) && sources.catalogue_path() == received_path_)
    sources.choose_catalogue_rows(numbers);
}

void SampExchange::take_position(const QVariantMap& parameters) {
  const std::optional<double> ra = parse_number(parameters["ra"].toString().toStdString());
  const std::optional<double> dec = parse_number(parameters["dec"].toString().toStdString());
  if (!ra || !dec || std::abs(*dec) > 90) throw Error("Its position is not two angles in degrees.");
  const std::optional<View> view = session_.view();
  if (!view || !view->facts.wcs()->known_frame()) return;
  const std::optional<PixelPosition> pixel = pixel_at(view->facts, {*ra, *dec}, {});
  if (!pixel || !view->contains({pixel->x, pixel->y, 0}, 2))
    return Q_EMIT session_.remarked("Another program points outside the cube.");
  const QScopedValueRollback receiving(is_receiving_, true);
  session_.edit([&](ViewState& state) {
    state.crosshair = view->nearest({pixel->x, pixel->y, to_point(view->crosshair).z});
    state.sight.reset();
  });
}

void SampExchange::send_file(const QString& type, const std::string& path, QVariantMap more) {
  const QString file = QFile::decodeName(path.c_str());
  more["url"] = QUrl::fromLocalFile(file).toString(QUrl::FullyEncoded);
  more["name"] = QFileInfo(file).fileName();
  client_.broadcast(type, more, [this, name = more["name"].toString()](qsizetype recipients) {
    if (recipients == 0)
      return Q_EMIT session_.warned("No program at the SAMP hub takes " + name + '.');
    Q_EMIT session_.remarked(QString("Sent %1 to %2 program%3.")
                                 .arg(name)
                                 .arg(recipients)
                                 .arg(recipients > 1 ? "s" : ""));
  });
}

void SampExchange::send_map(const View& view) {
  const std::optional<wire::MomentRequest> moment =
      view.main_view == MainView::moment_map ? view.moment() : std::nullopt;
  const std::string path =
      scratch_path(suggested_name(session_, moment ? "moment" : "map", "fits"));
  const auto send = [this, path] { send_file("image.load.fits", path); };
  moment ? write_fits(session_, path, *moment, this, send)
         : write_fits(session_, path, view.slice(z_axis), this, send);
}

void SampExchange::send_cube(const View& view) {
  const std::string& file = view.state.file.path;
  wire::CubeRef untouched;
  untouched.set_path(file);
  if (session_.client().target().server.empty() &&
      view.cube().SerializeAsString() == untouched.SerializeAsString() && file.starts_with('/'))
    return send_file("image.load.fits", file);
  const std::string path = scratch_path(suggested_name(session_, "crop", "fits"));
  write_fits(session_, path, view.request<wire::ExportRequest>(), this,
             [this, path] { send_file("image.load.fits", path); });
}

void SampExchange::send_sources() {
  const Sources& sources = workspace_.sources;
  if (sources.table().empty()) throw Error("Find sources first.");
  const std::string path = scratch_path(suggested_name(session_, "sources", "vot"));
  TableWriter file(std::make_unique<OutputFile>(path, false), TableFormat::votable, "SOURCES",
                   sources.command());
  file.write(sources.table(), sources.table().front().size());
  file.commit();
  sent_ = {"teravox-" + QUuid::createUuid().toString(QUuid::Id128),
           QUrl::fromLocalFile(QFile::decodeName(path.c_str())).toString(QUrl::FullyEncoded)};
  sent_search_ = sources.search_number();
  send_file("table.load.votable", path, {{"table-id", sent_.id}});
}

void SampExchange::send_chosen_rows() {
  const std::vector<Index>& chosen = workspace_.sources.chosen();
  if (is_receiving_ || chosen.empty() || !has_sent_these_sources()) return;
  QVariantMap message{{"table-id", sent_.id}, {"url", sent_.url}};
  QVariantList rows;
  for (const Index row : chosen) rows.push_back(QString::number(row));
  const bool is_one = rows.size() == 1;
  message[is_one ? "row" : "row-list"] = is_one ? rows[0] : QVariant(rows);
  client_.broadcast(is_one ? "table.highlight.row" : "table.select.rowList", message);
}

void SampExchange::send_positions(bool sends) {
  sends_positions_ = sends;
  last_position_.clear();
  send_position();
}

void SampExchange::send_position() {
  const std::optional<View> view = session_.view();
  const QVariantMap position = view && sends_positions_ ? crosshair_position(*view) : QVariantMap();
  if (!position.empty() && std::exchange(last_position_, position) != position)
    client_.broadcast("coord.pointAt.sky", position);
}

}  // namespace teravox::gui
