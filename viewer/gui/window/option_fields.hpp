// Makes a field for each of a command's options, from its table.
#pragma once

#include <QWidget>

#include "viewer/gui/model/recipes.hpp"

namespace teravox::gui {

class OptionFields : public QWidget {
 public:
  /// `cubes` are offered where an option names a cube. `edited` is called after each change.
  OptionFields(const OptionList& table, const QStringList& cubes,
               const std::function<void()>& edited);

  /// Returns the options that the user has filled in.
  [[nodiscard]] std::vector<GivenOption> given() const;

 private:
  struct Field {
    const Option* option;
    std::function<std::optional<QString>()> value;
  };

  QWidget* add_field(const OptionList& table, const Option& option, const QStringList& cubes,
                     const std::function<void()>& edited);

  std::vector<Field> fields_;
};

}  // namespace teravox::gui
