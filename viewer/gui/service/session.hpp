// A session ties together one cube, its settings and the service that holds it. Panels edit the
// settings of the cube that is shown, and redraw when they change.
#pragma once

#include <QObject>
#include <optional>
#include <set>

#include "common/performance/machine.hpp"
#include "common/protocol/operations/stats.pb.h"
#include "viewer/gui/model/requests.hpp"
#include "viewer/gui/service/service_client.hpp"

namespace teravox::gui {

/// A live edit is one of a rapid series, as during a drag. A settled edit stands alone.
enum class Pace : std::uint8_t { settled, live };

/// Stands for a reply whose contents do not matter.
struct AnyReply {
  static bool ParseFromString(const std::string& /*bytes*/) { return true; }
};

template <class Reply>
Reply parsed(const wire::Reply& envelope) {
  Reply reply;
  if (!reply.ParseFromString(envelope.body())) throw Error("the service sent a malformed reply");
  return reply;
}

/// Returns an error's message, with the viewer's controls named in place of the commands' flags.
QString in_viewer_words(const Error& error);
/// Returns the file's name without its folder, or the derived cube's name.
QString name_of(const ViewState& state);

class Session : public QObject {
  Q_OBJECT

 public:
  explicit Session(ServiceClient& client);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() override { client_.cancel(opening_call_); }

  [[nodiscard]] ServiceClient& client() { return client_; }
  /// Closes the cube too, since another service has other files.
  void connect_to(const ServiceTarget& target);

  /// Shows a view's cube as soon as the service is connected. `box` is a crop in any units.
  void open(ViewState state, const std::vector<wire::Bounds>& box = {});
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
  [[nodiscard]] QString cube_name() const { return name_of(state_); }
  /// Says whether a request for the cube's header, or for the derived cubes before it, is running.
  [[nodiscard]] bool is_opening() const { return is_opening_; }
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
    return client_.call(
        request, owner,
        {taking(take), [this](const Error& error) { report(error); }, std::move(take_part)});
  }
  /// Shows the user an error, unless it is a cancellation or the loss of the service.
  void report(const Error& error);
  /// Runs `work`, and reports what it throws.
  void attempt(const std::function<void()>& work);
  /// Returns those of a reply's warnings that the user has not been shown for this file.
  [[nodiscard]] QStringList new_warnings(const wire::Reply& reply) const;
  /// Shows the user those. After reload(), each is shown again.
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
  void service_replaced();
  /// A cube is being opened, so earlier errors and warnings no longer apply.
  void opened();
  void failed(const QString& message, teravox::Fault fault);
  void warned(const QString& message);
  /// Gives a note for the status bar, such as the name of a file that was written.
  void remarked(const QString& message);
  /// Describes what lies under the cursor.
  void read_out(const QString& text);

 private:
  template <class Reply>
  auto taking(const std::function<void(const Reply&)>& take) {
    return [this, take](const wire::Reply& reply) {
      pass_on_warnings(reply);
      take(parsed<Reply>(reply));
    };
  }
  void begin_opening();
  void avoid_namesakes(const std::map<std::string, std::string>& lineages);
  void rebuild();
  void describe();
  void load();
  void describe_step();
  template <class Reply>
  void open_with(const google::protobuf::MessageLite& request,
                 const std::function<void(const Reply&)>& take);

  ServiceClient& client_;
  ViewState state_;
  Pace pace_ = Pace::settled;
  std::shared_ptr<const CubeFacts> facts_;
  std::vector<wire::Bounds> first_box_;
  bool is_described_ = false;  ///< The service now connected has sent the cube's header.
  bool is_opening_ = false;
  Box loaded_;
  Box loading_;
  std::uint64_t opening_call_ = 0;
  Index described_step_ = 0;
  std::uint64_t step_call_ = 0;
  std::vector<std::string> held_;
  Machine machine_;
  std::set<std::pair<std::string, QString>> warnings_;  ///< Each has the path of its file.
  std::shared_ptr<void> busy_ = std::make_shared<int>();
};

}  // namespace teravox::gui
