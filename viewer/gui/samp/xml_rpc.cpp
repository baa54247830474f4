#include "viewer/gui/samp/xml_rpc.hpp"

#include <QXmlStreamReader>
#include <QXmlStreamWriter>

#include "common/base/error.hpp"

namespace teravox::gui {
namespace {

constexpr int deepest_rpc_value = 32;

void write_rpc_value(QXmlStreamWriter& xml, const QVariant& value) {
  xml.writeStartElement("value");
  if (value.typeId() == QMetaType::QVariantMap) {
    xml.writeStartElement("struct");
    const QVariantMap members = value.toMap();
    for (auto member = members.begin(); member != members.end(); ++member) {
      xml.writeStartElement("member");
      xml.writeTextElement("name", member.key());
      write_rpc_value(xml, member.value());
      xml.writeEndElement();
    }
    xml.writeEndElement();
  } else if (value.typeId() == QMetaType::QVariantList) {
    xml.writeStartElement("array");
    xml.writeStartElement("data");
    for (const QVariant& element : value.toList()) write_rpc_value(xml, element);
    xml.writeEndElement();
    xml.writeEndElement();
  } else {
    xml.writeTextElement("string", value.toString());
  }
  xml.writeEndElement();
}

QVariant read_rpc_value(QXmlStreamReader& xml, int depth);

/// Reads what lies within a value.
QVariant read_typed_value(QXmlStreamReader& xml, int depth) {
  if (xml.name() == u"array") {
    QVariantList list;
    while (xml.readNextStartElement()) {
      while (xml.readNextStartElement()) list.push_back(read_rpc_value(xml, depth));
    }
    return list;
  }
  if (xml.name() != u"struct") return xml.readElementText();
  QVariantMap map;
  while (xml.readNextStartElement()) {
    QString name;
    QVariant value;
    while (xml.readNextStartElement()) {
      if (xml.name() == u"name") {
        name = xml.readElementText();
      } else {
        value = read_rpc_value(xml, depth);
      }
    }
    map[name] = value;
  }
  return map;
}

QVariant read_rpc_value(QXmlStreamReader& xml, int depth) {
  if (depth > deepest_rpc_value) throw Error("the message is nested too deeply");
  QString untyped;
  QVariant typed;
  while (!xml.atEnd() && xml.readNext() != QXmlStreamReader::EndElement) {
    if (xml.isCharacters()) untyped += xml.text();
    if (xml.isStartElement()) typed = read_typed_value(xml, depth + 1);
  }
  return typed.isValid() ? typed : untyped;
}

}  // namespace

QByteArray rpc_text(const RpcMessage& message) {
  QByteArray text;
  QXmlStreamWriter xml(&text);
  xml.writeStartDocument();
  xml.writeStartElement(message.method.isEmpty() ? "methodResponse" : "methodCall");
  if (!message.method.isEmpty()) xml.writeTextElement("methodName", message.method);
  xml.writeStartElement("params");
  for (const QVariant& value : message.values) {
    xml.writeStartElement("param");
    write_rpc_value(xml, value);
    xml.writeEndElement();
  }
  xml.writeEndDocument();
  return text;
}

RpcMessage rpc_message_in(const QByteArray& text) {
  QXmlStreamReader xml(text);
  RpcMessage message;
  bool is_fault = false;
  while (!xml.atEnd()) {
    // Entities could make a short text a very long one.
    if (xml.readNext() == QXmlStreamReader::DTD) throw Error("the message has a DTD");
    if (!xml.isStartElement()) continue;
    is_fault = is_fault || xml.name() == u"fault";
    if (xml.name() == u"methodName") {
      message.method = xml.readElementText().trimmed();
    } else if (xml.name() == u"value") {
      message.values.push_back(read_rpc_value(xml, 0));
    }
  }
  if (xml.hasError()) throw Error("the message is not XML-RPC: " + xml.errorString().toStdString());
  if (is_fault)
    throw Error(message.values.value(0).toMap().value("faultString").toString().toStdString());
  return message;
}

}  // namespace teravox::gui
