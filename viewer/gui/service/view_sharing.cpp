#include "viewer/gui/service/view_sharing.hpp"

#include "viewer/gui/model/view_file.hpp"

namespace teravox::gui {

ViewSharing::ViewSharing(Session& session, OpenCubes& cubes)
    : session_(session), cubes_(cubes), feed_(session, [] {}) {
  connect(&session, &Session::changed, this, &ViewSharing::publish);
  connect(&session.client(), &ServiceClient::connected, this, [this] { await(0); });
}

void ViewSharing::share_as(const std::string& name) {
  if (!name.empty()) follow("");
  if (!shared_.empty() && name.empty()) {
    wire::ShareViewRequest end;
    end.set_name(shared_);
    feed_.want(end, Pace::live);
  }
  shared_ = name;
  publish();
  Q_EMIT changed();
}

void ViewSharing::follow(const std::string& name) {
  if (!name.empty()) share_as("");
  followed_ = name;
  await(0);
  Q_EMIT changed();
}

void ViewSharing::publish() {
  if (shared_.empty()) return;
  if (!session_.loaded_view()) return feed_.want(std::nullopt);
  session_.attempt([this] {
    wire::ShareViewRequest request;
    request.set_name(shared_);
    request.set_view(view_text(cubes_.whole()));
    feed_.want(request, Pace::live);
  });
}

void ViewSharing::await(std::uint64_t known_revision) {
  session_.client().cancel(call_);
  if (followed_.empty()) return;
  wire::FollowViewRequest request;
  request.set_name(followed_);
  request.set_known_revision(known_revision);
  const auto done = [this](const wire::Reply& envelope) {
    const auto reply = parsed<wire::FollowViewReply>(envelope);
    cubes_.restore(view_from_text(reply.view()), Pace::live);
    await(reply.revision());
  };
  const auto failed = [this](const Error& error) {
    if (error.fault() == Fault::cancelled || error.fault() == Fault::unreachable) return;
    follow("");
    Q_EMIT session_.warned("Following has ended: " + shown(error.what()));
  };
  call_ = session_.client().call(request, this,
                                 {.done = done, .failed = failed, .is_background = true});
}

}  // namespace teravox::gui
