// A session ties together the view, the cube that it shows and the service that holds the cube.
// Panels edit the view, and redraw when it changes.
#pragma once

#include <QObject>
#include <optional>

#include "common/performance/machine.hpp"
#include "common/protocol/operations/stats.pb.h"
#include "viewer/gui/model/requests.hpp"
#include "viewer/gui/service/service_client.hpp"

namespace teravox::gui {

/// A live edit is one of a rapid series, as during a drag. A settled edit stands alone.
enum class Pace : std::uint8_t { settled, live };

template <class Reply>
Reply parsed(const wire::Reply& envelope) {
  Reply reply;
  if (!reply.ParseFromString(envelope.body())) throw Error("the service sent a malformed reply");
  return reply;
}

class Session : public QObject {
  Q_OBJECT

 public:
  Session();

  [[nodiscard]] ServiceClient& client() { return client_; }
  /// Closes the cube too, since another service has other files.
  void connect_to(const ServiceTarget& target);

  /// Shows a view's cube as soon as the service is connected. `box` is a crop in any units.
  void open(ViewState state, const std::vector<wire::Bounds>& box = {});
  /// Opens a cube with the default view, but keeps the colour map.
  void open_cube(const std::string& path);
  /// Switches between the file and its derived cubes.
  void show(const std::string& derived_name);
  void smooth(const Recipe& recipe);
  void use_function(const TransferFunction& function);
  /// Requests every result again, for example after the user has cancelled.
  void reload();

  [[nodiscard]] const ViewState& state() const { return state_; }
  void edit(const std::function<void(ViewState&)>& change, Pace pace = Pace::settled);
  /// Returns the pace of the edit for which changed() is being emitted.
  [[nodiscard]] Pace pace() const { return pace_; }

  /// Returns null until the cube's header has arrived.
  [[nodiscard]] const std::shared_ptr<const CubeFacts>& facts() const { return facts_; }
  [[nodiscard]] std::optional<View> view() const;
  /// Returns nothing until the service has loaded the voxels, so that no panel causes its own load.
  [[nodiscard]] std::optional<View> loaded_view() const;
  /// This is like loaded_view(), but a large cube has one at once. Use it for requests that the
  /// service answers while it reads the cube: fast frames, slices and spectra.
  [[nodiscard]] std::optional<View> early_view() const;
  /// Returns the file's name without its folder, or the derived cube's name.
  [[nodiscard]] QString cube_name() const;
  /// Returns the cubes that the service held when it was last asked.
  [[nodiscard]] const std::vector<std::string>& held_cubes() const { return held_; }
  /// Returns the service's description of its hardware, for the performance model.
  [[nodiscard]] const Machine& machine() const { return machine_; }
  /// Returns the --server option that a command needs to reach this cube, if it needs one.
  [[nodiscard]] std::string server_option() const;

  /// Sends a single request, and shows the user its warnings or its failure.
  template <class Reply>
  std::uint64_t ask(const google::protobuf::MessageLite& request, const QObject* owner,
                    const std::function<void(const Reply&)>& take,
                    std::function<void(const std::string&)> take_part = nullptr) {
    const auto done = [this, take](const wire::Reply& reply) {
      pass_on_warnings(reply);
      take(parsed<Reply>(reply));
    };
    return client_.call(
        request, owner,
        {done, [this](const Error& error) { report(error); }, std::move(take_part)});
  }
  /// Shows the user an error, unless it is a cancellation or the loss of the service.
  void report(const Error& error);
  /// Runs `work`, and reports what it throws.
  void attempt(const std::function<void()>& work);
  /// Shows the user a reply's warnings. Each is shown only once while a cube is open.
  void pass_on_warnings(const wire::Reply& reply);

  /// The session is not idle while any copy of the returned pointer exists.
  [[nodiscard]] std::shared_ptr<void> hold_busy() const { return busy_; }
  [[nodiscard]] bool is_idle() const {
    return client_.is_connected() && client_.is_idle() && busy_.use_count() == 1;
  }

 Q_SIGNALS:
  void changed();
  /// Earlier results belong to another cube, and must be dropped.
  void cube_replaced();
  /// A cube is being opened, so earlier errors and warnings no longer apply.
  void opened();
  void failed(const QString& message, teravox::Fault fault);
  void warned(const QString& message);
  /// Gives a note for the status bar, such as the name of a file that was written.
  void remarked(const QString& message);
  /// Describes what lies under the cursor.
  void read_out(const QString& text);

 private:
  void begin_opening();
  void avoid_namesakes(const std::map<std::string, std::string>& lineages);
  void rebuild(std::size_t first_recipe);
  void describe();
  void load();
  template <class Reply>
  void open_with(const google::protobuf::MessageLite& request,
                 const std::function<void(const Reply&)>& take);

  ServiceClient client_;
  ViewState state_;
  Pace pace_ = Pace::settled;
  std::shared_ptr<const CubeFacts> facts_;
  std::vector<wire::Bounds> first_box_;
  bool is_described_ = false;  ///< The service now connected has sent the cube's header.
  Box loaded_;
  Box loading_;
  std::uint64_t opening_call_ = 0;
  std::vector<std::string> held_;
  Machine machine_;
  std::vector<std::string> warnings_;
  std::map<std::string, ViewState> as_last_shown_;  ///< The last view of each of the file's cubes.
  std::shared_ptr<void> busy_ = std::make_shared<int>();
};

}  // namespace teravox::gui
