// Exchanges with another program through a real SAMP hub, on loopback.

#include <QAction>
#include <QJsonArray>
#include <QJsonDocument>
#include <QTableView>
#include <QTcpSocket>

#include "tests/viewer/desk.hpp"
#include "viewer/gui/samp/rpc_listener.hpp"

namespace teravox::gui {
namespace {

class Peer {
 public:
  explicit Peer(Desk& desk) : desk_(desk) {
    process_.setWorkingDirectory(desk.path("."));
    process_.start("/usr/bin/python3", {"-B", TERAVOX_RELEASED "/../viewer/samp_peer.py"});
    web = next("ready")["web"].toString();
    desk.pick("Share", {"Join"});
    if (!QTest::qWaitFor([&] { return desk.find<QAction>("samp_join").isChecked(); }, 30'000))
      qFatal("the viewer did not join: %s", qPrintable(desk.text("warning") + desk.text("error")));
  }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() { stop(); }

  void stop() {
    process_.closeWriteChannel();
    static_cast<void>(
        QTest::qWaitFor([&] { return process_.state() == QProcess::NotRunning; }, 30'000));
  }

  /// Returns the next line of the peer, which must be of this type.
  QJsonObject next(const QString& type) {
    if (!QTest::qWaitFor([&] { return process_.canReadLine(); }, 60'000))
      qFatal("no %s came: %s", qPrintable(type), process_.readAllStandardError().constData());
    const QByteArray line = process_.readLine();
    const QJsonObject news = QJsonDocument::fromJson(line).object();
    if (news["type"] != type) qFatal("%s came in place of %s", line.constData(), qPrintable(type));
    return news;
  }

  /// Returns the viewer's reply.
  QJsonObject send(const QString& type, QJsonObject message) {
    message["type"] = type;
    process_.write(QJsonDocument(message).toJson(QJsonDocument::Compact) + '\n');
    const QJsonObject reply = next("reply");
    desk_.settle();
    return reply;
  }

  QString web;

 private:
  Desk& desk_;
  QProcess process_;
};

QString file_of(const QJsonObject& message) {
  return QUrl(message["url"].toString()).toLocalFile();
}

}  // namespace

class SampTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void images_and_positions_go_both_ways() {
    Desk desk;
    desk.pick("Share", {"Join"});
    QVERIFY(desk.text("error").contains("No SAMP hub") &&
            !desk.find<QAction>("samp_join").isChecked());
    Peer peer(desk);
    const QJsonArray place = desk.answer("info cube.fits --at 48,36,30")["world"].toArray();
    const auto degrees = [&](int axis) { return QString::number(place[axis].toDouble(), 'f', 8); };
    desk.pick("Share", {"Send the crosshair"});
    peer.next("coord.pointAt.sky");
    QCOMPARE(
        peer.send("coord.pointAt.sky", {{"ra", degrees(0)}, {"dec", degrees(1)}})["samp.status"],
        "samp.ok");
    QVERIFY(desk.state().crosshair == (Voxel{48, 36, 20}));
    desk.click_in("slice_z", {0, 0});
    const QJsonObject pointed = peer.next("coord.pointAt.sky");
    QVERIFY(pointed["ra"].toString().toDouble() == 180 &&
            pointed["dec"].toString().toDouble() == -30);
    desk.pick("Share", {"Send the crosshair"});

    desk.pick("Share", {"Send the map"});
    const QString map = file_of(peer.next("image.load.fits"));
    desk.pick("Share", {"Send the cropped cube"});
    const QString cube = file_of(peer.next("image.load.fits"));
    QCOMPARE(
        desk.python(
            QString(
                "d = fits.getdata('cube.fits'); print(np.array_equal(fits.getdata('%1'), d[20]),"
                "np.array_equal(fits.getdata('%2'), d, equal_nan=True))")
                .arg(map, cube)),
        "True True");

    desk.shell("teravox moment cube.fits -o 'a map.fits'");
    peer.send("image.load.fits", {{"url", "file://localhost" + desk.path("a%20map.fits")}});
    QVERIFY(desk.window->windowTitle().startsWith("a map.fits") &&
            desk.find("main_map").isVisible());
    QCOMPARE(peer.send("coord.pointAt.sky", {{"ra", "east"}, {"dec", "0"}})["samp.status"],
             "samp.error");
    QVERIFY(peer.send("image.load.fits", {{"url", "ftp://127.0.0.1/a.fits"}})["samp.error"]
                .toObject()["samp.errortxt"]
                .toString()
                .contains("Download the file"));
    desk.pick("Share", {"Join"});
    QTRY_COMPARE_WITH_TIMEOUT(peer.send("samp.app.ping", {})["absent"], "yes", 30'000);
  }

  void tables_and_chosen_rows_go_both_ways() {
    Desk desk;
    Peer peer(desk);
    desk.show("Sources");
    desk.click("find_sources");
    desk.pick("Share", {"Send the sources"});
    const QJsonObject sent = peer.next("table.load.votable");
    QCOMPARE(desk.python(QString("from astropy.table import Table; "
                                 "print(*np.rint(Table.read('%1')['x']).astype(int))")
                             .arg(file_of(sent))),
             "8 48");
    auto& table = desk.find<QTableView>("source_table");
    const auto row_at = [&](int row) {
      return table.visualRect(table.model()->index(row, 0)).center();
    };
    desk.click(*table.viewport(), row_at(1));
    const QJsonObject highlighted = peer.next("table.highlight.row");
    QVERIFY(highlighted["row"] == "1" && highlighted["table-id"] == sent["table-id"]);
    QTest::mouseClick(table.viewport(), Qt::LeftButton, Qt::ControlModifier, row_at(0));
    QCOMPARE(peer.next("table.select.rowList")["row-list"].toArray().size(), 2);
    peer.send("table.highlight.row", {{"table-id", sent["table-id"]}, {"row", "0"}});
    QVERIFY(desk.state().crosshair == known::faint &&
            table.selectionModel()->selectedRows().size() == 1);

    desk.python(
        "from astropy.table import Table\n"
        "c = WCS('cube.fits').celestial.pixel_to_world([9000, 20, 40], [0, 30, 10])\n"
        "Table(dict(name=['Far', 'A', 'B'], ra=c.ra, dec=c.dec)).write('t.vot', format='votable')");
    peer.send("table.load.votable",
              {{"url", peer.web + "t.vot"}, {"table-id", "theirs"}, {"name", "Known"}});
    QVERIFY2(desk.text("catalogue_summary").startsWith("Known: 2 of 3 rows"),
             qPrintable(desk.text("error")));
    peer.send("table.highlight.row", {{"table-id", "theirs"}, {"row", "2"}});
    QVERIFY(desk.state().crosshair == (Voxel{40, 10, 10}));
    peer.send("table.select.rowList", {{"table-id", "theirs"}, {"row-list", QJsonArray{"0", "1"}}});
    const std::vector<Mark> rows = desk.workspace.sources.marks()->catalogue;
    QVERIFY(rows.at(0).is_chosen && !rows.at(1).is_chosen);
    peer.stop();
    QTRY_VERIFY_WITH_TIMEOUT(!desk.find<QAction>("samp_join").isChecked(), 30'000);
  }

  void the_listener_takes_only_whole_calls_at_its_own_address() {
    QStringList taken;
    const RpcListener listener(
        [&](const RpcMessage& call) { taken << call.values.value(0).toString(); });
    const QUrl url(listener.url());
    const auto status_of = [&](const QString& path, const QByteArray& body, qint64 length = 0) {
      QTcpSocket socket;
      socket.connectToHost(url.host(), static_cast<quint16>(url.port()));
      socket.write("POST " + path.toUtf8() + " HTTP/1.1\r\nCONTENT-LENGTH: " +
                   QByteArray::number(length > 0 ? length : body.size()) + "\r\n\r\n" + body);
      return QTest::qWaitFor([&] { return socket.canReadLine(); }, 30'000)
                 ? socket.readLine().mid(9, 3).toInt()
                 : 0;
    };
    const QByteArray call = rpc_text({"m", {QString("<a & b>")}});
    QCOMPARE(status_of("/", call), 404);
    QCOMPARE(status_of(url.path(), call, most_rpc_bytes + 1), 413);
    QCOMPARE(status_of(url.path(), call.chopped(9)), 400);
    QCOMPARE(status_of(url.path(), "<!DOCTYPE a [<!ENTITY b 'c'>]><a/>"), 400);
    QCOMPARE(status_of(url.path(), QByteArray("<value><array><data>").repeated(100'000)), 400);
    QCOMPARE(status_of(url.path(), call), 200);
    QTRY_COMPARE(taken, QStringList("<a & b>"));
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::SampTest)
#include "samp_test.moc"
