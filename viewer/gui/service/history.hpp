// Undo and redo. All the edits that follow one click, drag, key or turn of the wheel are one step.
#pragma once

#include <QEvent>
#include <deque>

#include "viewer/gui/service/open_cubes.hpp"

namespace teravox::gui {

class History : public QObject {
  Q_OBJECT

 public:
  History(Session& session, OpenCubes& cubes);

  [[nodiscard]] bool can_undo() const { return !past_.empty(); }
  [[nodiscard]] bool can_redo() const { return !future_.empty(); }
  void undo() { step(past_, future_); }
  void redo() { step(future_, past_); }

 Q_SIGNALS:
  void changed();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void note();
  void step(std::deque<WholeView>& from, std::deque<WholeView>& to);

  OpenCubes& cubes_;
  WholeView present_;
  std::deque<WholeView> past_;  ///< The nearest view is at the back, as it is in the next.
  std::deque<WholeView> future_;
  bool starts_step_ = true;
  QEvent::Type last_input_ = QEvent::None;
};

}  // namespace teravox::gui
