#include "viewer/gui/window/notices.hpp"

#include <QBoxLayout>
#include <QProgressBar>
#include <QShortcut>
#include <QStatusBar>
#include <QToolButton>
#include <cmath>

#include "common/protocol/framing.hpp"
#include "viewer/gui/panels/controls.hpp"

namespace teravox::gui {
namespace {

class Notice : public QFrame {
 public:
  Notice(const QString& name, const char* colours) : label_(plain_label(name)) {
    setStyleSheet(QString("QFrame, QToolButton { %1; border: none }").arg(colours));
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* dismiss = new QToolButton;
    dismiss->setObjectName(name + "_dismiss");
    dismiss->setText("×");
    dismiss->setToolTip("Dismiss");
    connect(dismiss, &QToolButton::clicked, this, [this] { say(""); });
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 2, 2, 2);
    row->addWidget(label_, 1);
    row->addWidget(dismiss, 0, Qt::AlignTop);
    hide();
  }

  void say(const QString& text) {
    label_->setText(text);
    setVisible(!text.isEmpty());
  }
  /// Keeps the newest three.
  void add(const QString& text) {
    QStringList lines = label_->text().split('\n', Qt::SkipEmptyParts);
    lines.removeAll(text);
    say((lines.mid(std::max<qsizetype>(0, lines.size() - 2)) << text).join('\n'));
  }

 private:
  QLabel* label_;
};

}  // namespace

QWidget* make_notices(Session& session) {
  auto* connection = new Notice("connection_notice", "background: #8c2b2b; color: white");
  auto* error = new Notice("error", "background: #8c2b2b; color: white");
  auto* warning = new Notice("warning", "background: #f0dca0; color: #332a10");
  QObject::connect(&session, &Session::failed, error, &Notice::add);
  QObject::connect(&session, &Session::warned, warning,
                   [warning](const QString& text) { warning->add("Warning: " + text); });
  QObject::connect(&session.client(), &ServiceClient::lost, connection,
                   [connection](const QString& reason) {
                     connection->say("Trying again every second: " + reason);
                   });
  QObject::connect(&session.client(), &ServiceClient::connected, connection,
                   [connection] { connection->say(""); });
  auto* waiting = new Notice("team_notice", "background: #f0dca0; color: #332a10");
  QObject::connect(
      &session.client(), &ServiceClient::progressed, waiting, [waiting](const QString& activity) {
        waiting->say(
            activity == waiting_for_clients
                ? "The service is waiting for clients. The viewer will carry on when they join."
                : "");
      });
  QObject::connect(&session, &Session::opened, error, [=] {
    error->say("");
    warning->say("");
  });
  auto* all = new QWidget;
  stack_in(*all, {connection, waiting, error, warning});
  all->layout()->setContentsMargins({});
  all->layout()->setSpacing(1);
  return all;
}

StatusLine::StatusLine(QMainWindow& window, Workspace& workspace) : QObject(&window) {
  Session& session = workspace.session;
  QLabel* read_out = plain_label("read_out");
  read_out->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  read_out->setContentsMargins(4, 0, 0, 0);
  connect(&session, &Session::read_out, read_out, &QLabel::setText);
  connect(&session, &Session::remarked, read_out, &QLabel::setText);

  auto* bar = new QProgressBar;
  bar->setObjectName("progress");
  bar->setFixedSize(220, window.fontMetrics().height() + 2);
  QPushButton* cancel = button("cancel", "Cancel", [this, &session] {
    session.client().cancel_all();
    Q_EMIT cancelled();
    Q_EMIT session.remarked("Cancelled. F5 asks for everything again.");
  });
  new QShortcut(Qt::Key_Escape, &window, [cancel, &workspace] {
    cancel->isVisible() && workspace.tool() == Tool::pointer ? cancel->click()
                                                             : workspace.take_up(Tool::pointer);
  });
  cancel->setFixedHeight(bar->height());
  QWidget* progress = row_of({bar, cancel});
  const auto show = [=](const QString& activity, double fraction) {
    bar->setFormat(activity + " %p%");
    bar->setValue(static_cast<int>(std::lround(100 * fraction)));
    progress->setVisible(!activity.isEmpty());
  };
  connect(&session.client(), &ServiceClient::progressed, bar, show);
  connect(this, &StatusLine::show_work, bar, show);

  QLabel* service = plain_label("service_status", "Not connected");
  connect(&session.client(), &ServiceClient::answered, service,
          [service](const QString& backend, int clients) {
            service->setText(clients == 0 ? "No clients"
                                          : QString("%1 %2 client%3")
                                                .arg(clients)
                                                .arg(backend.toUpper(), clients == 1 ? "" : "s"));
          });
  connect(&session.client(), &ServiceClient::lost, service,
          [service] { service->setText("Not connected"); });
  QLabel* rate = plain_label("frame_rate");
  rate->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  rate->setMinimumWidth(window.fontMetrics().horizontalAdvance("8888 frames/s"));
  connect(&workspace.frames, &FrameFeed::arrived, rate, [rate, &frames = workspace.frames] {
    const double per_second = frames.frames_per_second();
    rate->setText(frames.frame()
                      ? QString::number(per_second, 'f', per_second < 10 ? 1 : 0) + " frames/s"
                      : "");
  });
  QLabel* shared = plain_label("sharing");
  connect(&workspace.sharing, &ViewSharing::changed, shared,
          [shared, &sharing = workspace.sharing] {
            shared->setText(
                sharing.shared_name().empty() ? "" : "Shared as " + shown(sharing.shared_name()));
            if (!sharing.followed_name().empty())
              shared->setText("Following " + shown(sharing.followed_name()));
          });
  window.statusBar()->addWidget(read_out, 1);
  for (QWidget* part : std::initializer_list<QWidget*>{progress, shared, service, rate})
    window.statusBar()->addPermanentWidget(part);
  progress->hide();
}

}  // namespace teravox::gui
