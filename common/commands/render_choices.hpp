// The words for a frame's settings, in options and in reports.
#pragma once

#include "common/commands/syntax.hpp"
#include "common/protocol/operations/render.pb.h"
#include "common/rendering/colour_map.hpp"

namespace teravox {

inline Syntax<wire::Display::Stretch> stretch_syntax() {
  using wire::Display;
  return syntax::choice<Display::Stretch>({{"linear", Display::LINEAR},
                                           {"sqrt", Display::SQRT},
                                           {"log", Display::LOG},
                                           {"asinh", Display::ASINH}});
}

inline Syntax<std::string> colour_map_syntax() {
  Options::Choices<std::string> maps;
  for (const std::string& name : ColourMap::names()) maps.emplace_back(name, name);
  return syntax::choice(maps);
}

inline Syntax<wire::RenderRequest::Quality> quality_syntax() {
  using wire::RenderRequest;
  return syntax::choice<RenderRequest::Quality>(
      {{"exact", RenderRequest::EXACT}, {"fast", RenderRequest::FAST}});
}

inline Syntax<wire::RenderRequest::Compositor> compositor_syntax() {
  using wire::RenderRequest;
  return syntax::choice<RenderRequest::Compositor>({{"auto", RenderRequest::AUTO},
                                                    {"server", RenderRequest::SERVER},
                                                    {"direct-send", RenderRequest::DIRECT_SEND},
                                                    {"binary-swap", RenderRequest::BINARY_SWAP},
                                                    {"smc-bs", RenderRequest::SMC_BS},
                                                    {"bs-bt", RenderRequest::BS_BT}});
}

}  // namespace teravox
