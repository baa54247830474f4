#include "viewer/gui/samp/samp_client.hpp"

#include <QDir>
#include <QEventLoop>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QTimer>

#include "common/base/error.hpp"

namespace teravox::gui {
namespace {

constexpr int hub_patience_ms = 10'000;

QString hub_lock_file() {
  const QString named = qEnvironmentVariable("SAMP_HUB");
  const QString prefix = "std-lockurl:";
  if (named.isEmpty()) return QDir::home().filePath(".samp");
  return named.startsWith(prefix) ? QUrl(named.mid(prefix.size())).path() : "";
}

QMap<QString, QString> hub_announcement() {
  QFile file(hub_lock_file());
  if (file.fileName().isEmpty() || !file.open(QIODevice::ReadOnly)) return {};
  QMap<QString, QString> entries;
  for (const QString& line : QString::fromUtf8(file.read(1 << 16)).split('\n'))
    entries[line.section('=', 0, 0)] = line.section('=', 1).trimmed();
  return entries;
}

}  // namespace

SampClient::SampClient(Handlers handlers) : handlers_(std::move(handlers)) {
  network_.setProxy(QNetworkProxy::NoProxy);
  network_.setRedirectPolicy(QNetworkRequest::SameOriginRedirectPolicy);
  network_.setAutoDeleteReplies(true);
  handlers_["samp.app.ping"] = [](const QVariantMap& /*parameters*/) {};
  handlers_["samp.hub.event.shutdown"] = handlers_["samp.hub.disconnect"] =
      [this](const QVariantMap& /*parameters*/) { forget_hub(); };
}

bool SampClient::is_hub_announced() { return hub_announcement().contains("samp.secret"); }

QNetworkReply* SampClient::call_hub(const QString& method, const QVariantList& values,
                                    const std::function<void(const QVariant&)>& then) {
  QNetworkRequest request(hub_);
  request.setHeader(QNetworkRequest::ContentTypeHeader, "text/xml");
  request.setTransferTimeout(hub_patience_ms);
  QNetworkReply* reply = network_.post(request, rpc_text({"samp.hub." + method, values}));
  connect(reply, &QNetworkReply::finished, this, [this, reply, then, key = key_] {
    if (key != key_) return;
    try {
      if (reply->error() != QNetworkReply::NoError) throw Error(reply->errorString().toStdString());
      const QVariant value = rpc_message_in(reply->read(most_rpc_bytes)).values.value(0);
      if (then) then(value);
    } catch (const Error& error) {
      if (!is_member_ || reply->error() != QNetworkReply::NoError) forget_hub();
      if (!is_quiet_)
        Q_EMIT failed(QString("The SAMP hub did not answer as it should: ") + error.what());
    }
  });
  return reply;
}

void SampClient::join(bool is_quiet) {
  is_quiet_ = is_quiet;
  if (!key_.isEmpty()) return;
  const QMap<QString, QString> announced = hub_announcement();
  if (!announced.contains("samp.secret"))
    throw Error("No SAMP hub is running. Start TOPCAT, Aladin or DS9 first, since each has one.");
  hub_ = announced["samp.hub.xmlrpc.url"];
  if (!listener_) listener_ = std::make_unique<RpcListener>([this](auto& call) { receive(call); });
  call_hub("register", {announced["samp.secret"]}, [this](const QVariant& registration) {
    key_ = registration.toMap().value("samp.private-key").toString();
    introduce();
  });
}

void SampClient::introduce() {
  call_hub("declareMetadata",
           {key_, QVariantMap{{"samp.name", "Teravox"},
                              {"samp.description.text", "A viewer of spectral cubes"}}});
  call_hub("setXmlrpcCallback", {key_, listener_->url()}, [this](const QVariant& /*nothing*/) {
    QVariantMap types;
    for (const auto& [type, handler] : handlers_) types[type] = QVariantMap();
    call_hub("declareSubscriptions", {key_, types}, [this](const QVariant& /*nothing*/) {
      is_member_ = true;
      is_quiet_ = false;
      Q_EMIT membership_changed();
    });
  });
}

void SampClient::leave() {
  if (key_.isEmpty()) return;
  // The program may be about to end, and others would go on offering to send things to it.
  QEventLoop loop;
  connect(call_hub("unregister", {key_}), &QNetworkReply::finished, &loop, &QEventLoop::quit);
  forget_hub();
  QTimer::singleShot(500, &loop, &QEventLoop::quit);
  loop.exec(QEventLoop::ExcludeUserInputEvents);
}

void SampClient::forget_hub() {
  key_.clear();
  is_member_ = false;
  Q_EMIT membership_changed();
}

void SampClient::broadcast(const QString& type, const QVariantMap& parameters,
                           const std::function<void(qsizetype)>& then) {
  if (!is_member_) return;
  call_hub("notifyAll", {key_, QVariantMap{{"samp.mtype", type}, {"samp.params", parameters}}},
           [then](const QVariant& recipients) {
             if (then) then(recipients.toList().size());
           });
}

void SampClient::receive(const RpcMessage& call) {
  const bool wants_reply = call.method == "samp.client.receiveCall";
  if (key_.isEmpty() || call.values.value(0) != key_ ||
      (!wants_reply && call.method != "samp.client.receiveNotification"))
    return;
  const QVariantMap message = call.values.constLast().toMap();
  QVariantMap response{{"samp.status", "samp.ok"}, {"samp.result", QVariantMap()}};
  try {
    const auto handler = handlers_.find(message["samp.mtype"].toString());
    if (handler == handlers_.end()) throw Error("Teravox does not take that message.");
    handler->second(message["samp.params"].toMap());
  } catch (const Error& error) {
    response = {{"samp.status", "samp.error"},
                {"samp.error", QVariantMap{{"samp.errortxt", error.what()}}}};
    Q_EMIT failed(QString("A message from another program was refused. ") + error.what());
  }
  if (wants_reply && !key_.isEmpty()) call_hub("reply", {key_, call.values.value(2), response});
}

}  // namespace teravox::gui
