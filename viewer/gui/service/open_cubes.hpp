// Keeps every open cube with its own settings. One of them is shown, in the window's session.
#pragma once

#include <map>

#include "viewer/gui/service/levels.hpp"

namespace teravox::gui {

class OpenCubes : public QObject {
  Q_OBJECT

 public:
  OpenCubes(Session& session, const Levels& levels);

  [[nodiscard]] WholeView whole() const { return {session_.state(), others_}; }
  /// Returns the cubes in the order in which they were opened. An edit invalidates the pointers.
  [[nodiscard]] std::vector<const ViewState*> all() const;
  /// Replaces every open cube. `box` is a crop of the one that is shown, in any units.
  void open(const WholeView& view, const std::vector<wire::Bounds>& box = {});
  /// This is like open(), but keeps the results on the screen if the same cube is shown.
  void restore(const WholeView& view, Pace pace = Pace::settled);

  /// Opens a cube and shows it. If it cannot be read, the cube that is shown stays.
  void open_file(const std::string& path);
  /// Opens a cube without showing it, and gives `then` its id.
  void open_aside(const std::string& path, const std::function<void(Index id)>& then);
  /// Shows the file of the cube that is shown, or one of its recipes' cubes.
  void show_relative(const std::string& derived_name);
  void show(Index id);
  void close_shown();

  /// Returns a name for a derived cube that nothing has yet, such as @smooth1.
  [[nodiscard]] std::string free_name(const std::string& stem) const;
  /// Makes a derived cube from the one that is shown, and shows it. Throws if the recipe's name or
  /// options are wrong. `ended` gets the service's refusal, or nothing.
  std::uint64_t derive(const Recipe& recipe,
                       const std::function<void(const std::optional<Error>&)>& ended = nullptr);

  /// Describes the cube that is shown, or another that its settings draw on.
  struct Described {
    View view;
    SharedFacts facts;
    const Levels& levels;
  };
  /// Returns nothing until the cube has been loaded. The result must not be kept.
  [[nodiscard]] std::optional<Described> described(Index id) const;

 Q_SIGNALS:
  /// This is emitted when the list changes, or more is known of a cube other than the one shown.
  void changed();
  void file_opened(const std::string& path);

 private:
  struct Companion {
    explicit Companion(ServiceClient& client) : session(client) {}

    Session session;
    Levels levels{session};
    ViewState as_opened;
  };

  [[nodiscard]] Index next_id() const;
  [[nodiscard]] const ViewState* find(const CubeName& file, const std::string& derived_name) const;
  [[nodiscard]] bool is_taken(const std::string& derived_name) const;
  void require_room() const;
  void switch_to(ViewState next, bool keeps_shown = true);
  void open_companions();

  Session& session_;
  const Levels& levels_;
  std::vector<ViewState> others_;  ///< The one that was shown last is at the back.
  std::map<Index, std::unique_ptr<Companion>> companions_;
};

}  // namespace teravox::gui
