// Veils a picture that no longer answers what the user has asked for.
#pragma once

#include <QPainter>
#include <QTimer>
#include <QWidget>
#include <set>

#include "viewer/figures/plot_content.hpp"
#include "viewer/gui/service/feed.hpp"

namespace teravox::gui {

class StaleMark : public QObject {
 public:
  explicit StaleMark(QWidget& widget) : widget_(widget) {
    grace_.setSingleShot(true);
    connect(&grace_, &QTimer::timeout, this, [this] { widget_.update(); });
  }

  void watch(const AnyFeed& feed) {
    connect(&feed, &AnyFeed::moved_on, this,
            [this, &feed](bool stale, bool busy, bool has_arrived) {
              // While results keep coming, as in a drag, a veil would only flicker.
              constexpr int grace_ms = 350;
              if (stale && (!is_stale() || has_arrived)) grace_.start(grace_ms);
              stale_.erase(&feed);
              if (stale) stale_.insert(&feed);
              if (stale) is_busy_ = busy;
              if (!grace_.isActive()) widget_.update();
            });
  }

  [[nodiscard]] bool is_stale() const { return !stale_.empty(); }

  void paint(QPainter& painter) const {
    if (!is_stale() || grace_.isActive()) return;
    QColor veil = widget_.palette().base().color();
    veil.setAlpha(150);
    painter.fillRect(widget_.rect(), veil);
    const QString text = is_busy_ ? "Updating…" : "Out of date";
    QRect badge = painter.fontMetrics().boundingRect(text).adjusted(-8, -3, 8, 3);
    badge.moveCenter(widget_.rect().center());
    painter.fillRect(badge, ink::noise);
    painter.setPen(Qt::black);
    painter.drawText(badge, Qt::AlignCenter, text);
  }

 private:
  QWidget& widget_;
  QTimer grace_;
  std::set<const AnyFeed*> stale_;
  bool is_busy_ = false;
};

}  // namespace teravox::gui
