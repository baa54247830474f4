// Holds the sources found in the cube, a catalogue to compare them with, and their matches.
#pragma once

#include <QThreadPool>
#include <map>

#include "viewer/figures/marks.hpp"
#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

class Sources : public QObject {
  Q_OBJECT

 public:
  explicit Sources(Session& session);

  /// Searches the cropped cube, with the same noise settings as the sigma clip.
  /// Without a threshold, the search is the automatic one.
  void find(std::optional<double> threshold);
  /// Reads a file on this computer. `convention` is as for place_catalogue().
  void load_catalogue(const std::string& path, const std::string& convention);
  void match(double radius_arcsec);
  /// Centres the view on a source, and shows its spectrum and its moment map.
  void visit(Index row);

  /// The table is empty until a search has finished.
  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] const std::string& command() const { return command_; }
  [[nodiscard]] const std::shared_ptr<const Marks>& marks() const { return marks_; }
  [[nodiscard]] const QString& search_summary() const { return search_summary_; }
  [[nodiscard]] QString catalogue_summary() const { return catalogue_.summary + match_summary_; }

 Q_SIGNALS:
  void changed();

 private:
  void forget();
  void drop_counterparts();
  void add_counterparts(const Table& pairs);
  void announce();

  Session& session_;
  Table table_;
  std::string command_;
  PlacedCatalogue catalogue_;
  std::shared_ptr<const Marks> marks_ = std::make_shared<Marks>();
  QString search_summary_;
  QString match_summary_;
  std::uint64_t search_call_ = 0;
  std::uint64_t match_call_ = 0;
  int edition_ = 0;  ///< This counts changes to the table and catalogue, to detect stale matches.
  QThreadPool readers_;  ///< This is declared last, so that its threads end first.
};

}  // namespace teravox::gui
