#include "viewer/gui/service/history.hpp"

#include <QCoreApplication>
#include <QKeyEvent>

namespace teravox::gui {

History::History(Session& session, OpenCubes& cubes) : cubes_(cubes) {
  QCoreApplication::instance()->installEventFilter(this);
  connect(&session, &Session::changed, this, &History::note);
  connect(&cubes, &OpenCubes::changed, this, &History::note);
  connect(&session, &Session::service_replaced, this, [this] {
    past_.clear();
    future_.clear();
    present_ = {};
    Q_EMIT changed();
  });
}

bool History::eventFilter(QObject* /*watched*/, QEvent* event) {
  const QEvent::Type type = event->type();
  const bool is_key = type == QEvent::KeyPress || type == QEvent::ShortcutOverride;
  if (!is_key && type != QEvent::MouseButtonPress && type != QEvent::Wheel && type != QEvent::Drop)
    return false;
  // Ctrl comes down before Z does, and an edit in between must not become the step to undo.
  if (const int key = is_key ? static_cast<QKeyEvent*>(event)->key() : 0;
      key >= Qt::Key_Shift && key <= Qt::Key_Alt)
    return false;
  const bool goes_on = is_key ? static_cast<QKeyEvent*>(event)->isAutoRepeat()
                              : type == QEvent::Wheel && last_input_ == type;
  starts_step_ = starts_step_ || !goes_on;
  last_input_ = type;
  return false;
}

void History::note() {
  constexpr std::size_t most_steps = 200;
  WholeView now = cubes_.whole();
  if (now == present_) return;
  if (std::exchange(starts_step_, false) && !present_.current.file.path.empty()) {
    past_.push_back(present_);
    if (past_.size() > most_steps) past_.pop_front();
    future_.clear();
  }
  present_ = std::move(now);
  Q_EMIT changed();
}

void History::step(std::deque<WholeView>& from, std::deque<WholeView>& to) {
  if (from.empty()) return;
  const WholeView wanted = from.back();
  from.pop_back();
  to.push_back(std::exchange(present_, wanted));
  starts_step_ = false;
  cubes_.restore(wanted);
  Q_EMIT changed();
}

}  // namespace teravox::gui
