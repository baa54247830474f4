#include "viewer/gui/service/other_plane.hpp"

#include "viewer/drawing/pixel_mapping.hpp"
#include "viewer/figures/scenes.hpp"

namespace teravox::gui {
namespace {

constexpr Index longest_other_moment = 2048;

/// Returns the other cube's channels whose velocities lie among those of the shown cube's line.
Range matching_channels(const View& view, const View& other) {
  Range matched{other.box.end.z, other.box.begin.z};
  for (Index channel = other.box.begin.z; channel < other.box.end.z; ++channel) {
    const auto place = matching_channel(other.facts.header(), channel, view.facts.header());
    if (place && view.line_channels.contains(*place))
      matched = {lesser(matched.begin, channel), channel + 1};
  }
  if (matched.size() <= 0) throw Error("it has no channel at these velocities");
  return matched;
}

}  // namespace

OtherPlane::OtherPlane(Session& session, const OpenCubes& cubes, std::function<void()> arrived)
    : session_(session),
      cubes_(cubes),
      arrived_(std::move(arrived)),
      slices_(
          session, [this] { take(); }, Manner::is_silent),
      moments_(session, [this] { take(); }, Manner::is_silent) {
  connect(&slices_, &AnyFeed::moved_on, this, &AnyFeed::moved_on);
  connect(&moments_, &AnyFeed::moved_on, this, &AnyFeed::moved_on);
}

void OtherPlane::want(const std::optional<Wish>& wish) {
  const std::optional<View> view = session_.loaded_view();
  const auto other = wish ? cubes_.described(wish->cube) : std::nullopt;
  const QString before = std::exchange(problem_, "");
  const auto drop = [this] {
    slices_.clear();
    moments_.clear();
  };
  if (!view || !other || std::exchange(cube_, wish->cube) != wish->cube) drop();
  try {
    if (view && other) ask(*wish, *view, other->view);
  } catch (const Error& error) {
    problem_ = name_of(other->view.state) + ": " + in_viewer_words(error);
    drop();
  }
  if (problem_ != before) arrived_();
}

void OtherPlane::ask(const Wish& wish, const View& view, const View& other) {
  const Box part =
      PixelMapping(view.facts.header(), other.facts.header()).covering(wish.part, other.box);
  if (part.empty()) throw Error("it does not cover this part of the sky");
  const bool is_cube = !other.facts.is_image();
  if (is_cube && (wish.moment || view.facts.is_image())) {
    wire::MomentRequest request =
        other.moment(wish.moment.value_or(0),
                     view.facts.is_image() ? other.line_channels : matching_channels(view, other));
    request.set_longest_side(longest_other_moment);
    slices_.clear();
    return moments_.want(request);
  }
  const std::optional<Index> channel =
      is_cube ? matching_channel(view.facts.header(), view.crosshair.z, other.facts.header())
              : other.box.begin.z;
  if (!channel || !other.box.along(z_axis).contains(*channel))
    throw Error("it has no channel at this velocity");
  const Voxel shape = part.shape();
  const Index bin = clamped(static_cast<Index>(static_cast<double>(shape.x) / wish.pixels),
                            Index{1}, lesser(shape.x, shape.y));
  wire::SliceRequest request = other.slice(z_axis, part, {bin, bin, 1});
  request.mutable_index()->set_value(static_cast<double>(*channel));
  moments_.clear();
  slices_.want(request, Pace::live);
}

void OtherPlane::take() {
  plane_.reset();
  const auto other = cubes_.described(cube_);
  const auto adopt = [&](const auto& result, Index bin) -> Plane& {
    const Image& image = result.images.at(0);
    const Voxel first = box_of(result.request.cube(), other->facts->box()).begin;
    const auto faces = [&](int axis) {
      return faces_of({first[axis], first[axis] + bin * image.shape.at(axis)});
    };
    return plane_.emplace(
        Plane{{image.values, image.shape.at(0), image.shape.at(1), faces(x_axis), faces(y_axis)},
              other->facts,
              std::nullopt,
              first.z,
              name_of(other->view.state),
              image.cards.text("BUNIT")});
  };
  if (const auto* slice = slices_.result(); other && slice != nullptr) {
    Plane& plane = adopt(*slice, slice->request.bin(0));
    plane.channel = slice->reply.index();
    if (!other->facts->is_image())
      plane.title += "   " + other->facts->spectral_text(static_cast<double>(plane.channel),
                                                         other->view.spectral_type);
  } else if (const auto* moment = moments_.result(); other && moment != nullptr) {
    Plane& plane = adopt(*moment, moment->reply.bin());
    plane.moment = moment->request.order();
    plane.title += "   " + moment_title(moment->request, moment->reply);
  }
  // Rest frames are never converted, and differ by tens of km/s.
  if (const SharedFacts& own = session_.facts(); plane_ && own && !own->is_image()) {
    const std::string& theirs = other->facts->header().frame().specsys();
    if (!other->facts->is_image() && theirs != own->header().frame().specsys())
      plane_->title.prepend("(Rest frames differ)  ");
  }
  arrived_();
}

}  // namespace teravox::gui
