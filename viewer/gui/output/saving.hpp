// Asks where to save, writes whole files, and gives plots their Save and Copy actions.
#pragma once

#include "common/commands/option_table.hpp"
#include "common/formats/tables/table.hpp"
#include "common/host/output_file.hpp"
#include "viewer/figures/figure_file.hpp"
#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

/// These return an empty path if the user cancels. ask_to_save() asks for confirmation before it
/// returns the path of an existing file.
std::string ask_to_open(QWidget& parent, const QString& title, const QString& filter);
std::string ask_to_save(QWidget& parent, const QString& title, const QString& suggestion,
                        const QString& filter);
/// Returns a file name of the form CUBE-WHAT.EXTENSION.
QString suggested_name(const Session& session, const QString& what, const QString& extension);

void announce_saved(Session& session, const std::string& path);
/// Does nothing with an empty path.
void save_text(Session& session, const std::string& path, const std::string& text);

/// Writes a request's images to a file as they arrive, and then calls `done` unless `owner` has
/// gone. A failure goes to `failed` if there is one, and otherwise to the user.
std::uint64_t write_fits(Session& session, const std::string& path,
                         const google::protobuf::MessageLite& request, const QObject* owner,
                         const std::function<void()>& done,
                         const std::function<void(const Error&)>& failed = nullptr);
/// Asks for a file name first.
void save_fits(QWidget& parent, Session& session, const QString& what,
               const google::protobuf::MessageLite& request);

void copy_command(Session& session, const std::string& command);

/// Returns what a plot shows, set on paper one column wide. The plot must have a scene.
Figure figure_of(const Plot& plot);

// The functions below add actions to a plot's menu. The window's menus find them by this property.
inline constexpr const char* menu_property = "menu";

void offer_picture(Plot& plot, Session& session, const QString& what);
/// `write` is called only while the plot shows something, and must commit the file.
void offer_csv(Plot& plot, Session& session, const QString& what,
               const std::function<void(OutputFile&)>& write);
void offer_command(Plot& plot, Session& session,
                   const std::function<std::string(const View&)>& command);
void offer_fits(Plot& plot, Session& session, const QString& what,
                const std::function<void(const View&)>& save);

/// Adds the actions of an image plot. `request_of(view)` returns the whole image's request, if any.
template <class RequestOf>
void offer_request(Plot& plot, Session& session, const QString& what, RequestOf request_of) {
  offer_fits(plot, session, what, [=, &plot, &session](const View& view) {
    if (const auto request = request_of(view)) save_fits(plot, session, what, *request);
  });
  offer_command(plot, session, [=](const View& view) {
    const auto request = request_of(view);
    return request ? command_line(*request) : "";
  });
}

}  // namespace teravox::gui
