#include "viewer/gui/output/figures.hpp"

#include <QCoreApplication>
#include <QPointer>
#include <QThreadPool>

#include "viewer/figures/paper.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/volume_view.hpp"

namespace teravox::gui {
namespace {

/// A figure of 4 by 3 is then as wide as a journal's page of text.
constexpr double layout_side = 574;

}  // namespace

FigureJob::FigureJob(Workspace& workspace, std::vector<std::string> paths, QSize size,
                     bool overwrite)
    : QObject(&workspace),
      workspace_(workspace),
      paths_(std::move(paths)),
      size_(size),
      overwrite_(overwrite),
      facts_(workspace.session.facts()),
      busy_(workspace.session.hold_busy()) {
  try {
    const std::optional<View> view = workspace.session.loaded_view();
    if (!view) throw Error("no cube is loaded");
    for (const std::string& path : paths_) {
      check_figure_name(path);
      static_cast<void>(OutputFile(path, overwrite));
    }
    request_ = view->frame(size.width(), size.height());
    request_.set_encoding(wire::RenderRequest::ZSTD);
    ask();
  } catch (...) {
    fail(current_error());
  }
}

void FigureJob::cancel() {
  is_cancelled_ = true;
  workspace_.session.client().cancel(call_);
}

void FigureJob::fail(const Error& error) {
  if (error.fault() != Fault::cancelled)
    workspace_.session.report(Error(std::string("The figure was not saved: ") + error.what(),
                                    error.fault() == Fault::usage ? Fault::usage : Fault::refused));
  deleteLater();
}

void FigureJob::ask() {
  if (is_cancelled_) return deleteLater();
  call_ = workspace_.session.client().call(
      request_, this,
      {[this](const wire::Reply& reply) { write(parsed<wire::RenderReply>(reply)); },
       [this](const Error& error) { fail(error); }});
}

void FigureJob::write(const wire::RenderReply& reply) {
  const Frame frame(request_, reply, facts_->box());
  if (!scene_) scene_ = scene_of(workspace_, frame, false);
  if (!scene_ || scene_->facts != facts_) throw Error("the cube was closed");
  scene_->frame = frame;
  *request_.mutable_display() = reply.display();
  request_.mutable_camera()->set_azimuth_deg(request_.camera().azimuth_deg() +
                                             360.0 / static_cast<double>(paths_.size()));
  const auto next = [job = QPointer(this)](const std::optional<Error>& failure) {
    if (!job) return;
    if (failure) return job->fail(*failure);
    Q_EMIT job->progressed(static_cast<double>(++job->written_) /
                           static_cast<double>(job->paths_.size()));
    if (job->written_ < job->paths_.size()) return job->ask();
    announce_saved(job->workspace_.session, job->paths_.back());
    job->deleteLater();
  };
  const QSizeF layout = QSizeF(size_) * layout_side / std::min(size_.width(), size_.height());
  QThreadPool::globalInstance()->start([next, scene = *scene_, path = paths_[written_],
                                        size = size_, layout, overwrite = overwrite_] {
    std::optional<Error> failure;
    try {
      write_figure(path, overwrite, volume_figure(scene, layout), size);
    } catch (...) {
      failure = current_error();
    }
    QMetaObject::invokeMethod(
        QCoreApplication::instance(), [next, failure] { next(failure); }, Qt::QueuedConnection);
  });
}

}  // namespace teravox::gui
