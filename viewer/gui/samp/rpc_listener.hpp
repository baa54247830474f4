// Takes XML-RPC calls over HTTP, from this computer only, at an address that is hard to guess.
#pragma once

#include <QTcpServer>
#include <functional>

#include "viewer/gui/samp/xml_rpc.hpp"

namespace teravox::gui {

/// This has room for a list of a million rows.
inline constexpr qint64 most_rpc_bytes = 64'000'000;

class RpcListener : public QObject {
 public:
  /// Every call is answered with empty text, and then given to `take`. Throws if it cannot listen.
  explicit RpcListener(std::function<void(const RpcMessage&)> take);

  [[nodiscard]] QString url() const;

 private:
  void serve(QTcpSocket& socket);

  std::function<void(const RpcMessage&)> take_;
  QByteArray path_;
  QTcpServer server_;
};

}  // namespace teravox::gui
