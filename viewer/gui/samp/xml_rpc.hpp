// The part of XML-RPC that SAMP uses. Its values are only text, lists and maps.
#pragma once

#include <QVariant>

namespace teravox::gui {

struct RpcMessage {
  QString method;  ///< This is empty in a response.
  QVariantList values;
};

/// Writes a call, or a response if the message has no method.
QByteArray rpc_text(const RpcMessage& message);
/// Throws for text that is no message or is nested too deeply, and for a response that is a fault.
RpcMessage rpc_message_in(const QByteArray& text);

}  // namespace teravox::gui
