// The body of a message that holds a StepOrder. The arguments come first and the rest after them,
// so that large arguments are not copied on their way into the body or out of it.
#pragma once

#include "common/transport/archive.hpp"
#include "common/transport/transport.hpp"

namespace teravox {

struct OrderEnding {
  UserId user = 0;
  std::size_t name_bytes = 0;
};

/// Packs a step with room for what order_body() adds.
template <class Step>
StepOrder order_with_room(Step& step, UserId user) {
  StepOrder order{Step::name, {}, user};
  Packer measurer(nullptr);
  measurer(step);
  order.arguments.reserve(measurer.size + order.name.size() + sizeof(OrderEnding));
  order.arguments.resize(measurer.size);
  Packer(order.arguments.data())(step);
  return order;
}

inline Bytes order_body(StepOrder order) {
  OrderEnding ending{order.user, order.name.size()};
  const std::size_t start = order.arguments.size();
  order.arguments.reserve(start + ending.name_bytes + sizeof ending);
  order.arguments.resize(start + ending.name_bytes + sizeof ending);
  Packer packer(&order.arguments[start]);
  packer.transfer(order.name.data(), ending.name_bytes);
  packer(ending);
  return std::move(order.arguments);
}

inline StepOrder order_in(Bytes body) {
  const auto take_last = [&body](void* target, std::size_t bytes) {
    if (bytes > body.size()) throw Error("internal error: a message between ranks is too short");
    std::memcpy(target, std::to_address(body.end()) - bytes, bytes);
    body.resize(body.size() - bytes);
  };
  OrderEnding ending;
  take_last(&ending, sizeof ending);
  std::string name(ending.name_bytes, '\0');
  take_last(name.data(), name.size());
  return {std::move(name), std::move(body), ending.user};
}

}  // namespace teravox
