// The FITS header, with a filter, under the controls that choose within the file and correct it.

#include <QFontDatabase>
#include <QLineEdit>
#include <QPlainTextEdit>

#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/file_controls.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {

QWidget* make_header_panel(Workspace& workspace) {
  auto* filter = new QLineEdit;
  filter->setObjectName("header_filter");
  filter->setPlaceholderText("Show only the cards with this text");
  filter->setClearButtonEnabled(true);
  auto* text = new QPlainTextEdit;
  text->setObjectName("header");
  text->setReadOnly(true);
  text->setLineWrapMode(QPlainTextEdit::NoWrap);
  text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  const auto shown_facts = std::make_shared<std::shared_ptr<const CubeFacts>>();
  const auto fill = [=] {
    QStringList lines;
    const HeaderCards header(*shown_facts ? (*shown_facts)->header().cards() : "");
    for (const std::string_view card : header.cards())
      lines << shown(std::string(card.substr(0, card.find_last_not_of(' ') + 1)));
    text->setPlainText(lines.filter(filter->text(), Qt::CaseInsensitive).join('\n'));
  };
  QObject::connect(filter, &QLineEdit::textChanged, text, fill);
  QObject::connect(&workspace.session, &Session::changed, text, [=, &session = workspace.session] {
    if (std::exchange(*shown_facts, session.facts()) != session.facts()) fill();
  });
  auto* panel = new QWidget;
  stack_in(*panel, {make_file_controls(workspace.session), filter, text});
  return panel;
}

}  // namespace teravox::gui
