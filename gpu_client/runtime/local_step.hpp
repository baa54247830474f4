// The half of a step that runs on a client, and how a file under steps/ registers one.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "common/transport/archive.hpp"
#include "gpu_client/runtime/step_context.hpp"

namespace teravox {

/// An exchange is one round of messages. A client sends at most one to each other client.
struct Exchange {
  std::vector<std::pair<int, Bytes>> send;
  std::vector<int> expect;
};

/// Runs in stages with an exchange between them, so that the device thread never waits for a peer.
class LocalStep {
 public:
  using Outcome = std::variant<Exchange, Bytes>;

  LocalStep() = default;
  LocalStep(const LocalStep&) = delete;
  LocalStep& operator=(const LocalStep&) = delete;
  virtual ~LocalStep() = default;

  /// `received` has the messages that the last exchange expected, in that order. Returns the next
  /// exchange, or the step's packed result.
  virtual Outcome advance(const StepContext& context, std::vector<Bytes> received) = 0;
};

/// Interactive steps go ahead of the others, in the order in which they came.
enum class Priority : std::uint8_t { bulk, interactive };

struct StepKind {
  Priority priority;
  std::function<std::unique_ptr<LocalStep>(const Bytes& arguments)> make;
};

/// Returns null if no file registered such a step.
const StepKind* find_step(const std::string& name);

/// Define one at namespace scope for each step.
class StepRegistration {
 public:
  /// Registers a step that exchanges no messages with other clients.
  template <class Step>
  explicit StepRegistration(typename Step::Result (*run)(const StepContext&, const Step&),
                            Priority priority = Priority::bulk) {
    class Single final : public LocalStep {
     public:
      Single(decltype(run) function, Step step) : function_(function), step_(std::move(step)) {}
      Outcome advance(const StepContext& context, std::vector<Bytes> /*received*/) override {
        return pack(function_(context, step_));
      }

     private:
      decltype(run) function_;
      Step step_;
    };
    add(Step::name, {priority, [run](const Bytes& arguments) {
                       return std::make_unique<Single>(run, unpack<Step>(arguments));
                     }});
  }

  /// Registers a LocalStep that is constructed from its `Step`.
  template <class Stages>
  StepRegistration(std::type_identity<Stages> /*stages*/, Priority priority) {
    using Step = typename Stages::Step;
    add(Step::name, {priority, [](const Bytes& arguments) {
                       return std::make_unique<Stages>(unpack<Step>(arguments));
                     }});
  }

 private:
  static void add(const std::string& name, StepKind kind);
};

}  // namespace teravox
