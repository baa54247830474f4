// The noise in each channel.

#include "common/statistics/mini_map.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/panels/curve_plot.hpp"
#include "viewer/gui/panels/panels.hpp"

namespace teravox::gui {
namespace {

class ChannelNoisePanel : public QWidget {
 public:
  explicit ChannelNoisePanel(Session& session)
      : session_(session),
        plot_(
            new CurvePlot(session, "channel_noise",
                          "Interference and bad channels stand out in the noise of each channel.")),
        feed_(session, [this] { take(); }) {
    stack_in(*this,
             {plot_, Binder(session).check(
                         "measure_channel_noise", "Measure the noise in each channel",
                         [](const View& view) { return view.state.shows_channel_noise; },
                         [](ViewState& state, bool on) { state.shows_channel_noise = on; })});
    plot_->watch(feed_);
    offer_csv(*plot_, session, "channel-noise", [this](OutputFile& file) {
      const Curve& curve = plot_->curve();
      Column channels{"channel", "", {}};
      for (Index index = 0; index < std::ssize(curve.values); ++index)
        channels.values.push_back(static_cast<double>(curve.first_channel + index));
      file.write(csv_text({channels, {"sigma", "", curve.values}}));
      file.commit();
    });
    offer_command(*plot_, session, [](const View& view) {
      return command_line(view.channel_noise().value_or(view.mini_map()));
    });
    connect(&session, &Session::changed, this, [this] {
      const std::optional<View> view = session_.loaded_view();
      if (view && !view->channel_noise()) feed_.clear();
      feed_.want(view ? view->channel_noise() : std::nullopt);
    });
  }

 private:
  void take() {
    const auto* result = feed_.result();
    const std::optional<View> view = session_.view();
    if (result == nullptr || !view || result->images.size() < 3)
      return plot_->set_curve(std::nullopt);
    Curve curve{
        {}, "σ", result->reply.unit(), "1.4826 × the MAD of each channel", view->box.begin.z};
    const auto enough =
        static_cast<float>(lesser(enough_values, ceil_div(view->box.strides().z, 2)));
    // A channel with too little data has its neighbours' sigma in the map, and none here.
    const std::vector<float>& sigmas = result->images[0].values;
    for (std::size_t index = 0; index < sigmas.size(); ++index)
      curve.values.push_back(result->images[2].values.at(index) >= enough ? sigmas[index] : blank);
    plot_->set_curve(curve);
  }

  Session& session_;
  CurvePlot* plot_;
  Feed<wire::NoiseRequest, wire::NoiseReply> feed_;
};

}  // namespace

QWidget* make_channel_noise_panel(Workspace& workspace) {
  return new ChannelNoisePanel(workspace.session);
}

}  // namespace teravox::gui
