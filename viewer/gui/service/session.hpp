// The view, the cube that it shows and the service that holds it. Panels edit the view, and redraw
// when it changes.
#pragma once

#include <QObject>
#include <optional>

#include "common/performance/machine.hpp"
#include "common/protocol/operations/stats.pb.h"
#include "viewer/gui/model/requests.hpp"
#include "viewer/gui/service/service_client.hpp"

namespace teravox::gui {

/// A live edit is one of a stream, as while dragging.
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
  /// The cube is closed, since another service has other files.
  void connect_to(const ServiceTarget& target);

  /// Shows a view's cube, once connected. `box` is a crop in any units.
  void open(ViewState state, const std::vector<wire::Bounds>& box = {});
  /// With a fresh view.
  void open_cube(const std::string& path);
  /// Switches between the file and its derived cubes.
  void show(const std::string& derived_name);
  void smooth(const Recipe& recipe);
  void use_function(const TransferFunction& function);
  /// Asks for everything again, as after a cancellation.
  void reload();

  [[nodiscard]] const ViewState& state() const { return state_; }
  void edit(const std::function<void(ViewState&)>& change, Pace pace = Pace::settled);
  /// Of the edit being announced.
  [[nodiscard]] Pace pace() const { return pace_; }

  /// Null until the header has come.
  [[nodiscard]] const std::shared_ptr<const CubeFacts>& facts() const { return facts_; }
  [[nodiscard]] std::optional<View> view() const;
  /// Nothing until the service holds the voxels too, so that no panel makes it load its own part.
  [[nodiscard]] std::optional<View> loaded_view() const;
  /// The file's or derived cube's short name.
  [[nodiscard]] QString cube_name() const;
  /// The cubes that the service held when last asked.
  [[nodiscard]] const std::vector<std::string>& held_cubes() const { return held_; }
  /// As the service describes itself to the performance model.
  [[nodiscard]] const Machine& machine() const { return machine_; }
  /// What a command needs in order to reach this session's cube.
  [[nodiscard]] std::string server_option() const;

  /// A single request, whose warnings and failure are announced.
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
  /// Announces an error, unless it is a cancellation or the loss of the service.
  void report(const Error& error);
  /// Runs `work`, and reports what it throws.
  void attempt(const std::function<void()>& work);
  /// Each is announced once for a cube.
  void pass_on_warnings(const wire::Reply& reply);

  /// While a copy of this lives, the session is not idle.
  [[nodiscard]] std::shared_ptr<void> hold_busy() const { return busy_; }
  [[nodiscard]] bool is_idle() const {
    return client_.is_connected() && client_.is_idle() && busy_.use_count() == 1;
  }

 Q_SIGNALS:
  void changed();
  /// Results so far are of another cube.
  void cube_replaced();
  /// What was said of an earlier cube no longer holds.
  void opened();
  void failed(const QString& message, teravox::Fault fault);
  void warned(const QString& message);
  /// A passing remark, such as the name of a file that was written.
  void remarked(const QString& message);
  /// What lies under the cursor.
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
  bool is_described_ = false;  ///< By the service now connected.
  Box loaded_;
  Box loading_;
  std::uint64_t opening_call_ = 0;
  std::vector<std::string> held_;
  Machine machine_;
  std::vector<std::string> warnings_;
  std::map<std::string, ViewState> as_last_shown_;  ///< For each of the file's cubes.
  std::shared_ptr<void> busy_ = std::make_shared<int>();
};

}  // namespace teravox::gui
