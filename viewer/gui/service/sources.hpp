// Holds the sources found in each open cube, a catalogue to compare them with, and their matches.
#pragma once

#include <QThreadPool>
#include <map>

#include "common/protocol/operations/find.pb.h"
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
  /// `ended` gets the service's refusal, or nothing.
  std::uint64_t find(const wire::FindRequest& request,
                     const std::function<void(const std::optional<Error>&)>& ended);
  /// Reads a file on this computer. `convention` is as for place_catalogue(), and `name` stands for
  /// the file in messages.
  void load_catalogue(const std::string& path, const std::string& convention,
                      const std::string& name = "");
  void match(double radius_arcsec);
  /// Centres the view on a source, and shows its spectrum and its moment map.
  void visit(Index row);
  /// These two mark rows, which count from 0. One catalogue row also takes the crosshair.
  void choose_sources(const std::vector<Index>& rows);
  void choose_catalogue_rows(const std::vector<Index>& rows);

  /// The table is empty until a search has finished.
  [[nodiscard]] const Table& table() const { return found_.table; }
  [[nodiscard]] const std::string& command() const { return found_.command; }
  /// Returns null while the user has the marks hidden.
  [[nodiscard]] std::shared_ptr<const Marks> marks() const {
    return session_.state().shows_marks ? marks_ : nullptr;
  }
  [[nodiscard]] const std::vector<Index>& chosen() const { return chosen_sources_; }
  [[nodiscard]] QString search_summary() const;
  [[nodiscard]] QString catalogue_summary() const {
    return found_.catalogue.summary + found_.match_summary;
  }
  /// These two change whenever the rows do.
  [[nodiscard]] int search_number() const { return found_.search_number; }
  [[nodiscard]] const std::string& catalogue_path() const { return found_.catalogue_path; }

 Q_SIGNALS:
  void changed();
  void choice_changed();

 private:
  struct Found {
    /// The cube had this header. A correction to it, or a new file, would change the numbers.
    std::string header;
    Table table;
    std::string command;
    Box box;
    QString search_summary;
    int search_number = 0;
    PlacedCatalogue catalogue;
    std::string catalogue_path;
    QString match_summary;
  };

  void put_aside();
  void take_up();
  void drop_counterparts();
  void add_counterparts(const Table& pairs);
  void mark();
  void announce();

  Session& session_;
  Found found_;
  std::optional<Index> cube_;  ///< This is the id of the open cube that `found_` belongs to.
  std::map<Index, Found> of_other_cubes_;
  std::vector<Index> chosen_sources_;
  std::vector<Index> chosen_rows_;
  std::shared_ptr<const Marks> marks_ = std::make_shared<Marks>();
  std::uint64_t search_call_ = 0;
  std::uint64_t match_call_ = 0;
  int edition_ = 0;  ///< This counts changes to the table and catalogue, to detect stale matches.
  QThreadPool readers_;  ///< This is declared last, so that its threads end first.
};

}  // namespace teravox::gui
