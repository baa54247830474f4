#include "viewer/gui/samp/rpc_listener.hpp"

#include <QRegularExpression>
#include <QTcpSocket>
#include <QTimer>
#include <QUuid>

#include "common/base/error.hpp"

namespace teravox::gui {
namespace {

constexpr qint64 longest_http_head = 8192;
constexpr int call_patience_ms = 20'000;
constexpr qsizetype most_callers = 32;

void answer_call(QTcpSocket& socket, const QByteArray& status, const QByteArray& body = "") {
  socket.write("HTTP/1.0 " + status + "\r\nContent-Type: text/xml\r\nContent-Length: " +
               QByteArray::number(body.size()) + "\r\nConnection: close\r\n\r\n" + body);
  socket.disconnectFromHost();
}

}  // namespace

RpcListener::RpcListener(std::function<void(const RpcMessage&)> take)
    : take_(std::move(take)), path_('/' + QUuid::createUuid().toByteArray(QUuid::Id128)) {
  if (!server_.listen(QHostAddress::LocalHost))
    throw Error("cannot listen for messages: " + server_.errorString().toStdString());
  connect(&server_, &QTcpServer::newConnection, this, [this] {
    while (QTcpSocket* socket = server_.nextPendingConnection()) {
      socket->setReadBufferSize(longest_http_head + most_rpc_bytes);
      connect(socket, &QTcpSocket::readyRead, this, [this, socket] { serve(*socket); });
      connect(socket, &QTcpSocket::disconnected, socket, &QObject::deleteLater);
      QTimer::singleShot(server_.children().size() > most_callers ? 0 : call_patience_ms, socket,
                         &QObject::deleteLater);
    }
  });
}

QString RpcListener::url() const {
  return QString("http://127.0.0.1:%1%2").arg(server_.serverPort()).arg(path_);
}

void RpcListener::serve(QTcpSocket& socket) {
  if (socket.state() != QAbstractSocket::ConnectedState) return;
  const QByteArray start = socket.peek(longest_http_head);
  const qsizetype head = start.indexOf("\r\n\r\n") + 4;
  if (head < 4 && start.size() < longest_http_head) return;
  if (head < 4 || !start.startsWith("POST " + path_ + ' '))
    return answer_call(socket, "404 Not Found");
  const qint64 length = QRegularExpression(R"(\ncontent-length:\s*(\d+))")
                            .match(QString::fromLatin1(start.left(head).toLower()))
                            .captured(1)
                            .toLongLong();
  if (length <= 0 || length > most_rpc_bytes) return answer_call(socket, "413 Content Too Large");
  if (socket.bytesAvailable() < head + length) return;
  socket.skip(head);
  RpcMessage call;
  try {
    call = rpc_message_in(socket.read(length));
  } catch (const Error&) {
    return answer_call(socket, "400 Bad Request");
  }
  answer_call(socket, "200 OK", rpc_text({"", {QString()}}));
  QTimer::singleShot(0, this, [this, call] { take_(call); });
}

}  // namespace teravox::gui
